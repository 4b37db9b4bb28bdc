package awsapi

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws/arn"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing"
	elbtypes "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancing/types"
	elbv2 "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// A classic load balancer's ID is its name. That of any other, and of a target group, is its ARN.

func balancing(kind cloud.Kind, id, vpc *string) cloud.Resource {
	return cloud.Resource{Kind: kind, ID: line(id), VPC: line(vpc), State: cloud.Ready, Tags: cloud.Tags{}}
}

func (s *session) findBalancers(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	type list = func(context.Context) ([]cloud.Resource, error)
	return gather(ctx, []list{s.classicBalancers, s.balancers},
		func(ctx context.Context, l list) ([]cloud.Resource, error) {
			all, err := l(ctx)
			if err != nil {
				return nil, err
			}
			return s.withBalancingTags(ctx, q, all)
		})
}

func (s *session) classicBalancers(ctx context.Context) ([]cloud.Resource, error) {
	in := &elb.DescribeLoadBalancersInput{}
	read := func(out *elb.DescribeLoadBalancersOutput) ([]cloud.Resource, *string) {
		return convert(out.LoadBalancerDescriptions, func(b elbtypes.LoadBalancerDescription) cloud.Resource {
			return balancing(cloud.LoadBalancer, b.LoadBalancerName, b.VPCId)
		}), out.NextMarker
	}
	return pages(ctx, s, s.elb().DescribeLoadBalancers, in, &in.Marker, read)
}

func (s *session) balancers(ctx context.Context) ([]cloud.Resource, error) {
	in := &elbv2.DescribeLoadBalancersInput{}
	read := func(out *elbv2.DescribeLoadBalancersOutput) ([]cloud.Resource, *string) {
		return convert(out.LoadBalancers, func(b types.LoadBalancer) cloud.Resource {
			return balancing(cloud.LoadBalancer, b.LoadBalancerArn, b.VpcId)
		}), out.NextMarker
	}
	return pages(ctx, s, s.elbv2().DescribeLoadBalancers, in, &in.Marker, read)
}

func (s *session) findTargetGroups(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	in := &elbv2.DescribeTargetGroupsInput{}
	read := func(out *elbv2.DescribeTargetGroupsOutput) ([]cloud.Resource, *string) {
		return convert(out.TargetGroups, func(g types.TargetGroup) cloud.Resource {
			return balancing(cloud.TargetGroup, g.TargetGroupArn, g.VpcId)
		}), out.NextMarker
	}
	all, err := pages(ctx, s, s.elbv2().DescribeTargetGroups, in, &in.Marker, read)
	if err != nil {
		return nil, err
	}
	return s.withBalancingTags(ctx, q, all)
}

// withBalancingTags asks for each by itself, since one that has just gone would fail a joint call.
func (s *session) withBalancingTags(
	ctx context.Context, q cloud.Query, all []cloud.Resource,
) ([]cloud.Resource, error) {
	untagged := cloud.Query{VPC: q.VPC, IDs: q.IDs}
	all = slices.DeleteFunc(all, func(res cloud.Resource) bool { return !untagged.Matches(res) })
	return gather(ctx, all, func(ctx context.Context, res cloud.Resource) ([]cloud.Resource, error) {
		if err := s.readBalancingTags(ctx, res.ID, res.Tags); err != nil {
			return nil, unless(cloud.NotFound, err)
		}
		return []cloud.Resource{res}, nil
	})
}

func (s *session) readBalancingTags(ctx context.Context, id string, into cloud.Tags) error {
	if arn.IsARN(id) {
		out, err := call(ctx, s, s.elbv2().DescribeTags, &elbv2.DescribeTagsInput{ResourceArns: []string{id}})
		for _, described := range value(out).TagDescriptions {
			for _, tag := range described.Tags {
				into[line(tag.Key)] = line(tag.Value)
			}
		}
		return err
	}
	out, err := call(ctx, s, s.elb().DescribeTags, &elb.DescribeTagsInput{LoadBalancerNames: []string{id}})
	for _, described := range value(out).TagDescriptions {
		for _, tag := range described.Tags {
			into[line(tag.Key)] = line(tag.Value)
		}
	}
	return err
}

func (s *session) removeBalancer(ctx context.Context, res cloud.Resource) error {
	if arn.IsARN(res.ID) {
		return do(ctx, s, s.elbv2().DeleteLoadBalancer, &elbv2.DeleteLoadBalancerInput{LoadBalancerArn: &res.ID})
	}
	return do(ctx, s, s.elb().DeleteLoadBalancer, &elb.DeleteLoadBalancerInput{LoadBalancerName: &res.ID})
}

func (s *session) removeTargetGroup(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.elbv2().DeleteTargetGroup, &elbv2.DeleteTargetGroupInput{TargetGroupArn: &res.ID})
}

package ec2sim

import (
	"cmp"
	"slices"
	"strings"
)

var balancingActions = map[string]handler{
	"elasticloadbalancing:DeleteLoadBalancer":    deleteBalancing,
	"elasticloadbalancing:DeleteTargetGroup":     deleteBalancing,
	"elasticloadbalancing:DescribeLoadBalancers": describeBalancers,
	"elasticloadbalancing:DescribeTags":          describeBalancingTags,
	"elasticloadbalancing:DescribeTargetGroups":  describeTargetGroups,
}

// balancing is a load balancer or a target group. Only [Sim.AddWorkload] makes one.
type balancing struct {
	ID   string // a classic balancer's name, or else an ARN
	VPC  string
	Tags tags
}

func (b *balancing) is(sort string) bool { return strings.Contains(b.ID, ":"+sort+"/") }

func (b *balancing) kindName() string {
	if b.is("targetgroup") {
		return "target-group"
	}
	return "load-balancer"
}

func describeBalancers(r *request) (doc, error) {
	if r.text("Version") == "2012-06-01" {
		classic := keep(r.Balancing, func(b *balancing) bool { return !strings.HasPrefix(b.ID, "arn:") })
		return doc{"LoadBalancerDescriptions": members(docs(classic, func(b *balancing) doc {
			return doc{"LoadBalancerName": b.ID, "VPCId": b.VPC}
		}))}, nil
	}
	return doc{"LoadBalancers": r.listBalancing("loadbalancer", "LoadBalancerArn")}, nil
}

func describeTargetGroups(r *request) (doc, error) {
	return doc{"TargetGroups": r.listBalancing("targetgroup", "TargetGroupArn")}, nil
}

func (r *request) listBalancing(sort, idField string) rawXML {
	found := keep(r.Balancing, func(b *balancing) bool { return b.is(sort) })
	return members(docs(found, func(b *balancing) doc { return doc{idField: b.ID, "VpcId": b.VPC} }))
}

func describeBalancingTags(r *request) (doc, error) {
	id := cmp.Or(r.text("LoadBalancerNames.member.1"), r.text("ResourceArns.member.1"))
	found := keep(r.Balancing, func(b *balancing) bool { return b.ID == id })
	if len(found) == 0 {
		return nil, refuse("LoadBalancerNotFound", "There is no load balancer %s", id)
	}
	return doc{"TagDescriptions": members([]doc{(&entity{Tags: found[0].Tags}).tagsView()})}, nil
}

// deleteBalancing succeeds for one that has gone, as AWS does.
func deleteBalancing(r *request) (doc, error) {
	id := cmp.Or(r.text("LoadBalancerName"), r.text("LoadBalancerArn"), r.text("TargetGroupArn"))
	r.Balancing = slices.DeleteFunc(r.Balancing, func(b *balancing) bool { return b.ID == id })
	for _, nic := range r.interfacesOf(id) {
		r.remove(nic)
	}
	return doc{}, nil
}

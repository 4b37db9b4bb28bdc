package awsapi

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// filterNames has, by kind, the filters for a resource's own ID and for its VPC.
var filterNames = map[cloud.Kind]struct{ id, vpc string }{
	cloud.VPC:              {"vpc-id", "vpc-id"},
	cloud.InternetGateway:  {"internet-gateway-id", "attachment.vpc-id"},
	cloud.RouteTable:       {"route-table-id", "vpc-id"},
	cloud.Subnet:           {"subnet-id", "vpc-id"},
	cloud.SecurityGroup:    {"group-id", "vpc-id"},
	cloud.KeyPair:          {id: "key-pair-id"},
	cloud.Address:          {id: "allocation-id"},
	cloud.NATGateway:       {"nat-gateway-id", "vpc-id"},
	cloud.Instance:         {"instance-id", "vpc-id"},
	cloud.Volume:           {id: "volume-id"},
	cloud.NetworkInterface: {"network-interface-id", "vpc-id"},
	cloud.Endpoint:         {"vpc-endpoint-id", "vpc-id"},
	cloud.NetworkACL:       {"network-acl-id", "vpc-id"},
}

// Find gives IDs as filters, because one unknown ID among a call's own would fail it whole.
func (s *session) Find(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	var filters []types.Filter
	add := func(wanted bool, name string, values ...string) {
		if wanted {
			filters = append(filters, filter(name, values...))
		}
	}
	add(q.Environment == cloud.AnyEnvironment, "tag-key", cloud.TagID)
	add(q.Environment != "" && q.Environment != cloud.AnyEnvironment, "tag:"+cloud.TagID, q.Environment)
	add(q.VPC != "", filterNames[q.Kind].vpc, q.VPC)
	add(q.Name != "", "key-name", q.Name)
	add(q.Live, "instance-state-name", string(cloud.Pending), string(cloud.Ready))

	queries := [][]types.Filter{filters}
	if len(q.IDs) > 0 {
		queries = nil
		for ids := range slices.Chunk(q.IDs, filterValues) {
			queries = append(queries, append(slices.Clip(filters), filter(filterNames[q.Kind].id, ids...)))
		}
	}
	found, err := gather(ctx, queries, func(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
		return s.describe(ctx, q.Kind, filters)
	})
	// What is found here may be deleted, so it is not left to the endpoint to have applied the filters.
	return slices.DeleteFunc(found, func(res cloud.Resource) bool { return !q.Matches(res) }), err
}

func (s *session) describe(ctx context.Context, kind cloud.Kind, filters []types.Filter) (found []cloud.Resource, err error) {
	add := func(page []cloud.Resource, next *string) *string {
		found = append(found, page...)
		return next
	}
	var noToken *string // for the calls that do not page
	switch kind {
	case cloud.VPC:
		in := &ec2.DescribeVpcsInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeVpcs, in, &in.NextToken, func(out *ec2.DescribeVpcsOutput) *string {
			return add(convert(out.Vpcs, vpcResource), out.NextToken)
		})
	case cloud.InternetGateway:
		in := &ec2.DescribeInternetGatewaysInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeInternetGateways, in, &in.NextToken, func(out *ec2.DescribeInternetGatewaysOutput) *string {
			return add(convert(out.InternetGateways, gatewayResource), out.NextToken)
		})
	case cloud.RouteTable:
		in := &ec2.DescribeRouteTablesInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeRouteTables, in, &in.NextToken, func(out *ec2.DescribeRouteTablesOutput) *string {
			return add(convert(out.RouteTables, tableResource), out.NextToken)
		})
	case cloud.Subnet:
		in := &ec2.DescribeSubnetsInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeSubnets, in, &in.NextToken, func(out *ec2.DescribeSubnetsOutput) *string {
			return add(convert(out.Subnets, subnetResource), out.NextToken)
		})
	case cloud.SecurityGroup:
		groups, err := s.describeGroups(ctx, filters)
		return convert(groups, groupResource), err
	case cloud.KeyPair:
		err = pages(ctx, s, s.ec2.DescribeKeyPairs, &ec2.DescribeKeyPairsInput{Filters: filters}, &noToken, func(out *ec2.DescribeKeyPairsOutput) *string {
			return add(convert(out.KeyPairs, keyResource), nil)
		})
	case cloud.Address:
		err = pages(ctx, s, s.ec2.DescribeAddresses, &ec2.DescribeAddressesInput{Filters: filters}, &noToken, func(out *ec2.DescribeAddressesOutput) *string {
			return add(convert(out.Addresses, addressResource), nil)
		})
	case cloud.NATGateway:
		in := &ec2.DescribeNatGatewaysInput{Filter: filters}
		err = pages(ctx, s, s.ec2.DescribeNatGateways, in, &in.NextToken, func(out *ec2.DescribeNatGatewaysOutput) *string {
			return add(convert(out.NatGateways, natResource), out.NextToken)
		})
	case cloud.Instance:
		in := &ec2.DescribeInstancesInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeInstances, in, &in.NextToken, func(out *ec2.DescribeInstancesOutput) *string {
			for _, reservation := range out.Reservations {
				add(convert(reservation.Instances, instanceResource), nil)
			}
			return out.NextToken
		})
	case cloud.Volume:
		in := &ec2.DescribeVolumesInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeVolumes, in, &in.NextToken, func(out *ec2.DescribeVolumesOutput) *string {
			return add(convert(out.Volumes, volumeResource), out.NextToken)
		})
	case cloud.NetworkInterface:
		in := &ec2.DescribeNetworkInterfacesInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeNetworkInterfaces, in, &in.NextToken, func(out *ec2.DescribeNetworkInterfacesOutput) *string {
			return add(convert(out.NetworkInterfaces, interfaceResource), out.NextToken)
		})
	case cloud.Endpoint:
		in := &ec2.DescribeVpcEndpointsInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeVpcEndpoints, in, &in.NextToken, func(out *ec2.DescribeVpcEndpointsOutput) *string {
			return add(convert(out.VpcEndpoints, endpointResource), out.NextToken)
		})
	case cloud.NetworkACL:
		in := &ec2.DescribeNetworkAclsInput{Filters: filters}
		err = pages(ctx, s, s.ec2.DescribeNetworkAcls, in, &in.NextToken, func(out *ec2.DescribeNetworkAclsOutput) *string {
			return add(convert(out.NetworkAcls, aclResource), out.NextToken)
		})
	default:
		err = fmt.Errorf("cannot look for resources of the kind %q", kind)
	}
	return found, err
}

func (s *session) describeGroups(ctx context.Context, filters []types.Filter) (groups []types.SecurityGroup, err error) {
	in := &ec2.DescribeSecurityGroupsInput{Filters: filters}
	err = pages(ctx, s, s.ec2.DescribeSecurityGroups, in, &in.NextToken, func(out *ec2.DescribeSecurityGroupsOutput) *string {
		groups = append(groups, out.SecurityGroups...)
		return out.NextToken
	})
	return groups, err
}

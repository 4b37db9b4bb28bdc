package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// None of these sets MaxResults. EC2 may cut a page before it filters, so a smaller page only means more round trips.

func (s *session) describeVPCs(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	vpcs, err := s.vpcs(ctx, filters)
	return convert(vpcs, vpcResource), err
}

func (s *session) describeGateways(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeInternetGatewaysInput{Filters: filters}
	read := func(out *ec2.DescribeInternetGatewaysOutput) ([]cloud.Resource, *string) {
		return convert(out.InternetGateways, gatewayResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeInternetGateways, in, &in.NextToken, read)
}

func (s *session) describeTables(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	tables, err := s.tables(ctx, filters)
	return convert(tables, tableResource), err
}

func (s *session) describeSubnets(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	subnets, err := s.subnets(ctx, filters)
	return convert(subnets, subnetResource), err
}

func (s *session) describeGroups(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	groups, err := s.groups(ctx, filters)
	return convert(groups, groupResource), err
}

func (s *session) describeKeys(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	out, err := call(ctx, s, s.ec2.DescribeKeyPairs, &ec2.DescribeKeyPairsInput{Filters: filters})
	return convert(value(out).KeyPairs, keyResource), err
}

func (s *session) describeAddresses(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	out, err := call(ctx, s, s.ec2.DescribeAddresses, &ec2.DescribeAddressesInput{Filters: filters})
	return convert(value(out).Addresses, addressResource), err
}

func (s *session) describeNATs(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeNatGatewaysInput{Filter: filters}
	read := func(out *ec2.DescribeNatGatewaysOutput) ([]cloud.Resource, *string) {
		return convert(out.NatGateways, natResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeNatGateways, in, &in.NextToken, read)
}

func (s *session) describeInstances(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeInstancesInput{Filters: filters}
	read := func(out *ec2.DescribeInstancesOutput) (found []cloud.Resource, next *string) {
		for _, reservation := range out.Reservations {
			found = append(found, convert(reservation.Instances, instanceResource)...)
		}
		return found, out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeInstances, in, &in.NextToken, read)
}

func (s *session) describeVolumes(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeVolumesInput{Filters: filters}
	read := func(out *ec2.DescribeVolumesOutput) ([]cloud.Resource, *string) {
		return convert(out.Volumes, volumeResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeVolumes, in, &in.NextToken, read)
}

func (s *session) describeInterfaces(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeNetworkInterfacesInput{Filters: filters}
	read := func(out *ec2.DescribeNetworkInterfacesOutput) ([]cloud.Resource, *string) {
		return convert(out.NetworkInterfaces, interfaceResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeNetworkInterfaces, in, &in.NextToken, read)
}

func (s *session) describeEndpoints(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeVpcEndpointsInput{Filters: filters}
	read := func(out *ec2.DescribeVpcEndpointsOutput) ([]cloud.Resource, *string) {
		return convert(out.VpcEndpoints, endpointResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeVpcEndpoints, in, &in.NextToken, read)
}

func (s *session) describeACLs(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	in := &ec2.DescribeNetworkAclsInput{Filters: filters}
	read := func(out *ec2.DescribeNetworkAclsOutput) ([]cloud.Resource, *string) {
		return convert(out.NetworkAcls, aclResource), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeNetworkAcls, in, &in.NextToken, read)
}

func (s *session) groups(ctx context.Context, filters []types.Filter) ([]types.SecurityGroup, error) {
	in := &ec2.DescribeSecurityGroupsInput{Filters: filters}
	read := func(out *ec2.DescribeSecurityGroupsOutput) ([]types.SecurityGroup, *string) {
		return out.SecurityGroups, out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeSecurityGroups, in, &in.NextToken, read)
}

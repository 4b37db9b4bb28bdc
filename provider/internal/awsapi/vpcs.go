package awsapi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// VPCs goes by the routes alone. It reads no NAT gateway, since those of a shared VPC are hidden.
func (s *session) VPCs(ctx context.Context, id string) ([]placement.VPC, error) {
	var filters []types.Filter
	if id != "" {
		filters = append(filters, filter("vpc-id", id))
	}
	readingSubnets := wait.Start(ctx, func(ctx context.Context) ([]types.Subnet, error) {
		return s.subnets(ctx, filters)
	})
	readingTables := wait.Start(ctx, func(ctx context.Context) ([]types.RouteTable, error) {
		return s.tables(ctx, filters)
	})
	vpcs, vpcsErr := s.vpcs(ctx, filters)
	subnets, subnetsErr := readingSubnets.Get()
	tables, tablesErr := readingTables.Get()
	if err := cmp.Or(vpcsErr, subnetsErr, tablesErr); err != nil {
		return nil, err
	}
	exits := exitsOf(tables)
	return convert(vpcs, func(v types.Vpc) placement.VPC {
		vpc := placement.VPC{
			ID: line(v.VpcId), Name: vpcResource(v).Tags["Name"], CIDR: line(v.CidrBlock), Default: value(v.IsDefault),
			Transient: vpcResource(v).Tags[cloud.TagID] != "",
		}
		for _, subnet := range subnets {
			if line(subnet.VpcId) == vpc.ID {
				vpc.Subnets = append(vpc.Subnets, existingSubnet(subnet, exits))
			}
		}
		return vpc
	}), nil
}

// exitsOf gives each table's exit by the IDs of its subnets and, for a main table, by that of its VPC.
func exitsOf(tables []types.RouteTable) map[string]placement.Exit {
	exits := map[string]placement.Exit{}
	for _, table := range tables {
		exit := placement.NoExit
		if i := slices.IndexFunc(table.Routes, isDefaultRoute); i >= 0 {
			exit = exitThrough(table.Routes[i])
		}
		for _, association := range table.Associations {
			if value(association.Main) {
				exits[line(table.VpcId)] = exit
			} else {
				exits[line(association.SubnetId)] = exit
			}
		}
	}
	return exits
}

func isDefaultRoute(route types.Route) bool {
	return line(route.DestinationCidrBlock) == "0.0.0.0/0" && route.State == types.RouteStateActive
}

func exitThrough(route types.Route) placement.Exit {
	switch {
	case strings.HasPrefix(line(route.GatewayId), "igw-"):
		return placement.InternetExit
	case line(route.NatGatewayId) != "":
		return placement.NATExit
	}
	return placement.OtherExit
}

func existingSubnet(n types.Subnet, exits map[string]placement.Exit) placement.Subnet {
	subnet := placement.Subnet{
		ID: line(n.SubnetId), Zone: line(n.AvailabilityZone), CIDR: line(n.CidrBlock),
		Free: number(n.AvailableIpAddressCount), Exit: exits[line(n.VpcId)],
	}
	if exit, associated := exits[subnet.ID]; associated {
		subnet.Exit = exit
	}
	switch {
	case line(n.OutpostArn) != "":
		subnet.Unfit = "is on an Outpost"
	case value(n.Ipv6Native):
		subnet.Unfit = "has no IPv4 addresses"
	case line(n.Type) != "":
		subnet.Unfit = "is kept for " + line(n.Type)
	case n.State != types.SubnetStateAvailable:
		subnet.Unfit = "is " + word(n.State)
	}
	return subnet
}

func (s *session) vpcs(ctx context.Context, filters []types.Filter) ([]types.Vpc, error) {
	in := &ec2.DescribeVpcsInput{Filters: filters}
	read := func(out *ec2.DescribeVpcsOutput) ([]types.Vpc, *string) { return out.Vpcs, out.NextToken }
	return pages(ctx, s, s.ec2.DescribeVpcs, in, &in.NextToken, read)
}

func (s *session) subnets(ctx context.Context, filters []types.Filter) ([]types.Subnet, error) {
	in := &ec2.DescribeSubnetsInput{Filters: filters}
	read := func(out *ec2.DescribeSubnetsOutput) ([]types.Subnet, *string) { return out.Subnets, out.NextToken }
	return pages(ctx, s, s.ec2.DescribeSubnets, in, &in.NextToken, read)
}

func (s *session) tables(ctx context.Context, filters []types.Filter) ([]types.RouteTable, error) {
	in := &ec2.DescribeRouteTablesInput{Filters: filters}
	read := func(out *ec2.DescribeRouteTablesOutput) ([]types.RouteTable, *string) {
		return out.RouteTables, out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeRouteTables, in, &in.NextToken, read)
}

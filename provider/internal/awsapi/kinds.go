package awsapi

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// kindCalls is how one kind of resource is found and removed.
type kindCalls struct {
	// The filters for the resource's own ID and, if it lies in one, for its VPC.
	idFilter, vpcFilter string
	describe            func(*session, context.Context, []types.Filter) ([]cloud.Resource, error)
	// find is for a kind outside EC2, in place of the three above. It may return more than was asked for.
	find func(*session, context.Context, cloud.Query) ([]cloud.Resource, error)
	// remove is nil for a kind that zonedeck leaves alone.
	remove func(*session, context.Context, cloud.Resource) error
}

// kinds has a row for each one in cloud.Kinds.
var kinds = map[cloud.Kind]kindCalls{
	cloud.VPC: {
		idFilter: "vpc-id", vpcFilter: "vpc-id",
		describe: (*session).describeVPCs, remove: (*session).removeVPC,
	},
	cloud.InternetGateway: {
		idFilter: "internet-gateway-id", vpcFilter: "attachment.vpc-id",
		describe: (*session).describeGateways, remove: (*session).removeGateway,
	},
	cloud.RouteTable: {
		idFilter: "route-table-id", vpcFilter: "vpc-id",
		describe: (*session).describeTables, remove: (*session).removeTable,
	},
	cloud.Subnet: {
		idFilter: "subnet-id", vpcFilter: "vpc-id",
		describe: (*session).describeSubnets, remove: (*session).removeSubnet,
	},
	cloud.SecurityGroup: {
		idFilter: "group-id", vpcFilter: "vpc-id",
		describe: (*session).describeGroups, remove: (*session).removeGroup,
	},
	cloud.KeyPair: {
		idFilter: "key-pair-id",
		describe: (*session).describeKeys, remove: (*session).removeKey,
	},
	cloud.Address: {
		idFilter: "allocation-id",
		describe: (*session).describeAddresses, remove: (*session).removeAddress,
	},
	cloud.PlacementGroup: {
		idFilter: "group-name",
		describe: (*session).describePlacementGroups, remove: (*session).removePlacementGroup,
	},
	cloud.NATGateway: {
		idFilter: "nat-gateway-id", vpcFilter: "vpc-id",
		describe: (*session).describeNATs, remove: (*session).removeNAT,
	},
	cloud.Instance: {
		idFilter: "instance-id", vpcFilter: "vpc-id",
		describe: (*session).describeInstances, remove: (*session).removeInstance,
	},
	cloud.Volume: {
		idFilter: "volume-id",
		describe: (*session).describeVolumes, remove: (*session).removeVolume,
	},
	cloud.NetworkInterface: {
		idFilter: "network-interface-id", vpcFilter: "vpc-id",
		describe: (*session).describeInterfaces, remove: (*session).removeInterface,
	},
	cloud.Endpoint: {
		idFilter: "vpc-endpoint-id", vpcFilter: "vpc-id",
		describe: (*session).describeEndpoints, remove: (*session).removeEndpoint,
	},
	cloud.NetworkACL: {
		idFilter: "network-acl-id", vpcFilter: "vpc-id",
		describe: (*session).describeACLs,
	},
	cloud.Cluster:         {find: (*session).findClusters, remove: (*session).removeCluster},
	cloud.Schedule:        {find: (*session).findSchedules, remove: (*session).removeSchedule},
	cloud.LoadBalancer:    {find: (*session).findBalancers, remove: (*session).removeBalancer},
	cloud.TargetGroup:     {find: (*session).findTargetGroups, remove: (*session).removeTargetGroup},
	cloud.Role:            {find: (*session).findRoles, remove: (*session).removeRole},
	cloud.InstanceProfile: {find: (*session).findProfiles, remove: (*session).removeProfile},
}

func (s *session) Find(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	calls, known := kinds[q.Kind]
	if !known {
		return nil, fmt.Errorf("cannot look for resources of the kind %q", q.Kind)
	}
	find := calls.find
	if find == nil {
		find = (*session).findByFilters
	}
	found, err := find(s, ctx, q)
	// What is found here may be deleted, so it is not left to the endpoint to have applied the filters.
	return slices.DeleteFunc(found, func(res cloud.Resource) bool { return !q.Matches(res) }), err
}

// findByFilters gives IDs as filters too, because one unknown ID among a call's own would fail it whole.
func (s *session) findByFilters(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	calls := kinds[q.Kind]
	var filters []types.Filter
	add := func(wanted bool, name string, values ...string) {
		if wanted {
			filters = append(filters, filter(name, values...))
		}
	}
	add(q.Environment == cloud.AnyEnvironment, "tag-key", cloud.TagID)
	add(q.Environment != "" && q.Environment != cloud.AnyEnvironment, "tag:"+cloud.TagID, q.Environment)
	add(q.VPC != "", calls.vpcFilter, q.VPC)
	add(q.Name != "", "key-name", q.Name)
	add(q.Cluster != "", "tag-key", cloud.ClusterTag(q.Cluster), "ebs.csi.aws.com/cluster-name")
	add(q.Live, "instance-state-name", string(cloud.Pending), string(cloud.Ready))

	queries := [][]types.Filter{filters}
	if len(q.IDs) > 0 {
		queries = nil
		for ids := range slices.Chunk(q.IDs, filterValues) {
			queries = append(queries, append(slices.Clip(filters), filter(calls.idFilter, ids...)))
		}
	}
	return gather(ctx, queries, func(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
		return calls.describe(s, ctx, filters)
	})
}

func (s *session) Remove(ctx context.Context, res cloud.Resource) error {
	remove := kinds[res.Kind].remove
	if remove == nil {
		return fmt.Errorf("zonedeck does not delete a %s; delete it yourself", res.Kind.Label())
	}
	return remove(s, ctx, res)
}

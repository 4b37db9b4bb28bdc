package awsapi

import (
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

func (s *session) CreatePlacementGroup(ctx context.Context, name string, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.CreatePlacementGroupInput{
		GroupName: &name, Strategy: types.PlacementStrategyCluster,
		TagSpecifications: tagged(cloud.PlacementGroup, tags),
	}
	return create(ctx, s, s.ec2.CreatePlacementGroup, in, func(out *ec2.CreatePlacementGroupOutput) cloud.Resource {
		return placementGroupResource(value(out.PlacementGroup))
	})
}

func placementGroupResource(g types.PlacementGroup) cloud.Resource {
	return resource(cloud.PlacementGroup, g.GroupName, nil, lifecycle(g.State), g.Tags)
}

func (s *session) describePlacementGroups(ctx context.Context, filters []types.Filter) ([]cloud.Resource, error) {
	out, err := call(ctx, s, s.ec2.DescribePlacementGroups, &ec2.DescribePlacementGroupsInput{Filters: filters})
	return convert(value(out).PlacementGroups, placementGroupResource), err
}

func (s *session) removePlacementGroup(ctx context.Context, group cloud.Resource) error {
	return do(ctx, s, s.ec2.DeletePlacementGroup, &ec2.DeletePlacementGroupInput{GroupName: &group.ID})
}

func everythingOf(group *string) []types.IpPermission {
	return []types.IpPermission{{IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: group}}}}
}

func (s *session) AllowMembersOut(ctx context.Context, group string) error {
	in := &ec2.AuthorizeSecurityGroupEgressInput{GroupId: &group, IpPermissions: everythingOf(&group)}
	return do(ctx, s, s.ec2.AuthorizeSecurityGroupEgress, in)
}

// AttachAddress names the interface, as EC2 demands where an instance has several.
func (s *session) AttachAddress(ctx context.Context, address, instance string) error {
	out, err := call(ctx, s, s.ec2.DescribeInstances, &ec2.DescribeInstancesInput{InstanceIds: []string{instance}})
	if err != nil {
		return err
	}
	primary := primaryInterface(out.Reservations)
	if primary == nil {
		return &cloud.Error{
			Kind: cloud.NotFound, Action: "ec2:DescribeInstances", Message: instance + " has no primary interface",
		}
	}
	in := &ec2.AssociateAddressInput{AllocationId: &address, NetworkInterfaceId: primary, AllowReassociation: new(true)}
	return do(ctx, s, s.ec2.AssociateAddress, in)
}

func primaryInterface(reservations []types.Reservation) *string {
	for _, reservation := range reservations {
		for _, instance := range reservation.Instances {
			for _, nic := range instance.NetworkInterfaces {
				if at := value(nic.Attachment); number(at.DeviceIndex) == 0 && number(at.NetworkCardIndex) == 0 {
					return nic.NetworkInterfaceId
				}
			}
		}
	}
	return nil
}

// addFabric follows "Maximize network bandwidth on Amazon EC2 instances with multiple network cards": one
// interface for IP, and one with no address on each card that takes an EFA. A lone card has one that is both.
func addFabric(in *ec2.RunInstancesInput, l cloud.Launch) {
	if l.PlacementGroup != "" {
		place := value(in.Placement)
		place.GroupName, place.GroupId, place.PartitionNumber = &l.PlacementGroup, nil, nil
		in.Placement = &place
		in.LaunchTemplate = nil // its values are all in the request, and its own group's ID would clash
	}
	if l.Cards.EFAs == 0 {
		return
	}
	primary := &in.NetworkInterfaces[0]
	if !l.Cards.Several() {
		primary.InterfaceType = new("efa")
		return
	}
	primary.AssociatePublicIpAddress = nil // EC2 refuses the field beside a second interface
	primary.NetworkCardIndex = aws.Int32(0)
	subnet, groups := primary.SubnetId, primary.Groups
	// Where there are fewer EFAs than cards, it is the first card that takes none.
	for card := max(l.Cards.Count-l.Cards.EFAs, 0); card < l.Cards.Count; card++ {
		device := int32(0)
		if card == 0 {
			device = 1
		}
		in.NetworkInterfaces = append(in.NetworkInterfaces, types.InstanceNetworkInterfaceSpecification{
			NetworkCardIndex: aws.Int32(int32(card)), DeviceIndex: &device, InterfaceType: new("efa-only"),
			SubnetId: subnet, Groups: groups, DeleteOnTermination: new(true),
		})
	}
}

func fabricProbes() []probe {
	type c = *ec2.Client
	name, group := new("zonedeck-doctor"), sample("sg")
	return []probe{
		dryRun(c.CreatePlacementGroup, ec2.CreatePlacementGroupInput{
			GroupName: name, Strategy: types.PlacementStrategyCluster,
		}),
		dryRun(c.DescribePlacementGroups, ec2.DescribePlacementGroupsInput{}),
		dryRun(c.DeletePlacementGroup, ec2.DeletePlacementGroupInput{GroupName: name}),
		dryRun(c.AuthorizeSecurityGroupEgress, ec2.AuthorizeSecurityGroupEgressInput{
			GroupId: group, IpPermissions: everythingOf(group),
		}),
		dryRun(c.AssociateAddress, ec2.AssociateAddressInput{
			AllocationId: sample("eipalloc"), NetworkInterfaceId: sample("eni"),
		}),
	}
}

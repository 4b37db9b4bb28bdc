package awsapi

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// probe is an action that zonedeck may need, and a way to try it without effect.
type probe struct {
	cloud.Permission
	try func(context.Context, *session) error
}

var errNoDryRun = errors.New("it has no dry run")

// dryRun tries an EC2 action. Setting DryRun here, and nowhere else, means that no probe can forget it.
func dryRun[In, Out any](
	method func(*ec2.Client, context.Context, *In, ...func(*ec2.Options)) (*Out, error), in In,
) probe {
	reflect.ValueOf(&in).Elem().FieldByName("DryRun").Set(reflect.ValueOf(new(true)))
	return probe{cloud.Permission{Action: actionOf[In]()}, func(ctx context.Context, s *session) error {
		err := do(ctx, s, func(ctx context.Context, in *In, _ ...func(*ec2.Options)) (*Out, error) {
			return method(s.ec2, ctx, in)
		}, new(in))
		if err != nil && codeOf(err) == "DryRunOperation" {
			return nil
		}
		return err
	}}
}

func untested(action string) probe {
	return probe{cloud.Permission{Action: action}, func(context.Context, *session) error { return errNoDryRun }}
}

// sample gives an ID of the right shape that no resource has.
func sample(prefix string) *string { return new(prefix + "-00000000000000000") }

func tryLaunch(ctx context.Context, s *session) error {
	image, err := s.SystemImage(ctx, spec.AmazonLinux2023, spec.X86)
	if err != nil {
		return errors.New("no image to try it with") // not err, which may be another action's denial
	}
	return dryRun((*ec2.Client).RunInstances, ec2.RunInstancesInput{
		ImageId: &image.ID, InstanceType: types.InstanceTypeT3Micro, MinCount: aws.Int32(1), MaxCount: aws.Int32(1),
		// Policies commonly deny a launch that lacks these.
		MetadataOptions:     metadataOptions(types.InstanceMetadataOptionsRequest{}, false),
		BlockDeviceMappings: withRootVolume(nil, cloud.Launch{Image: image, RootGiB: image.RootGiB}),
	}).try(ctx, s)
}

func probes() []probe {
	type c = *ec2.Client
	var all []probe
	add := func(optional bool, purpose string, group ...probe) {
		for _, p := range group {
			p.Optional, p.Purpose = optional, purpose
			all = append(all, p)
		}
	}
	vpc, gateway, table, subnet, group := sample("vpc"), sample("igw"), sample("rtb"), sample("subnet"), sample("sg")
	instances, address := []string{*sample("i")}, sample("eipalloc")
	rules := tcpPermissions([]cloud.Rule{{CIDR: "192.0.2.1/32"}})

	add(false, "choosing a zone",
		dryRun(c.DescribeAvailabilityZones, ec2.DescribeAvailabilityZonesInput{}),
		dryRun(c.DescribeInstanceTypeOfferings, ec2.DescribeInstanceTypeOfferingsInput{}),
		dryRun(c.DescribeInstanceTypes, ec2.DescribeInstanceTypesInput{}),
		dryRun(c.DescribeImages, ec2.DescribeImagesInput{Owners: []string{"self"}}))
	add(false, "finding what was made",
		dryRun(c.DescribeVpcs, ec2.DescribeVpcsInput{}),
		dryRun(c.DescribeSubnets, ec2.DescribeSubnetsInput{}),
		dryRun(c.DescribeInternetGateways, ec2.DescribeInternetGatewaysInput{}),
		dryRun(c.DescribeRouteTables, ec2.DescribeRouteTablesInput{}),
		dryRun(c.DescribeSecurityGroups, ec2.DescribeSecurityGroupsInput{}),
		dryRun(c.DescribeKeyPairs, ec2.DescribeKeyPairsInput{}),
		dryRun(c.DescribeInstances, ec2.DescribeInstancesInput{}),
		dryRun(c.DescribeVolumes, ec2.DescribeVolumesInput{}),
		dryRun(c.DescribeNatGateways, ec2.DescribeNatGatewaysInput{}),
		dryRun(c.DescribeAddresses, ec2.DescribeAddressesInput{}))
	add(false, "creating",
		dryRun(c.CreateVpc, ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}),
		untested("ec2:ModifyVpcAttribute"),
		dryRun(c.CreateInternetGateway, ec2.CreateInternetGatewayInput{}),
		dryRun(c.AttachInternetGateway, ec2.AttachInternetGatewayInput{InternetGatewayId: gateway, VpcId: vpc}),
		dryRun(c.CreateSubnet, ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.0.0.0/20")}),
		dryRun(c.CreateRouteTable, ec2.CreateRouteTableInput{VpcId: vpc}),
		dryRun(c.CreateRoute, ec2.CreateRouteInput{
			RouteTableId: table, GatewayId: gateway, DestinationCidrBlock: new("0.0.0.0/0"),
		}),
		dryRun(c.AssociateRouteTable, ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: subnet}),
		dryRun(c.CreateSecurityGroup, ec2.CreateSecurityGroupInput{
			VpcId: vpc, GroupName: new("zonedeck-doctor"), Description: new("dry run"),
		}),
		dryRun(c.AuthorizeSecurityGroupIngress, ec2.AuthorizeSecurityGroupIngressInput{
			GroupId: group, IpPermissions: rules,
		}),
		dryRun(c.ImportKeyPair, ec2.ImportKeyPairInput{
			KeyName: new("zonedeck-doctor"), PublicKeyMaterial: []byte("dry run"),
		}),
		dryRun(c.CreateTags, ec2.CreateTagsInput{
			Resources: []string{*vpc}, Tags: sdkTags(cloud.Tags{cloud.TagID: "doctor"}),
		}),
		probe{cloud.Permission{Action: "ec2:RunInstances"}, tryLaunch})
	add(false, "deleting",
		dryRun(c.TerminateInstances, ec2.TerminateInstancesInput{InstanceIds: instances}),
		dryRun(c.DeleteKeyPair, ec2.DeleteKeyPairInput{KeyName: new("zonedeck-doctor")}),
		dryRun(c.DeleteSecurityGroup, ec2.DeleteSecurityGroupInput{GroupId: group}),
		dryRun(c.DeleteSubnet, ec2.DeleteSubnetInput{SubnetId: subnet}),
		dryRun(c.DisassociateRouteTable, ec2.DisassociateRouteTableInput{AssociationId: sample("rtbassoc")}),
		dryRun(c.DeleteRouteTable, ec2.DeleteRouteTableInput{RouteTableId: table}),
		dryRun(c.DetachInternetGateway, ec2.DetachInternetGatewayInput{InternetGatewayId: gateway, VpcId: vpc}),
		dryRun(c.DeleteInternetGateway, ec2.DeleteInternetGatewayInput{InternetGatewayId: gateway}),
		dryRun(c.DeleteVpc, ec2.DeleteVpcInput{VpcId: vpc}))

	add(true, "private pools",
		dryRun(c.AllocateAddress, ec2.AllocateAddressInput{}),
		dryRun(c.ReleaseAddress, ec2.ReleaseAddressInput{AllocationId: address}),
		dryRun(c.CreateNatGateway, ec2.CreateNatGatewayInput{SubnetId: subnet, AllocationId: address}),
		dryRun(c.DeleteNatGateway, ec2.DeleteNatGatewayInput{NatGatewayId: sample("nat")}))
	add(true, "clearing blockers",
		dryRun(c.DescribeNetworkInterfaces, ec2.DescribeNetworkInterfacesInput{}),
		dryRun(c.DescribeVpcEndpoints, ec2.DescribeVpcEndpointsInput{}),
		dryRun(c.DescribeNetworkAcls, ec2.DescribeNetworkAclsInput{}),
		dryRun(c.DeleteNetworkInterface, ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: sample("eni")}),
		dryRun(c.DeleteVpcEndpoints, ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*sample("vpce")}}),
		dryRun(c.DeleteVolume, ec2.DeleteVolumeInput{VolumeId: sample("vol")}),
		dryRun(c.RevokeSecurityGroupEgress, ec2.RevokeSecurityGroupEgressInput{GroupId: group, IpPermissions: rules}))
	add(true, "daily use",
		dryRun(c.StopInstances, ec2.StopInstancesInput{InstanceIds: instances}),
		dryRun(c.StartInstances, ec2.StartInstancesInput{InstanceIds: instances}),
		dryRun(c.GetConsoleOutput, ec2.GetConsoleOutputInput{InstanceId: &instances[0]}),
		dryRun(c.RevokeSecurityGroupIngress, ec2.RevokeSecurityGroupIngressInput{GroupId: group, IpPermissions: rules}))
	add(true, "existing VPCs",
		dryRun(c.DescribeRouteTables, ec2.DescribeRouteTablesInput{}),
		dryRun(c.DescribeVpcEndpoints, ec2.DescribeVpcEndpointsInput{}))
	add(true, "EFA", fabricProbes()...)
	add(true, "Capacity Blocks", blockProbe())
	add(true, "other regions", dryRun(c.DescribeRegions, ec2.DescribeRegionsInput{}))
	add(true, "templates and requirements",
		dryRun(c.DescribeLaunchTemplateVersions, ec2.DescribeLaunchTemplateVersionsInput{
			Versions: []string{"$Default"},
		}),
		dryRun(c.GetInstanceTypesFromInstanceRequirements, ec2.GetInstanceTypesFromInstanceRequirementsInput{
			ArchitectureTypes:   []types.ArchitectureType{types.ArchitectureTypeX8664},
			VirtualizationTypes: []types.VirtualizationType{types.VirtualizationTypeHvm},
			InstanceRequirements: &types.InstanceRequirementsRequest{
				VCpuCount: &types.VCpuCountRangeRequest{Min: aws.Int32(1)},
				MemoryMiB: &types.MemoryMiBRequest{Min: aws.Int32(1)},
			},
		}))
	add(true, "prices and capacity",
		dryRun(c.DescribeCapacityReservations, ec2.DescribeCapacityReservationsInput{}),
		dryRun(c.DescribeSpotPriceHistory, ec2.DescribeSpotPriceHistoryInput{}),
		dryRun(c.GetSpotPlacementScores, ec2.GetSpotPlacementScoresInput{
			TargetCapacity: aws.Int32(1), InstanceTypes: []string{"t3.micro"},
		}),
		read("pricing:GetProducts", func(ctx context.Context, s *session) (placement.Prices, error) {
			return s.Prices(ctx, []string{"t3.micro"})
		}),
		read("servicequotas:GetServiceQuota", func(ctx context.Context, s *session) (float64, error) {
			return s.Quota(ctx, placement.VPCQuota)
		}))
	add(true, "finding images quickly",
		read("ssm:GetParameters", func(ctx context.Context, s *session) (*ssm.GetParametersOutput, error) {
			path := "/aws/service/" + spellings[spec.X86].Replace(systems[spec.DefaultOS].parameter)
			return call(ctx, s, s.ssm.GetParameters, &ssm.GetParametersInput{Names: []string{path}})
		}))
	add(true, "account settings",
		dryRun(c.DescribeVpcBlockPublicAccessOptions, ec2.DescribeVpcBlockPublicAccessOptionsInput{}),
		dryRun(c.GetAllowedImagesSettings, ec2.GetAllowedImagesSettingsInput{}))
	return slices.Concat(all,
		statement(cloud.Permission{
			Optional: true, Purpose: "instance profiles",
			Condition: when("StringLike", "iam:PassedToService", "ec2.amazonaws.com*"), // China's ends in .cn
		}, untested(cloud.PassRole)),
		statement(cloud.Permission{
			Optional: true, Purpose: "the first spot launch",
			Condition: when("StringEquals", "iam:AWSServiceName", "spot.amazonaws.com"),
		}, untested(cloud.CreateServiceLinkedRole)))
}

// read tries an action of a service that has no dry run by really reading something small.
func read[T any](action string, try func(context.Context, *session) (T, error)) probe {
	return probe{cloud.Permission{Action: action}, func(ctx context.Context, s *session) error {
		_, err := try(ctx, s)
		return err
	}}
}

// Permissions implements cloud.Connector.
func (c *Connector) Permissions() []cloud.Permission {
	return c.PermissionsFor(cloud.Needs{})
}

func (s *session) TryPermissions(ctx context.Context) []cloud.Permission {
	return s.TryPermissionsFor(ctx, cloud.Needs{})
}

func (s *session) tryAll(ctx context.Context, all []probe) []cloud.Permission {
	var group sync.WaitGroup
	for i := range all {
		group.Go(func() { all[i].Err = all[i].try(ctx, s) })
	}
	group.Wait()
	return convert(all, func(p probe) cloud.Permission { return p.Permission })
}

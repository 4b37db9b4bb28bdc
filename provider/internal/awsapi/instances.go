package awsapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// idsPerCall is the most resources that CreateTags and TerminateInstances take.
const idsPerCall = 1000

func (s *session) launchInput(ctx context.Context, l cloud.Launch) (*ec2.RunInstancesInput, error) {
	in, err := s.launchBase(ctx, l)
	if err != nil {
		return nil, err
	}
	count := aws.Int32(int32(l.Count))
	in.ClientToken, in.MinCount, in.MaxCount = &l.Token, count, count
	in.InstanceType, in.ImageId, in.KeyName = types.InstanceType(l.Type), &l.Image.ID, &l.KeyName
	in.UserData = omitEmpty(base64.StdEncoding.EncodeToString(l.UserData))
	in.NetworkInterfaces = []types.InstanceNetworkInterfaceSpecification{{
		DeviceIndex:              aws.Int32(0),
		SubnetId:                 &l.Subnet,
		Groups:                   append([]string{l.Group}, l.MoreGroups...),
		AssociatePublicIpAddress: &l.Public,
		DeleteOnTermination:      new(true),
	}}
	in.BlockDeviceMappings = withRootVolume(in.BlockDeviceMappings, l)
	in.MetadataOptions = metadataOptions(value(in.MetadataOptions), l.SelfDestruct && !l.TagsHidden)
	in.TagSpecifications = launchTags(in.TagSpecifications, l)
	if l.InstanceProfile != "" {
		in.IamInstanceProfile = instanceProfile(l.InstanceProfile)
	}
	if l.SelfDestruct && !l.Spot { // one-time spot always terminates
		in.InstanceInitiatedShutdownBehavior = types.ShutdownBehaviorTerminate
	}
	setMarket(in, l)
	capSpot(in, l)
	addFabric(in, l)
	if l.Reservation == "" || l.CapacityBlock {
		return in, nil
	}
	interruptible, err := s.isInterruptible(ctx, l.Reservation)
	if interruptible {
		market := types.MarketTypeInterruptibleCapacityReservation
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: market}
	}
	return in, err
}

// profileLags is what EC2 says of a profile that is too new, and of one that is mistyped.
var profileLags = saying("invalid IAM instance profile|no associated IAM roles")

func (s *session) Launch(ctx context.Context, l cloud.Launch) ([]cloud.Resource, error) {
	in, err := s.launchInput(ctx, l)
	if err != nil {
		return nil, err
	}
	out, err := call(ctx, s, s.ec2.RunInstances, in)
	refusal, ok := errors.AsType[*cloud.Error](err)
	if ok && l.FreshProfile && profileLags.MatchString(refusal.Message) {
		refusal.Kind, refusal.Advice = cloud.NotFound, "IAM is slow to tell EC2 of the new profile; try again."
	}
	if err != nil {
		return nil, err
	}
	if len(out.Instances) == 0 {
		return nil, &cloud.Error{
			Kind: cloud.Unanswered, Action: "ec2:RunInstances", Message: "the reply holds no instance",
		}
	}
	return convert(out.Instances, instanceResource), nil
}

func instanceProfile(nameOrARN string) *types.IamInstanceProfileSpecification {
	if arn.IsARN(nameOrARN) {
		return &types.IamInstanceProfileSpecification{Arn: &nameOrARN}
	}
	return &types.IamInstanceProfileSpecification{Name: &nameOrARN}
}

// withRootVolume puts ours first. It keeps a template's other volumes, and its key and speed for the root.
func withRootVolume(mappings []types.BlockDeviceMapping, l cloud.Launch) []types.BlockDeviceMapping {
	var root types.EbsBlockDevice
	isRoot := func(m types.BlockDeviceMapping) bool { return line(m.DeviceName) == l.Image.RootDevice }
	i := slices.IndexFunc(mappings, isRoot)
	if i >= 0 {
		root = value(mappings[i].Ebs)
		mappings = slices.Delete(mappings, i, i+1)
	}
	root.VolumeSize, root.Encrypted, root.DeleteOnTermination = aws.Int32(int32(l.RootGiB)), new(true), new(true)
	root.KmsKeyId = cmp.Or(omitEmpty(l.KMSKey), root.KmsKeyId)
	if root.VolumeType == "" {
		root.VolumeType = types.VolumeTypeGp3
	}
	return slices.Insert(mappings, 0, types.BlockDeviceMapping{DeviceName: &l.Image.RootDevice, Ebs: &root})
}

func metadataOptions(
	options types.InstanceMetadataOptionsRequest, readsTags bool,
) *types.InstanceMetadataOptionsRequest {
	options.HttpEndpoint, options.HttpTokens = types.InstanceMetadataEndpointStateEnabled, types.HttpTokensStateRequired
	if options.HttpPutResponseHopLimit == nil {
		options.HttpPutResponseHopLimit = aws.Int32(2) // so that containers can use the instance profile
	}
	// An account's default could turn it on, and a tag key with a slash would then fail the launch.
	options.InstanceMetadataTags = types.InstanceMetadataTagsStateDisabled
	if readsTags {
		options.InstanceMetadataTags = types.InstanceMetadataTagsStateEnabled
	}
	return &options
}

// launchTags tags all that a launch makes. A template's tags for the parts are kept;
// those for the instance are already in the request.
func launchTags(fromTemplate []types.TagSpecification, l cloud.Launch) []types.TagSpecification {
	specifications := tagged(cloud.Instance, l.Tags)
	parts := []types.ResourceType{types.ResourceTypeVolume, types.ResourceTypeNetworkInterface}
	if l.Spot {
		parts = append(parts, types.ResourceTypeSpotInstancesRequest)
	}
	for _, part := range parts {
		tags := tagsOf(fromTemplate, part)
		maps.Copy(tags, l.PartTags)
		specifications = append(specifications, types.TagSpecification{ResourceType: part, Tags: sdkTags(tags)})
	}
	return specifications
}

func tagsOf(specifications []types.TagSpecification, kind types.ResourceType) cloud.Tags {
	tags := cloud.Tags{}
	for _, specification := range specifications {
		for _, tag := range specification.Tags {
			if specification.ResourceType == kind {
				tags[value(tag.Key)] = value(tag.Value)
			}
		}
	}
	return tags
}

func setMarket(in *ec2.RunInstancesInput, l cloud.Launch) {
	maxPrice := value(value(in.InstanceMarketOptions).SpotOptions).MaxPrice
	in.InstanceMarketOptions = nil
	switch {
	case l.Spot: // a persistent request would outlive the environment
		in.CapacityReservationSpecification = nil
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{
			MarketType: types.MarketTypeSpot, SpotOptions: &types.SpotMarketOptions{
				SpotInstanceType:             types.SpotInstanceTypeOneTime,
				InstanceInterruptionBehavior: types.InstanceInterruptionBehaviorTerminate,
				MaxPrice:                     maxPrice,
			},
		}
	case l.CapacityBlock:
		in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeCapacityBlock}
	}
	if l.Reservation != "" {
		in.CapacityReservationSpecification = &types.CapacityReservationSpecification{
			CapacityReservationTarget: &types.CapacityReservationTarget{CapacityReservationId: &l.Reservation},
		}
	}
}

func inBatches(ids []string, send func([]string) error) error {
	for batch := range slices.Chunk(ids, idsPerCall) {
		if err := send(batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) Tag(ctx context.Context, ids []string, tags cloud.Tags) error {
	return inBatches(ids, func(ids []string) error {
		return do(ctx, s, s.ec2.CreateTags, &ec2.CreateTagsInput{Resources: ids, Tags: sdkTags(tags)})
	})
}

func (s *session) Terminate(ctx context.Context, instances []string) error {
	return inBatches(instances, func(ids []string) error {
		return do(ctx, s, s.ec2.TerminateInstances, &ec2.TerminateInstancesInput{InstanceIds: ids})
	})
}

func (s *session) Stop(ctx context.Context, instances []string) error {
	return do(ctx, s, s.ec2.StopInstances, &ec2.StopInstancesInput{InstanceIds: instances})
}

func (s *session) Start(ctx context.Context, instances []string) error {
	return do(ctx, s, s.ec2.StartInstances, &ec2.StartInstancesInput{InstanceIds: instances})
}

func (s *session) ConsoleOutput(ctx context.Context, instance string) (string, error) {
	in := &ec2.GetConsoleOutputInput{InstanceId: &instance, Latest: new(true)}
	out, err := call(ctx, s, s.ec2.GetConsoleOutput, in)
	if err != nil && codeOf(err) == "UnsupportedOperation" { // only Nitro types have the latest
		out, err = call(ctx, s, s.ec2.GetConsoleOutput, &ec2.GetConsoleOutputInput{InstanceId: &instance})
	}
	if err != nil {
		return "", err
	}
	output, err := base64.StdEncoding.DecodeString(value(out.Output))
	return string(output), err
}

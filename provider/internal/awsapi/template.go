package awsapi

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// burstable matches the only types that take a credit specification.
var burstable = regexp.MustCompile(`^t[0-9]`)

func (s *session) templateVersion(ctx context.Context, ref spec.LaunchTemplate) (types.LaunchTemplateVersion, error) {
	out, err := call(ctx, s, s.ec2.DescribeLaunchTemplateVersions, &ec2.DescribeLaunchTemplateVersionsInput{
		LaunchTemplateId:   omitEmpty(ref.ID),
		LaunchTemplateName: omitEmpty(ref.Name),
		Versions:           []string{cmp.Or(ref.Version, "$Default")},
		ResolveAlias:       new(true),
	})
	if err != nil {
		return types.LaunchTemplateVersion{}, err
	}
	if len(out.LaunchTemplateVersions) == 0 {
		return types.LaunchTemplateVersion{}, errors.New("it has no such version")
	}
	return out.LaunchTemplateVersions[0], nil
}

func (s *session) Template(ctx context.Context, ref spec.LaunchTemplate) (cloud.Template, error) {
	version, err := s.templateVersion(ctx, ref)
	if err != nil {
		return cloud.Template{}, err
	}
	data := value(version.LaunchTemplateData)
	userData, err := base64.StdEncoding.DecodeString(value(data.UserData))
	if err != nil {
		return cloud.Template{}, fmt.Errorf("its user data is not base64: %w", err)
	}
	requirements, requirementsErr := recast[*spec.Requirements](data.InstanceRequirements)
	tags, tagsErr := recast[[]types.TagSpecification](data.TagSpecifications)
	target := value(value(data.CapacityReservationSpecification).CapacityReservationTarget)
	template := cloud.Template{
		TemplateRef:  cloud.TemplateRef{ID: line(version.LaunchTemplateId), Version: value(version.VersionNumber)},
		InstanceType: word(data.InstanceType),
		Requirements: requirements,
		ImageID:      line(data.ImageId),
		UserData:     string(userData),
		Reservation:  line(target.CapacityReservationId),
		VolumeGiB:    map[string]int{},
		Tags:         tagsOf(tags, types.ResourceTypeInstance),
		Spot:         value(data.InstanceMarketOptions).MarketType == types.MarketTypeSpot,
		HasNetwork:   hasNetwork(data),
		HasProfile:   data.IamInstanceProfile != nil,
		HasKey:       line(data.KeyName) != "",
		Protected:    value(data.DisableApiTermination) || value(data.DisableApiStop),
	}
	for _, mapping := range data.BlockDeviceMappings {
		template.VolumeGiB[line(mapping.DeviceName)] = number(value(mapping.Ebs).VolumeSize)
	}
	return template, cmp.Or(requirementsErr, tagsErr)
}

func hasNetwork(data types.ResponseLaunchTemplateData) bool {
	place := value(data.Placement)
	return len(data.NetworkInterfaces)+len(data.SecondaryInterfaces)+len(data.SecurityGroupIds)+
		len(data.SecurityGroups) > 0 ||
		line(place.AvailabilityZone)+line(place.AvailabilityZoneId) != ""
}

// launchBase starts a request from the launch's template, if it has one. A call can override a template's values
// but cannot take one away, so it names the template only if nothing in that has to go.
func (s *session) launchBase(ctx context.Context, l cloud.Launch) (*ec2.RunInstancesInput, error) {
	if l.Template.ID == "" {
		return &ec2.RunInstancesInput{}, nil
	}
	number := strconv.FormatInt(l.Template.Version, 10)
	version, err := s.templateVersion(ctx, spec.LaunchTemplate{ID: l.Template.ID, Version: number})
	if err != nil {
		return nil, err
	}
	data := value(version.LaunchTemplateData)
	usable := !strip(&data, l)
	// Stop protection bars termination too.
	for _, protection := range []*bool{data.DisableApiTermination, data.DisableApiStop} {
		if protection != nil {
			*protection = false
		}
	}
	data.Operator = nil
	if place := data.Placement; place != nil && value(place.GroupId) != "" {
		place.GroupName = nil // a call takes only one of the two
	}
	in, err := recast[*ec2.RunInstancesInput](data)
	if err == nil && usable { // IAM policies may insist on a template
		in.LaunchTemplate = &types.LaunchTemplateSpecification{LaunchTemplateId: &l.Template.ID, Version: &number}
	}
	return in, err
}

// strip takes out of a template what cannot stand beside the launch, and reports whether there was any such thing.
// It leaves in what the launch goes on to replace.
func strip(data *types.ResponseLaunchTemplateData, l cloud.Launch) (clashes bool) {
	clashes = hasNetwork(*data) || data.InstanceRequirements != nil || data.InstanceMarketOptions != nil ||
		l.SelfDestruct && len(data.TagSpecifications) > 0 || l.Spot && data.CapacityReservationSpecification != nil ||
		l.InstanceProfile != "" && data.IamInstanceProfile != nil
	data.NetworkInterfaces, data.SecondaryInterfaces, data.SecurityGroupIds, data.SecurityGroups = nil, nil, nil, nil
	if data.Placement != nil {
		data.Placement.AvailabilityZone, data.Placement.AvailabilityZoneId = nil, nil
	}
	if data.CreditSpecification != nil && !burstable.MatchString(l.Type) {
		data.CreditSpecification = nil
		clashes = true
	}
	// Hibernation would make a spot request persistent, and a one-time one cannot stop.
	hibernates := value(value(data.HibernationOptions).Configured)
	if l.Spot && (hibernates || data.InstanceInitiatedShutdownBehavior == types.ShutdownBehaviorStop) {
		data.HibernationOptions = nil
		data.InstanceInitiatedShutdownBehavior = ""
		clashes = true
	}
	// The console writes the image's snapshot into a template, and another image cannot boot from it.
	for _, mapping := range data.BlockDeviceMappings {
		isRoot := line(mapping.DeviceName) == l.Image.RootDevice
		if isRoot && value(mapping.Ebs).SnapshotId != nil && line(data.ImageId) != l.Image.ID {
			mapping.Ebs.SnapshotId = nil
			clashes = true
		}
	}
	return clashes
}

package awsapi

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// system says where a public image is found. Publishers spell architectures
// differently: {ec2} is x86_64 or arm64, {deb} amd64 or arm64, {rpm} x86_64 or aarch64.
type system struct {
	parameter string // under /aws/service/; empty if there is none
	owner     publisher
	name      string
	user      string
}

// publisher has an image's owner in each partition where that is known. The same number elsewhere could be anyone's.
type publisher map[partition]string

var (
	canonical = publisher{commercial: "099720109477", govCloud: "513442679011", china: "837727238323"}
	debian    = publisher{commercial: "136693071363"}
	rocky     = publisher{commercial: "792107900819"}
	fedora    = publisher{commercial: "125523088429"}
	amazon    = publisher{commercial: "amazon", govCloud: "amazon", china: "amazon", otherPartition: "amazon"}
)

var systems = map[spec.OS]system{
	spec.Ubuntu2004: {
		parameter: "canonical/ubuntu/server/20.04/stable/current/{deb}/hvm/ebs-gp2/ami-id",
		name:      "ubuntu/images/hvm-ssd/ubuntu-focal-20.04-{deb}-server-*",
		owner:     canonical,
		user:      "ubuntu",
	},
	spec.Ubuntu2204: {
		parameter: "canonical/ubuntu/server/22.04/stable/current/{deb}/hvm/ebs-gp2/ami-id",
		name:      "ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-{deb}-server-*",
		owner:     canonical,
		user:      "ubuntu",
	},
	spec.Ubuntu2404: {
		parameter: "canonical/ubuntu/server/24.04/stable/current/{deb}/hvm/ebs-gp3/ami-id",
		name:      "ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-{deb}-server-*",
		owner:     canonical,
		user:      "ubuntu",
	},
	spec.Ubuntu2604: {
		parameter: "canonical/ubuntu/server/26.04/stable/current/{deb}/hvm/ebs-gp3/ami-id",
		name:      "ubuntu/images/hvm-ssd-gp3/ubuntu-resolute-26.04-{deb}-server-*",
		owner:     canonical,
		user:      "ubuntu",
	},
	spec.Debian12: {
		parameter: "debian/release/12/latest/{deb}",
		name:      "debian-12-{deb}-*",
		owner:     debian,
		user:      "admin",
	},
	spec.Debian13: {
		parameter: "debian/release/13/latest/{deb}",
		name:      "debian-13-{deb}-*",
		owner:     debian,
		user:      "admin",
	},
	spec.Fedora42: {
		name:  "Fedora-Cloud-Base-AmazonEC2.{rpm}-42-*",
		owner: fedora,
		user:  "fedora",
	},
	spec.Rocky9: {
		name:  "Rocky-9-EC2-Base-9.*.{rpm}",
		owner: rocky,
		user:  "rocky",
	},

	spec.AmazonLinux2023: {
		parameter: "ami-amazon-linux-latest/al2023-ami-kernel-default-{ec2}",
		name:      "al2023-ami-2023.*-{ec2}",
		owner:     amazon,
		user:      "ec2-user",
	},
	spec.GPU: {
		parameter: "deeplearning/ami/{ec2}/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id",
		name:      "Deep Learning {ARM64 }Base OSS Nvidia Driver GPU AMI (Ubuntu 24.04)*",
		owner:     amazon,
		user:      "ubuntu",
	},
}

var spellings = map[spec.Architecture]*strings.Replacer{
	spec.X86: strings.NewReplacer("{ec2}", "x86_64", "{deb}", "amd64", "{rpm}", "x86_64", "{ARM64 }", ""),
	spec.ARM: strings.NewReplacer("{ec2}", "arm64", "{deb}", "arm64", "{rpm}", "aarch64", "{ARM64 }", "ARM64 "),
}

func (s *session) SystemImage(ctx context.Context, os spec.OS, arch spec.Architecture) (cloud.Image, error) {
	return s.publicImage(ctx, systems[os], os, arch)
}

func (s *session) publicImage(
	ctx context.Context, source system, os spec.OS, arch spec.Architecture,
) (cloud.Image, error) {
	spell := spellings[arch].Replace
	if source.parameter != "" {
		// However SSM fails, the search by name gives the same image or a clearer error.
		in := &ssm.GetParametersInput{Names: []string{"/aws/service/" + spell(source.parameter)}}
		out, err := call(ctx, s, s.ssm.GetParameters, in)
		if err == nil && len(out.Parameters) > 0 {
			return s.Image(ctx, line(out.Parameters[0].Value), os)
		}
	}
	owner, known := source.owner[s.partition()]
	if !known {
		return cloud.Image{}, fmt.Errorf(
			"zonedeck does not know who publishes %s in %s; choose another os, or give an image ID", os, s.region)
	}
	images, err := s.describeImages(ctx, &ec2.DescribeImagesInput{
		Owners:            []string{owner},
		IncludeDeprecated: new(true), // a system past its end of life may have no others
		Filters: []types.Filter{
			filter("name", spell(source.name)), filter("architecture", string(arch)), filter("state", "available"),
		},
	})
	if err != nil {
		return cloud.Image{}, err
	}
	if len(images) == 0 {
		return cloud.Image{}, s.noImage(ctx, fmt.Sprintf("%s has no %s image for %s", s.region, os, arch),
			"choose another os, or give an image ID")
	}
	byAge := func(a, b types.Image) int { return cmp.Compare(line(a.CreationDate), line(b.CreationDate)) }
	return image(slices.MaxFunc(images, byAge), os)
}

func (s *session) Image(ctx context.Context, id string, os spec.OS) (cloud.Image, error) {
	images, err := s.describeImages(ctx, &ec2.DescribeImagesInput{ImageIds: []string{id}, IncludeDeprecated: new(true)})
	if err != nil && !strings.HasPrefix(codeOf(err), "InvalidAMIID") {
		return cloud.Image{}, err
	}
	if len(images) == 0 {
		return cloud.Image{}, s.noImage(ctx, fmt.Sprintf("this account sees no image %s in %s", id, s.region),
			"an image's ID holds in one region only, so use this region's, or set os instead")
	}
	return image(images[0], os)
}

// noImage explains a search that found nothing. An image that Allowed AMIs bars looks like one that does not exist.
func (s *session) noImage(ctx context.Context, problem, advice string) error {
	out, err := call(ctx, s, s.ec2.GetAllowedImagesSettings, &ec2.GetAllowedImagesSettingsInput{})
	switch {
	case err != nil:
		return fmt.Errorf("%s, or the account's Allowed AMIs setting hides it; %s", problem, advice)
	case line(out.State) == "enabled":
		return fmt.Errorf("%s, where Allowed AMIs hides the images that do not meet its criteria; choose one that "+
			"does, or have them widened: aws ec2 get-allowed-images-settings --region %s", problem, s.region)
	}
	return fmt.Errorf("%s; %s", problem, advice)
}

func (s *session) describeImages(ctx context.Context, in *ec2.DescribeImagesInput) ([]types.Image, error) {
	read := func(out *ec2.DescribeImagesOutput) ([]types.Image, *string) {
		return out.Images, out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeImages, in, &in.NextToken, read)
}

func image(from types.Image, os spec.OS) (cloud.Image, error) {
	found := cloud.Image{
		ID: line(from.ImageId), Name: line(from.Name), Architecture: spec.Architecture(word(from.Architecture)),
		RootDevice: line(from.RootDeviceName), User: cmp.Or(systems[os].user, usualUser(from)),
	}
	switch {
	case from.State != types.ImageStateAvailable:
		return found, fmt.Errorf("the image %s is %s; wait for it, or choose another", found.ID, word(from.State))
	case from.RootDeviceType == types.DeviceTypeInstanceStore:
		return found, fmt.Errorf("the image %s boots from instance storage; choose one that boots from EBS", found.ID)
	}
	for _, mapping := range from.BlockDeviceMappings {
		if line(mapping.DeviceName) == found.RootDevice {
			found.RootGiB = number(value(mapping.Ebs).VolumeSize)
		}
	}
	return found, nil
}

// usualUser guesses the login name from the image's publisher and name. ssh.user overrides it.
func usualUser(from types.Image) string {
	about := strings.ToLower(line(from.OwnerId) + " " + line(from.Name) + " " + line(from.Description))
	for _, known := range []struct{ clue, user string }{
		{canonical[commercial], "ubuntu"}, {"ubuntu", "ubuntu"},
		{"debian", "admin"}, {"rocky", "rocky"}, {"fedora", "fedora"},
	} {
		if strings.Contains(about, known.clue) {
			return known.user
		}
	}
	return "ec2-user"
}

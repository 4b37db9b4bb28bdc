package awsapi

import (
	"cmp"
	"context"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
)

// filterValues is the most that one call may have in all its filters, less a few for the other filters.
const filterValues = 190

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

func (s *session) Regions(ctx context.Context) ([]cloud.Region, error) {
	out, err := call(ctx, s, s.ec2.DescribeRegions, &ec2.DescribeRegionsInput{AllRegions: new(true)})
	if err != nil {
		return nil, err
	}
	return convert(out.Regions, func(r types.Region) cloud.Region {
		return cloud.Region{Name: line(r.RegionName), Enabled: aws.ToString(r.OptInStatus) != notOptedIn}
	}), nil
}

func (s *session) Zones(ctx context.Context) ([]placement.Zone, error) {
	out, err := call(ctx, s, s.ec2.DescribeAvailabilityZones, &ec2.DescribeAvailabilityZonesInput{})
	if err != nil {
		return nil, err
	}
	zones := convert(out.AvailabilityZones, func(z types.AvailabilityZone) placement.Zone {
		return placement.Zone{
			Name:  line(z.ZoneName),
			ID:    line(z.ZoneId),
			Type:  cmp.Or(placement.ZoneType(line(z.ZoneType)), placement.StandardZone),
			State: placement.ZoneState(word(z.State)),
		}
	})
	placement.SortZones(zones)
	return zones, nil
}

func convert[From, To any](items []From, to func(From) To) []To {
	var converted []To
	for _, item := range items {
		converted = append(converted, to(item))
	}
	return converted
}

// word is line for one of the SDK's enums, which hold whatever AWS sent.
func word[Enum ~string](value Enum) string { return line(new(string(value))) }

// value reads an optional part of a reply.
func value[T any](pointer *T) (v T) {
	if pointer != nil {
		v = *pointer
	}
	return v
}

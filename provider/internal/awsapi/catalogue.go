package awsapi

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
)

const (
	// filterValues is the most that one call may have in all its filters, less a few for the other filters.
	filterValues = 190
	typesPerPage = 100
	// nameAlphabet has every character of an instance type's name.
	nameAlphabet = "abcdefghijklmnopqrstuvwxyz0123456789-."
)

// shards splits every possible type name among filters of about one page each, so that the
// pages can be read at once. Each split ends with all the rest, so new families are not missed.
func shards() [][]string {
	var all [][]string
	split := func(prefix, deeper string, groups ...string) {
		taken := deeper + strings.Join(groups, "")
		rest := strings.Map(func(r rune) rune {
			if strings.ContainsRune(taken, r) {
				return -1
			}
			return r
		}, nameAlphabet)
		for _, group := range append(groups, rest) {
			var patterns []string
			for _, r := range group {
				patterns = append(patterns, prefix+string(r)+"*")
			}
			all = append(all, patterns)
		}
	}
	split("", "cmr", "i", "x", "gp")
	for _, family := range []string{"c", "m", "r"} {
		split(family, "", "5", "6", "7", "8")
	}
	return all
}

func patternGroups(patterns []string) [][]string {
	if len(patterns) == 0 {
		return shards()
	}
	return slices.Collect(slices.Chunk(patterns, typesPerPage))
}

func filter(name string, values ...string) types.Filter {
	return types.Filter{Name: &name, Values: values}
}

func (s *session) Regions(ctx context.Context) ([]cloud.Region, error) {
	out, err := call(ctx, s, s.ec2.DescribeRegions, &ec2.DescribeRegionsInput{AllRegions: new(true)})
	if err != nil {
		return nil, err
	}
	return convert(out.Regions, func(r types.Region) cloud.Region {
		return cloud.Region{Name: line(r.RegionName), Enabled: aws.ToString(r.OptInStatus) != "not-opted-in"}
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

func (s *session) Offerings(ctx context.Context, patterns []string) (placement.Offerings, error) {
	rows, err := gather(ctx, patternGroups(patterns),
		func(ctx context.Context, group []string) (rows []types.InstanceTypeOffering, err error) {
			in := &ec2.DescribeInstanceTypeOfferingsInput{
				LocationType: types.LocationTypeAvailabilityZone,
				MaxResults:   aws.Int32(1000),
				Filters:      []types.Filter{filter("instance-type", group...)},
			}
			read := func(out *ec2.DescribeInstanceTypeOfferingsOutput) ([]types.InstanceTypeOffering, *string) {
				return out.InstanceTypeOfferings, out.NextToken
			}
			return pages(ctx, s, s.ec2.DescribeInstanceTypeOfferings, in, &in.NextToken, read)
		})
	offerings := placement.Offerings{}
	for _, row := range rows {
		name := word(row.InstanceType)
		offerings[name] = append(offerings[name], line(row.Location))
	}
	for name, zones := range offerings {
		slices.Sort(zones)
		offerings[name] = slices.Compact(zones)
	}
	return offerings, err
}

func (s *session) Types(ctx context.Context, patterns []string) ([]placement.InstanceType, error) {
	found, err := gather(ctx, patternGroups(patterns),
		func(ctx context.Context, group []string) ([]placement.InstanceType, error) {
			// Names are the direct way, but one that is unknown fails them all.
			if !slices.ContainsFunc(group, placement.IsGlob) {
				found, err := s.describeTypes(ctx, &ec2.DescribeInstanceTypesInput{InstanceTypes: typeNames(group)})
				if !isUnknownType(err) {
					return found, err
				}
			}
			return s.describeTypes(ctx, &ec2.DescribeInstanceTypesInput{
				Filters: []types.Filter{filter("instance-type", group...)}, MaxResults: aws.Int32(typesPerPage),
			})
		})
	slices.SortFunc(found, func(a, b placement.InstanceType) int { return strings.Compare(a.Name, b.Name) })
	return slices.Compact(found), err
}

func (s *session) TypeExists(ctx context.Context, name string) (bool, error) {
	found, err := s.describeTypes(ctx, &ec2.DescribeInstanceTypesInput{
		InstanceTypes: typeNames([]string{name}), IncludeUnsupportedInRegion: new(true),
	})
	if isUnknownType(err) {
		return false, nil
	}
	return len(found) > 0, err
}

func isUnknownType(err error) bool {
	return err != nil && strings.HasPrefix(codeOf(err), "InvalidInstanceType")
}

func (s *session) describeTypes(
	ctx context.Context, in *ec2.DescribeInstanceTypesInput,
) (found []placement.InstanceType, err error) {
	read := func(out *ec2.DescribeInstanceTypesOutput) ([]placement.InstanceType, *string) {
		return convert(out.InstanceTypes, instanceType), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeInstanceTypes, in, &in.NextToken, read)
}

func typeNames(names []string) []types.InstanceType {
	return convert(names, func(name string) types.InstanceType { return types.InstanceType(name) })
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

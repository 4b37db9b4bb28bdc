package awsapi

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// recast copies between two structs whose fields have the same names, as the SDK's request and response types do.
func recast[To, From any](from From) (to To, err error) {
	data, err := json.Marshal(from)
	if err != nil {
		return to, err
	}
	err = json.Unmarshal(data, &to)
	return to, err
}

func (s *session) TypesMeeting(ctx context.Context, requirements *spec.Requirements, arch spec.Architecture) (names []string, err error) {
	request, err := recast[types.InstanceRequirementsRequest](requirements)
	if err != nil {
		return nil, err
	}
	// The call insists on both minimums, and does not support these two price limits.
	request.VCpuCount = &types.VCpuCountRangeRequest{Min: new(value(value(request.VCpuCount).Min)), Max: value(request.VCpuCount).Max}
	request.MemoryMiB = &types.MemoryMiBRequest{Min: new(value(value(request.MemoryMiB).Min)), Max: value(request.MemoryMiB).Max}
	request.OnDemandMaxPricePercentageOverLowestPrice, request.SpotMaxPricePercentageOverLowestPrice = nil, nil
	in := &ec2.GetInstanceTypesFromInstanceRequirementsInput{
		InstanceRequirements: &request,
		ArchitectureTypes:    []types.ArchitectureType{types.ArchitectureType(arch)},
		VirtualizationTypes:  []types.VirtualizationType{types.VirtualizationTypeHvm},
	}
	err = pages(ctx, s, s.ec2.GetInstanceTypesFromInstanceRequirements, in, &in.NextToken, func(out *ec2.GetInstanceTypesFromInstanceRequirementsOutput) *string {
		for _, match := range out.InstanceTypes {
			names = append(names, line(match.InstanceType))
		}
		return out.NextToken
	})
	return names, err
}

func (s *session) Reservations(ctx context.Context) (found []placement.Reservation, err error) {
	in := &ec2.DescribeCapacityReservationsInput{Filters: []types.Filter{filter("state", "active")}}
	err = pages(ctx, s, s.ec2.DescribeCapacityReservations, in, &in.NextToken, func(out *ec2.DescribeCapacityReservationsOutput) *string {
		for _, r := range out.CapacityReservations {
			// A launch of ours matches only plain Linux on shared hardware, in no placement group or Outpost.
			matches := r.InstancePlatform == types.CapacityReservationInstancePlatformLinuxUnix && r.Tenancy != types.CapacityReservationTenancyDedicated &&
				r.PlacementGroupArn == nil && r.OutpostArn == nil
			found = append(found, placement.Reservation{
				Slot: placement.Slot{Zone: line(r.AvailabilityZone), Type: line(r.InstanceType)},
				ID:   line(r.CapacityReservationId), Free: number(r.AvailableInstanceCount),
				Open:  matches && r.InstanceMatchCriteria == types.InstanceMatchCriteriaOpen,
				Block: r.ReservationType == types.CapacityReservationTypeCapacityBlock,
			})
		}
		return out.NextToken
	})
	return found, err
}

func (s *session) Quota(ctx context.Context, quota placement.Quota) (float64, error) {
	out, err := call(ctx, s, s.quotas.GetServiceQuota, &servicequotas.GetServiceQuotaInput{ServiceCode: &quota.Service, QuotaCode: &quota.Code})
	if err != nil {
		return 0, err
	}
	if limit := value(out.Quota).Value; limit != nil {
		return *limit, nil
	}
	return 0, fmt.Errorf("the quota %s has no value", quota.Code)
}

func (s *session) SpotScores(ctx context.Context, names []string, count int) (map[string]int, error) {
	scores := map[string]int{}
	in := &ec2.GetSpotPlacementScoresInput{
		InstanceTypes:  slices.Sorted(slices.Values(names)), // AWS caps the number of different queries
		TargetCapacity: aws.Int32(int32(count)), RegionNames: []string{s.region}, SingleAvailabilityZone: new(true),
	}
	err := pages(ctx, s, s.ec2.GetSpotPlacementScores, in, &in.NextToken, func(out *ec2.GetSpotPlacementScoresOutput) *string {
		for _, score := range out.SpotPlacementScores {
			scores[line(score.AvailabilityZoneId)] = number(score.Score)
		}
		return out.NextToken
	})
	if err != nil && strings.HasPrefix(codeOf(err), "MaxConfigLimitExceeded") {
		return nil, fmt.Errorf("AWS scores only so many different sets of types in 24 hours; ask for an earlier set, or wait: %w", err)
	}
	return scores, err
}

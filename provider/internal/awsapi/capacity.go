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

	"github.com/zonedeck/zonedeck/internal/cloud"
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

func (s *session) TypesMeeting(
	ctx context.Context, requirements *spec.Requirements, arch spec.Architecture,
) ([]string, error) {
	request, err := recast[types.InstanceRequirementsRequest](requirements)
	if err != nil {
		return nil, err
	}
	// The call insists on both minimums, and does not support these two price limits.
	vCPUs, memory := value(request.VCpuCount), value(request.MemoryMiB)
	request.VCpuCount = &types.VCpuCountRangeRequest{Min: new(value(vCPUs.Min)), Max: vCPUs.Max}
	request.MemoryMiB = &types.MemoryMiBRequest{Min: new(value(memory.Min)), Max: memory.Max}
	request.OnDemandMaxPricePercentageOverLowestPrice = nil
	request.SpotMaxPricePercentageOverLowestPrice = nil
	in := &ec2.GetInstanceTypesFromInstanceRequirementsInput{
		InstanceRequirements: &request,
		ArchitectureTypes:    []types.ArchitectureType{types.ArchitectureType(arch)},
		VirtualizationTypes:  []types.VirtualizationType{types.VirtualizationTypeHvm},
	}
	read := func(out *ec2.GetInstanceTypesFromInstanceRequirementsOutput) (names []string, next *string) {
		for _, match := range out.InstanceTypes {
			names = append(names, line(match.InstanceType))
		}
		return names, out.NextToken
	}
	return pages(ctx, s, s.ec2.GetInstanceTypesFromInstanceRequirements, in, &in.NextToken, read)
}

func (s *session) Reservations(ctx context.Context) ([]placement.Reservation, error) {
	in := &ec2.DescribeCapacityReservationsInput{Filters: []types.Filter{filter("state", "active")}}
	read := func(out *ec2.DescribeCapacityReservationsOutput) ([]placement.Reservation, *string) {
		return convert(out.CapacityReservations, reservation), out.NextToken
	}
	return pages(ctx, s, s.ec2.DescribeCapacityReservations, in, &in.NextToken, read)
}

func reservation(r types.CapacityReservation) placement.Reservation {
	// A launch of ours matches only plain Linux on shared hardware, in no placement group or Outpost.
	matches := r.InstancePlatform == types.CapacityReservationInstancePlatformLinuxUnix &&
		r.Tenancy != types.CapacityReservationTenancyDedicated && r.PlacementGroupArn == nil && r.OutpostArn == nil
	return placement.Reservation{
		Slot:  placement.Slot{Zone: line(r.AvailabilityZone), Type: line(r.InstanceType)},
		ID:    line(r.CapacityReservationId),
		Free:  number(r.AvailableInstanceCount),
		Open:  matches && r.InstanceMatchCriteria == types.InstanceMatchCriteriaOpen,
		Block: r.ReservationType == types.CapacityReservationTypeCapacityBlock,
		Ends:  value(r.EndDate),
	}
}

// isInterruptible reports whether a reservation's owner can take it back. A launch into one must say that it knows.
func (s *session) isInterruptible(ctx context.Context, id string) (bool, error) {
	in := &ec2.DescribeCapacityReservationsInput{CapacityReservationIds: []string{id}}
	out, err := call(ctx, s, s.ec2.DescribeCapacityReservations, in)
	if err != nil {
		return false, unless(cloud.Denied, err) // the launch may be allowed all the same
	}
	return slices.ContainsFunc(out.CapacityReservations, func(r types.CapacityReservation) bool {
		return line(r.CapacityReservationId) == id && value(r.Interruptible)
	}), nil
}

func (s *session) Quota(ctx context.Context, quota placement.Quota) (float64, error) {
	in := &servicequotas.GetServiceQuotaInput{ServiceCode: &quota.Service, QuotaCode: &quota.Code}
	out, err := call(ctx, s, s.quotas.GetServiceQuota, in)
	if err != nil {
		return 0, err
	}
	if limit := value(out.Quota).Value; limit != nil {
		return *limit, nil
	}
	return 0, fmt.Errorf("the quota %s has no value", quota.Code)
}

func (s *session) SpotScores(ctx context.Context, names []string, count int) (map[string]int, error) {
	in := &ec2.GetSpotPlacementScoresInput{
		InstanceTypes:  slices.Sorted(slices.Values(names)), // AWS caps the number of different queries
		TargetCapacity: aws.Int32(int32(count)), RegionNames: []string{s.region}, SingleAvailabilityZone: new(true),
	}
	read := func(out *ec2.GetSpotPlacementScoresOutput) ([]types.SpotPlacementScore, *string) {
		return out.SpotPlacementScores, out.NextToken
	}
	rows, err := pages(ctx, s, s.ec2.GetSpotPlacementScores, in, &in.NextToken, read)
	if err != nil && strings.HasPrefix(codeOf(err), "MaxConfigLimitExceeded") {
		return nil, fmt.Errorf(
			"AWS scores only so many different sets of types in 24 hours; ask for an earlier set, or wait: %w", err)
	}
	scores := map[string]int{}
	for _, row := range rows {
		scores[line(row.AvailabilityZoneId)] = number(row.Score)
	}
	return scores, err
}

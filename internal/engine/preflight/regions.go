package preflight

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Plan runs every check that comes before the first write, in every region that the environment may go to.
// The file's region, if any, wins over the target's.
func (ch Checker) Plan(ctx context.Context, t account.Target, file *spec.File) (*Plan, error) {
	env := file.Environment
	if err := checkFilters(env); err != nil {
		return nil, err
	}
	if len(env.Placement.Regions) == 0 {
		return ch.planIn(ctx, t, file)
	}
	t.Region = cmp.Or(env.Region, t.Region)
	if tie := tieToRegion(env); tie != "" {
		plan, err := ch.planIn(ctx, t, file)
		if err != nil {
			return nil, outcome.With(err, "No other region was tried, since "+tie+" belongs to this one.")
		}
		plan.Warnings = append(plan.Warnings, fmt.Sprintf(
			"it stays in %s, whatever other regions are allowed, since %s belongs to that one",
			plan.Target.Region, tie))
		return plan, nil
	}
	return ch.planEverywhere(ctx, t, file)
}

// tieToRegion names the first thing in an environment that exists in one region only.
func tieToRegion(env spec.Environment) string {
	ties := [][2]string{
		{"the pinned zone", strings.Join(env.Placement.Zones, ", ")},
		{"the key pair", env.SSH.KeyName},
		{"the subnet", strings.Join(env.Subnets(), ", ")},
	}
	if env.Network.Borrowed() {
		ties = append(ties, [2]string{"the VPC", env.Network.VPC})
	}
	for _, pool := range env.Pools {
		template := cmp.Or(pool.LaunchTemplate, &spec.LaunchTemplate{})
		ties = append(ties, [][2]string{
			{"the pinned zone", strings.Join(pool.Zones, ", ")},
			{"the image", pool.Image},
			{"the KMS key", pool.KMSKey},
			{"the launch template", cmp.Or(template.Name, template.ID)},
			{"the reservation", pool.CapacityReservation},
		}...)
	}
	for _, tie := range ties {
		if tie[1] != "" {
			return tie[0] + " " + tie[1]
		}
	}
	return ""
}

// candidate is the outcome of the pre-flight in one region.
type candidate struct {
	region string
	plan   *Plan
	err    error
}

func (ch Checker) planEverywhere(ctx context.Context, t account.Target, file *spec.File) (*Plan, error) {
	lookups, cancel := context.WithCancel(ctx)
	defer cancel()
	regions, err := ch.candidates(ctx, t, file.Environment.Placement.Regions)
	if err != nil {
		return nil, err
	}
	home, err := account.Connect(ctx, ch.Catalogue.Connector, account.Target{
		Profile: t.Profile, Region: regions[0].Name,
	})
	if err != nil {
		return nil, err
	}
	ch.Catalogue = ch.Catalogue.Worldwide(lookups, home)
	ch.Catalogue.Connector = share(lookups, ch.Catalogue.Connector, home)
	all := make([]candidate, len(regions))
	wait.Each(regions, func(i int, region cloud.Region) { all[i] = ch.tryRegion(ctx, t.Profile, region, *file) })
	if ctx.Err() != nil {
		return nil, outcome.Errorf(outcome.Interrupted, "interrupted; nothing was created")
	}
	return pickRegion(all)
}

// candidates lists the allowed regions in order, the target's own first.
func (ch Checker) candidates(ctx context.Context, t account.Target, patterns []string) ([]cloud.Region, error) {
	home, err := account.Resolve(ctx, ch.Catalogue.Connector, t)
	switch {
	case err == nil:
		patterns = append([]string{home.Region}, patterns...)
	case !errors.Is(err, account.ErrNoRegion):
		return nil, err
	}
	regions, err := ch.Catalogue.Matching(ctx, t, patterns)
	if err != nil && outcome.Of(err) != outcome.Usage {
		return nil, outcome.Wrap(outcome.Refused, err)
	}
	return regions, err
}

var errZonesUnreadable = errors.New("its zones may not be read")

func (ch Checker) tryRegion(ctx context.Context, profile string, region cloud.Region, file spec.File) candidate {
	if !region.Enabled {
		return candidate{region: region.Name, err: catalogue.ErrRegionDisabled}
	}
	file.Environment.Region = region.Name
	plan, err := ch.planIn(ctx, account.Target{Profile: profile, Region: region.Name}, &file)
	switch {
	case err != nil:
	case plan.ZoneLeftToAWS:
		err = errZonesUnreadable
	case plan.noRoomForVPC:
		err = errors.New("it has reached its limit of VPCs")
	default:
		plan.cloud = plan.cloud.(sibling).Cloud
		err = ch.Rehearse(ctx, plan)
	}
	return candidate{region.Name, plan, err}
}

// pickRegion returns the plan to start with, which has the others as its fallbacks.
func pickRegion(all []candidate) (*Plan, error) {
	var plans []*Plan
	for _, c := range all {
		if c.err == nil {
			plans = append(plans, c.plan)
		}
	}
	if len(plans) == 0 {
		return nil, explainNoRegion(all)
	}
	if plans[0].Spec.Placement.Prefer == spec.Cheapest {
		slices.SortStableFunc(plans, func(a, b *Plan) int {
			scoreA, _ := a.Choice.Best(placement.AnySlot)
			scoreB, _ := b.Choice.Best(placement.AnySlot)
			return scoreA.Compare(scoreB)
		})
	}
	first := plans[0]
	if first.EKS == nil {
		first.Fallbacks = plans[1:]
	} else {
		first.Warnings = append(first.Warnings,
			"a control plane is built once, so it stays in "+first.Target.Region+" even if that has no capacity")
	}
	for _, other := range first.Fallbacks {
		for _, warning := range other.Warnings {
			if strings.Contains(warning, other.Target.Region+" ") { // the rest repeat the first's, or are about zones
				first.Warnings = append(first.Warnings, warning)
			}
		}
	}
	for _, line := range reasons(all) {
		first.Warnings = append(first.Warnings, "left out "+line)
	}
	return first, nil
}

// reasons says why regions were dropped, with a line for all that share a cause.
func reasons(all []candidate) (lines []string) {
	var causes []string
	regions := map[string][]string{}
	for _, c := range all {
		if c.err == nil {
			continue
		}
		cause := strings.NewReplacer(" in "+c.region, " there", c.region, "the region").Replace(outcome.Headline(c.err))
		if denial, ok := errors.AsType[*cloud.Error](c.err); ok && denial.Kind == cloud.Denied {
			cause = denial.Action + " is denied there"
		}
		if regions[cause] == nil {
			causes = append(causes, cause)
		}
		regions[cause] = append(regions[cause], c.region)
	}
	for _, cause := range causes {
		lines = append(lines, text.And(regions[cause])+": "+cause)
	}
	return lines
}

// explainNoRegion gives the first region's refusal whole, since it has the advice, and the others' in brief.
func explainNoRegion(all []candidate) error {
	first := all[0].err
	if outcome.Of(first) == outcome.Usage || account.LockedOut(first) {
		return first
	}
	return outcome.Errorf(outcome.Refused, "no allowed region will do:\n  %s\nIn %s: %w",
		strings.Join(reasons(all), "\n  "), all[0].region, first)
}

package pools

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Assign gives a slot to every launch that lacks one, and reports whether it could.
// Under the single strategy that may move the whole environment to another zone.
func Assign(rec *record.Record) bool {
	if !slices.ContainsFunc(rec.Steps, unplaced) {
		return true
	}
	open := openSlots(rec)
	if movable(rec) {
		zone, ok := rec.Plan.Choice.NextZone(rec.Zones[0], open)
		if zone != rec.Zones[0] {
			abandonLaunches(rec)
		}
		if !ok {
			return false
		}
		rec.Zones = []string{zone}
	}
	for i := range rec.Steps {
		if !unplaced(rec.Steps[i]) {
			continue
		}
		launch := &rec.Steps[i].Launch
		within := func(zones ...string) (placement.Slot, bool) {
			return rec.Plan.Choice.Pool(launch.Pool).Next(func(s placement.Slot) bool {
				return slices.Contains(zones, s.Zone) && open(launch.Pool, s)
			})
		}
		slot, ok := within(launch.Home)
		if !ok && !rec.IsProtected() {
			slot, ok = within(rec.Zones...)
		}
		if !ok {
			return false
		}
		launch.Slot = slot
	}
	return true
}

func unplaced(step record.Step) bool { return step.IsLaunch() && step.Launch.Slot == placement.Slot{} }

func movable(rec *record.Record) bool {
	return rec.Plan.Choice.Strategy == spec.Single && !rec.IsProtected()
}

// abandonLaunches gives up the present zone's machines. It only follows a refusal, when no launch is in doubt.
func abandonLaunches(rec *record.Record) {
	for i := range rec.Steps {
		if rec.Steps[i].IsLaunch() {
			rec.Abandon(&rec.Steps[i])
		}
	}
}

// typesPerCause is how many of a pool's types one quota, or EC2's rules, may refuse in a round.
// Another type may be taken, but a pool can have hundreds.
const typesPerCause = 5

// openSlots tells the slots that the present round's refusals have left to a pool.
func openSlots(rec *record.Record) func(pool string, slot placement.Slot) bool {
	refusals := rec.RefusalsIn(rec.Region)
	return func(pool string, slot placement.Slot) bool {
		quota, _ := rec.Plan.Quota(pool, slot)
		overQuota, ruledOut := 0, 0
		for _, refusal := range refusals {
			sameMarket := refusal.Fallback == slot.Fallback
			switch {
			case refusal.RulesOut == record.ZoneRuledOut && refusal.Zone == slot.Zone:
				return false
			case refusal.Pool != pool, !sameMarket:
			case refusal.Slot == slot, isLasting(refusal) && refusal.Type == slot.Type:
				return false
			case refusal.RulesOut == record.TypeRuledOut:
				ruledOut++
			case refusal.Quota != "" && refusal.Quota == quota.Code:
				overQuota++
			}
		}
		return max(overQuota, ruledOut) < typesPerCause
	}
}

// isLasting reports whether a refusal is about something else than capacity, which comes and goes.
func isLasting(refusal record.Refusal) bool { return refusal.Quota != "" || refusal.RulesOut != "" }

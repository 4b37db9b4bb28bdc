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

// typesPerQuota is how many of a pool's types one quota may refuse in a round.
// A smaller one may fit, but a pool can have hundreds.
const typesPerQuota = 5

// openSlots tells the slots that the present round's refusals have left to a pool.
func openSlots(rec *record.Record) func(pool string, slot placement.Slot) bool {
	type poolSlot struct {
		pool string
		placement.Slot
	}
	type poolType struct{ pool, instanceType string }
	type poolQuota struct{ pool, code string }
	refused, overQuota, quotaRefusals := map[poolSlot]bool{}, map[poolType]bool{}, map[poolQuota]int{}
	for _, refusal := range rec.Refusals {
		refused[poolSlot{refusal.Pool, refusal.Slot}] = true
		if refusal.Quota != "" {
			overQuota[poolType{refusal.Pool, refusal.Type}] = true
			quotaRefusals[poolQuota{refusal.Pool, refusal.Quota}]++
		}
	}
	return func(pool string, slot placement.Slot) bool {
		quota, _ := rec.Plan.Quota(pool, slot.Type)
		return !refused[poolSlot{pool, slot}] && !overQuota[poolType{pool, slot.Type}] &&
			quotaRefusals[poolQuota{pool, quota.Code}] < typesPerQuota
	}
}

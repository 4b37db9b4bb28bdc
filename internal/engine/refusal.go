package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	// quotaLag is how long a terminated machine may count against a quota: a spot request does until EC2 has closed it.
	quotaLag = 10 * time.Minute
	// typesPerQuota is how many of a pool's types one quota may refuse in a round. A smaller one may fit, but a pool can have hundreds.
	typesPerQuota = 5

	regionalQuota = "A quota holds for the whole region, so no other zone was tried."
)

// meetQuota answers a launch that a quota refused. No other zone can help, but time or another type may.
func (r *run) meetQuota(ctx context.Context, step record.Step, refusal error) error {
	quota, counted := r.view().Plan.Quota(step.Launch.Pool, step.Launch.Slot.Type)
	refused, _ := errors.AsType[*cloud.Error](refusal)
	switch {
	case !counted || refused.Code != "VcpuLimitExceeded" && refused.Code != "MaxSpotInstanceCountExceeded":
		return advised{refusal, regionalQuota}
	case time.Since(r.abandoned[quota.Code]) < quotaLag:
		return cmp.Or(wait.Sleep(ctx, settling), r.relaunch(step.Key, nil))
	}
	return r.relaunch(step.Key, refusal)
}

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
		return !refused[poolSlot{pool, slot}] && !overQuota[poolType{pool, slot.Type}] && quotaRefusals[poolQuota{pool, quota.Code}] < typesPerQuota
	}
}

// quotaAlone is the error for a pool that ran out of slots on nothing but quotas, which no wait for capacity can mend.
func quotaAlone(rec *record.Record) error {
	if len(rec.Refusals) == 0 {
		return nil
	}
	last := rec.Refusals[len(rec.Refusals)-1]
	if slices.ContainsFunc(rec.Refusals, func(r record.Refusal) bool { return r.Pool == last.Pool && r.Quota == "" }) {
		return nil
	}
	quota, _ := rec.Plan.Quota(last.Pool, last.Type)
	return fmt.Errorf("a quota refused %s (pool %s): %s: %s\n%s Stop other machines, or raise %q (%s) in Service Quotas for %s",
		last.Type, last.Pool, last.Code, last.Message, regionalQuota, quota.Name, quota.Code, rec.Region)
}

// relaunch sends a step back to be placed again. A refusal closes its slot for the rest of the round.
func (r *run) relaunch(key string, refusal error) error {
	refused, _ := errors.AsType[*cloud.Error](refusal)
	rec := r.view()
	launch := rec.Step(key).Launch
	var quota placement.Quota
	switch {
	case refused == nil, refused.Code == "Unsupported": // which says nothing about capacity
	case refused.Kind == cloud.OverQuota:
		quota, _ = rec.Plan.Quota(launch.Pool, launch.Slot.Type)
	default: // it is only a hint for later choices, so failing to store it stops nothing
		_ = r.engine.Store.AddRefusal(rec.Account, rec.Region, placement.Refusal{Slot: launch.Slot, Spot: rec.Plan.Pool(launch.Pool).Spot, At: time.Now()})
	}
	err := r.commit(func(rec *record.Record) {
		if refused != nil {
			rec.Refusals = append(rec.Refusals, record.Refusal{
				Slot: launch.Slot, Pool: launch.Pool, Code: refused.Code, Message: refused.Message, At: time.Now(), Quota: quota.Code,
			})
		}
		step := rec.Step(key)
		rec.Untidy = rec.Untidy || !step.Doubt.IsZero()
		if rec.EverReady() && keepSurvivors(rec, step) {
			return
		}
		if abandon(rec, step); refused != nil && movable(rec) {
			launchFirst(rec, key)
		}
	})
	return cmp.Or(err, errRelaunch)
}

// launchFirst moves a launch ahead of the others. A pool that was refused is the scarcest
// after all, and any that launches before it is thrown away if it is refused again.
func launchFirst(rec *record.Record, key string) {
	step, front := *rec.Step(key), slices.IndexFunc(rec.Steps, isLaunch)
	rec.Steps = slices.Insert(slices.DeleteFunc(rec.Steps, func(s record.Step) bool { return s.Key == key }), front, step)
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/backoff"
	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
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
	quota, counted := placement.VCPUQuota(step.Launch.Slot.Type, r.view().Plan.Pool(step.Launch.Pool).Spot)
	refused, _ := errors.AsType[*cloud.Error](refusal)
	switch {
	case !counted || refused.Code != "VcpuLimitExceeded" && refused.Code != "MaxSpotInstanceCountExceeded":
		return advised{refusal, regionalQuota}
	case time.Since(r.abandoned[quota.Code]) < quotaLag:
		return cmp.Or(backoff.Sleep(ctx, settling), r.relaunch(step.Key, nil))
	}
	return r.relaunch(step.Key, refusal)
}

// openSlots tells the slots that the present round's refusals have left to a pool.
func openSlots(rec *record.Record) func(pool string, slot placement.Slot) bool {
	type closed struct{ pool, zone, instanceType, quota string }
	refused := map[closed]int{}
	for _, refusal := range rec.Refusals {
		refused[closed{pool: refusal.Pool, zone: refusal.Zone, instanceType: refusal.Type}]++
		if refusal.Quota != "" {
			refused[closed{pool: refusal.Pool, instanceType: refusal.Type}]++
			refused[closed{pool: refusal.Pool, quota: refusal.Quota}]++
		}
	}
	return func(pool string, slot placement.Slot) bool {
		quota, _ := placement.VCPUQuota(slot.Type, rec.Plan.Pool(pool).Spot)
		return refused[closed{pool: pool, zone: slot.Zone, instanceType: slot.Type}]+refused[closed{pool: pool, instanceType: slot.Type}] == 0 &&
			refused[closed{pool: pool, quota: quota.Code}] < typesPerQuota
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
	quota, _ := placement.VCPUQuota(last.Type, rec.Plan.Pool(last.Pool).Spot)
	return fmt.Errorf("a quota refused %s (pool %s): %s: %s\n%s Stop other machines, or raise %q (%s) in Service Quotas for %s",
		last.Type, last.Pool, last.Code, last.Message, regionalQuota, quota.Name, quota.Code, rec.Region)
}

// relaunch sends a step back to be placed again. A refusal closes its slot for the rest of the round.
func (r *run) relaunch(key string, refusal error) error {
	refused, _ := errors.AsType[*cloud.Error](refusal)
	rec := r.view()
	launch := rec.Step(key).Launch
	spot := rec.Plan.Pool(launch.Pool).Spot
	var quota placement.Quota
	switch {
	case refused == nil, refused.Code == "Unsupported": // which says nothing about capacity
	case refused.Kind == cloud.OverQuota:
		quota, _ = placement.VCPUQuota(launch.Slot.Type, spot)
	default: // it is only a hint for later choices, so failing to store it stops nothing
		_ = r.engine.Store.AddRefusal(rec.Account, rec.Region, placement.Refusal{Slot: launch.Slot, Spot: spot, At: time.Now()})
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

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

// quotaLag is how long a terminated machine may count against a quota: a spot request does until EC2 has closed it.
const quotaLag = 10 * time.Minute

// meetQuota answers a launch that a quota refused. No other zone can help, but time or another class of type may.
func (r *run) meetQuota(ctx context.Context, step record.Step, refusal error) error {
	rec, launch := r.view(), step.Launch
	spot := rec.Plan.Pool(launch.Pool).Spot
	if spot && time.Since(r.abandoned) < quotaLag {
		return cmp.Or(backoff.Sleep(ctx, settling), r.relaunch(step.Key, nil))
	}
	advice := "A quota holds for the whole region, so no other zone was tried."
	quota, counted := placement.VCPUQuota(launch.Slot.Type, spot)
	if !counted {
		return advised{refusal, advice}
	}
	open := openSlots(rec)
	_, otherClass := rec.Plan.Choice.Pool(launch.Pool).Next(func(slot placement.Slot) bool {
		other, _ := placement.VCPUQuota(slot.Type, spot)
		return other != quota && open(launch.Pool, slot)
	})
	fellBack := slices.ContainsFunc(rec.Refusals, func(earlier record.Refusal) bool {
		return earlier.Pool == launch.Pool && earlier.Quota == "" && earlier.Type != launch.Slot.Type
	})
	if otherClass || fellBack {
		return r.relaunch(step.Key, refusal)
	}
	return advised{refusal, fmt.Sprintf("%s Stop other machines, or raise %q (%s) in Service Quotas for %s.", advice, quota.Name, quota.Code, rec.Region)}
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

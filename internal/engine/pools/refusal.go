package pools

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// quotaLag is how long a terminated machine may count against a quota: a spot request does until EC2 has closed it.
const quotaLag = 10 * time.Minute

const regionalQuota = "A quota holds for the whole region, so no other zone was tried."

// meetRefusal answers a launch that failed: it is placed again, or the failure stands.
func (l *Launcher) meetRefusal(ctx context.Context, step record.Step, err error) error {
	switch cloud.KindOf(err) {
	case cloud.NoCapacity, cloud.TypeRefused:
		return l.relaunch(step.Key, err)
	case cloud.TokenSpent:
		return l.relaunch(step.Key, nil)
	case cloud.OverQuota:
		return l.meetQuota(ctx, step, err)
	default:
		return err
	}
}

// MeetNetworkFailure moves on from a zone that has no NAT gateways, if the environment may move.
// Any other failure stands.
func (l *Launcher) MeetNetworkFailure(err error) error {
	refused, ok := errors.AsType[*cloud.Error](err)
	if rec := l.run.View(); !ok || refused.Kind != cloud.NotInZone || !movable(rec) || rec.Plan.ZoneLeftToAWS {
		return err
	}
	err = l.run.Commit(func(rec *record.Record) {
		rec.Refusals = append(rec.Refusals, record.Refusal{
			Slot: placement.Slot{Zone: rec.Zones[0], Type: cloud.NATGateway.Label()},
			At:   time.Now(), Code: refused.Code, Message: refused.Message,
			RulesOut: record.ZoneRuledOut, Advice: refused.Advice,
		})
		abandonLaunches(rec)
	})
	return cmp.Or(err, ErrRelaunch)
}

// meetQuota answers a launch that a quota refused. No other zone can help, but time or another type may.
func (l *Launcher) meetQuota(ctx context.Context, step record.Step, refusal error) error {
	quota, counted := l.run.View().Plan.Quota(step.Launch.Pool, step.Launch.Slot)
	refused, _ := errors.AsType[*cloud.Error](refusal)
	switch {
	case !counted || refused.Code != "VcpuLimitExceeded" && refused.Code != "MaxSpotInstanceCountExceeded":
		return outcome.With(refusal, regionalQuota)
	case time.Since(l.abandoned[quota.Code]) < quotaLag:
		return cmp.Or(wait.Sleep(ctx, wait.Settling), l.relaunch(step.Key, nil))
	}
	return l.relaunch(step.Key, refusal)
}

// relaunch sends a step back to be placed again. A refusal closes its slot for the rest of the round.
func (l *Launcher) relaunch(key string, refusal error) error {
	refused, _ := errors.AsType[*cloud.Error](refusal)
	rec := l.run.View()
	launch := rec.Step(key).Launch
	var quota placement.Quota
	var rulesOut record.RuledOut
	switch {
	case refused == nil:
	case refused.Kind == cloud.TypeRefused:
		rulesOut = record.TypeRuledOut
	case refused.Code == "Unsupported", refused.Code == "InsufficientFreeAddressesInSubnet": // nothing about capacity
	case refused.Kind == cloud.OverQuota:
		quota, _ = rec.Plan.Quota(launch.Pool, launch.Slot)
	default:
		spot := rec.Plan.Pool(launch.Pool).SpotIn(launch.Slot)
		l.run.Remember(placement.Refusal{Slot: launch.Slot.Cell(), Spot: spot, At: time.Now()})
	}
	err := l.run.Commit(func(rec *record.Record) {
		if refused != nil {
			rec.Refusals = append(rec.Refusals, record.Refusal{
				Slot: launch.Slot, Pool: launch.Pool, At: time.Now(),
				Code: refused.Code, Message: refused.Message, Quota: quota.Code,
				RulesOut: rulesOut, Advice: refused.Advice,
			})
		}
		step := rec.Step(key)
		rec.Untidy = rec.Untidy || !step.Doubt.IsZero()
		if rec.IsProtected() && keepSurvivors(rec, step) {
			return
		}
		rec.Abandon(step)
		if refused != nil && movable(rec) {
			launchFirst(rec, key)
		}
	})
	return cmp.Or(err, ErrRelaunch)
}

// keepSurvivors shrinks a launch to those of its machines that are alive, if any
// are: in a protected environment, no machine is ever taken back.
func keepSurvivors(rec *record.Record, step *record.Step) bool {
	alive := slices.DeleteFunc(slices.Clone(step.IDs), func(id string) bool { return rec.Node(id).State.Ending() })
	if len(alive) == 0 {
		return false
	}
	rec.Nodes = slices.DeleteFunc(rec.Nodes, func(n record.Node) bool {
		return slices.Contains(step.IDs, n.ID) && n.State.Ending()
	})
	step.IDs = alive
	step.Launch.Shrink(len(alive))
	return true
}

// launchFirst moves a launch ahead of the others. A pool that was refused is the scarcest
// after all, and any that launches before it is thrown away if it is refused again.
func launchFirst(rec *record.Record, key string) {
	step, front := *rec.Step(key), slices.IndexFunc(rec.Steps, record.Step.IsLaunch)
	rec.Steps = slices.DeleteFunc(rec.Steps, func(s record.Step) bool { return s.Key == key })
	rec.Steps = slices.Insert(rec.Steps, front, step)
}

// DropIdle removes the unfinished launches that made nothing, and reports whether that was all of them.
func DropIdle(rec *record.Record) bool {
	rec.Steps = slices.DeleteFunc(rec.Steps, func(step record.Step) bool { return unfinished(step) && step.Unsent() })
	return !slices.ContainsFunc(rec.Steps, unfinished)
}

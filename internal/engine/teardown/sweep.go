package teardown

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// sweep looks by tag, and reports whether it found more to remove.
func (t *teardown) sweep(ctx context.Context, machinesGone bool) (more bool) {
	more = t.merge(inventory.Sweep(ctx, t.run.Cloud, t.env), machinesGone)
	return t.sweepCluster(ctx) || more
}

// confirm sweeps once all that is known has gone, and reports whether that was everything.
func (t *teardown) confirm(ctx context.Context) bool {
	more := t.sweep(ctx, !t.machineStuck())
	return !more && t.unread == nil && len(t.doubts) == 0
}

// needs reports whether a kind must be readable, because there may be one that only its tag can find.
func (t *teardown) needs(facts cloud.Facts) bool {
	inDoubt := func(step record.Step) bool { return step.Kind == facts.Kind && step.InDoubt() }
	mayKeepVolumes := func(pool spec.Pool) bool { return pool.LaunchTemplate != nil || pool.Image != "" }
	return t.env.Adopted || slices.ContainsFunc(t.env.Steps, inDoubt) ||
		facts.Kind == cloud.Volume && t.scope == everything &&
			slices.ContainsFunc(t.env.Plan.Spec.Pools, mayKeepVolumes)
}

// kept reports whether a step of the record accounts for the resource, or may yet.
func (t *teardown) kept(res cloud.Resource) bool {
	accounts := func(step record.Step) bool {
		return slices.Contains(step.IDs, res.ID) || len(step.IDs) == 0 && res.Tags[cloud.TagStep] == step.Tag()
	}
	return t.scope == onlyStrays && (res.Kind == cloud.Volume || slices.ContainsFunc(t.env.Steps, accounts))
}

// merge takes in what a sweep found, and reports whether any of it is still to be removed.
func (t *teardown) merge(inv *inventory.Inventory, machinesGone bool) (more bool) {
	t.unread = inv.Err(cloud.Kinds().Where(t.needs)...)
	t.denied = inv.Denied()
	secondGoodRead := t.swept && t.unread == nil // one empty read proves nothing, however late it is
	if secondGoodRead {
		maps.DeleteFunc(t.doubts, func(_ string, until time.Time) bool { return inv.Asked.After(until) })
	}
	t.swept = t.swept || t.unread == nil
	for _, res := range inv.Ended {
		if d := t.byID[res.ID]; d != nil && d.open() {
			d.become(record.RemovalGone)
		}
	}
	for _, res := range inv.Resources {
		// An attached volume goes with its machine. If it is still attached after that, it must be waited for.
		if t.kept(res) || res.Implicit && !machinesGone || res.Kind == cloud.Volume && res.State.Ending() {
			continue
		}
		d := t.see(res)
		if d == nil {
			continue
		}
		if d.State == record.RemovalGone && machinesGone {
			d.State = record.RemovalWaiting // a lagging read, most likely, but only an empty sweep is proof
		}
		more = more || d.open()
	}
	t.settleDoubts()
	return more
}

// settleDoubts closes the doubts whose resources have all turned up. A launch's machines may do so one by one.
func (t *teardown) settleDoubts() {
	for _, step := range t.env.Steps {
		found := 0
		for _, d := range t.items {
			if d.Kind == step.Kind && d.owned.Resource().Tags[cloud.TagStep] == step.Tag() {
				found++
			}
		}
		if found >= max(step.Launch.Count, 1) {
			delete(t.doubts, step.Tag())
		}
	}
}

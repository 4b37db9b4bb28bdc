package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// scope is how much of an environment a teardown removes.
type scope int

const (
	everything scope = iota
	onlyStrays       // what no step accounts for
)

// doomed is a resource to remove.
type doomed struct {
	cloud.Resource
	removal record.Removal
	made    time.Time // zero if only a read told of it
	seen    bool      // a read has shown it
	// accepted is set once AWS has taken its deletion, after which its absence is believed.
	accepted bool
	blocked  int  // how often AWS has said that it is in use
	spared   bool // it stays for the sake of something that is stuck
}

func (d *doomed) open() bool {
	return d.removal.State == record.RemovalWaiting || d.removal.State == record.RemovalGoing
}

func (d *doomed) stuck() bool { return d.removal.State == record.RemovalStuck }

// refused reports whether AWS turned its deletion down, and not for being in use.
func (d *doomed) refused() bool { return d.stuck() && d.blocked == 0 && !d.spared }

// absenceProves reports whether not finding it, in a call made at that time, shows that it is gone.
func (d *doomed) absenceProves(asked time.Time) bool {
	return d.accepted || asked.Sub(d.made) > settling
}

func (d *doomed) become(state record.RemovalState) {
	if d.removal.State = state; state != record.RemovalStuck {
		d.removal.Error = ""
	}
	if d.removal.Started.IsZero() {
		d.removal.Started = time.Now()
	}
	if !d.open() {
		d.removal.Finished = time.Now()
	}
}

// teardown removes resources in waves, each as soon as those that it waits for have gone.
type teardown struct {
	*run
	env   *record.Record // as it was at the start
	scope scope
	items []*doomed
	byID  map[string]*doomed
	// doubts has, by step tag, until when an unanswered write's resource may yet turn up.
	doubts map[string]time.Time
	swept  bool  // a sweep has read all that it must
	unread error // why the last sweep could not
	denied []cloud.Kind

	shown       []record.Removal
	doubtsShown int
	blockers
}

// tearDown removes the recorded IDs and all that bears the environment's tag. first, if given, is an inventory already taken.
func (r *run) tearDown(ctx context.Context, scope scope, first *inventory) error {
	t := &teardown{run: r, env: r.view(), scope: scope, byID: map[string]*doomed{}, doubts: map[string]time.Time{}}
	t.addRecorded()
	t.lastProgress = time.Now()
	if first != nil {
		t.merge(first, false)
	}
	err := poll(ctx, "everything to be removed", shutdownLimit+blockedLimit, func() (bool, error) {
		done, err := t.round(ctx)
		t.show()
		// A round makes many calls, so on a bad network each may have a failure and still get on.
		if p := (patience{since: t.lastProgress}); err != nil && p.endures(err) {
			return false, nil
		}
		return done, err
	})
	if err == nil && scope == everything {
		t.note(func(rec *record.Record) { rec.Unswept = t.denied })
	}
	return errors.Join(err, t.stuckError())
}

// round goes as far as it can without waiting, and reports whether all is gone or stuck.
func (t *teardown) round(ctx context.Context) (done bool, err error) {
	// A read that fails must not keep the machines running, so the round goes on with what is known.
	if !t.swept || t.unread != nil {
		if t.sweep(ctx, false); lockedOut(t.unread) {
			return false, t.unread
		}
	}
	for progress := true; progress && t.anyOpen(); {
		t.show()
		if progress, err = t.wave(ctx); err != nil {
			return false, err
		}
	}
	switch t.show(); {
	case t.unread != nil && !t.anyButVPCOpen():
		return false, fmt.Errorf("could not search for all that bears the environment's tag, and its VPC is kept until that works: %w", t.unread)
	case t.anyOpen():
		return false, t.unblock(ctx)
	}
	return t.confirm(ctx), nil
}

// show stores how far the teardown has come, if that has changed.
func (t *teardown) show() {
	removals := t.removals()
	if slices.Equal(removals, t.shown) && len(t.doubts) == t.doubtsShown {
		return
	}
	t.shown, t.doubtsShown, t.lastProgress = removals, len(t.doubts), time.Now()
	t.note(func(rec *record.Record) {
		recordRemovals(rec, removals)
		for i := range rec.Steps {
			if _, open := t.doubts[stepTag(rec.Steps[i])]; !open && t.scope == everything {
				rec.Steps[i].Doubt = time.Time{}
			}
		}
	})
}

func (t *teardown) addRecorded() {
	add := func(kind cloud.Kind, id string, made time.Time) {
		if node := t.env.Node(id); node == nil || node.State != cloud.Terminated {
			t.add(cloud.Resource{Kind: kind, ID: id}).made = made
		}
	}
	for _, stray := range t.env.Strays {
		add(stray.Kind, stray.ID, stray.Made)
	}
	if t.scope == onlyStrays {
		return
	}
	for _, step := range t.env.Steps {
		for _, id := range step.IDs {
			add(step.Kind, id, step.Made)
		}
		if step.Kind != "" && !step.Doubt.IsZero() {
			t.doubts[stepTag(step)] = step.Doubt.Add(settling)
		}
	}
	for _, earlier := range t.env.Removals {
		d := t.add(cloud.Resource{Kind: earlier.Kind, ID: earlier.ID})
		if earlier.State == record.RemovalGone {
			d.removal, d.accepted = earlier, true
		}
	}
}

func (t *teardown) add(res cloud.Resource) *doomed {
	if t.byID[res.ID] == nil {
		t.byID[res.ID] = &doomed{Resource: res, removal: record.Removal{Kind: res.Kind, ID: res.ID, State: record.RemovalWaiting}}
		t.items = append(t.items, t.byID[res.ID])
	}
	return t.byID[res.ID]
}

// sweep looks by tag, and reports whether it found more to remove.
func (t *teardown) sweep(ctx context.Context, machinesGone bool) (more bool) {
	return t.merge(takeInventory(ctx, t.cloud, cloud.Query{Environment: t.env.ID}, madeKinds), machinesGone)
}

// needs reports whether a kind must be readable, because there may be one that only its tag can find.
func (t *teardown) needs(kind cloud.Kind) bool {
	inDoubt := func(step record.Step) bool { return step.Kind == kind && !step.Doubt.IsZero() }
	mayKeepVolumes := func(pool spec.Pool) bool { return pool.LaunchTemplate != nil || pool.Image != "" }
	return t.env.Adopted || slices.ContainsFunc(t.env.Steps, inDoubt) ||
		kind == cloud.Volume && t.scope == everything && slices.ContainsFunc(t.env.Plan.Spec.Pools, mayKeepVolumes)
}

// kept reports whether a step of the record accounts for the resource, or may yet.
func (t *teardown) kept(res cloud.Resource) bool {
	return t.scope == onlyStrays && (res.Kind == cloud.Volume || slices.ContainsFunc(t.env.Steps, func(step record.Step) bool {
		return slices.Contains(step.IDs, res.ID) || len(step.IDs) == 0 && res.Tags[cloud.TagStep] == stepTag(step)
	}))
}

// merge takes in what a sweep found, and reports whether any of it is still to be removed.
func (t *teardown) merge(inv *inventory, machinesGone bool) (more bool) {
	if t.unread, t.denied = inv.err(t.needs), inv.denied(); t.swept && t.unread == nil { // one empty read proves nothing, however late it is
		maps.DeleteFunc(t.doubts, func(_ string, until time.Time) bool { return inv.asked.After(until) })
	}
	t.swept = t.swept || t.unread == nil
	for _, res := range inv.ended {
		if d := t.byID[res.ID]; d != nil && d.open() {
			d.become(record.RemovalGone)
		}
	}
	for _, res := range inv.resources {
		// An attached volume goes with its machine. If it is still attached after that, it must be waited for.
		if t.kept(res) || res.Implicit && !machinesGone || res.Kind == cloud.Volume && res.State.Ending() {
			continue
		}
		if res.Kind != cloud.Volume && res.Kind != cloud.Instance {
			delete(t.doubts, res.Tags[cloud.TagStep]) // a launch's machines may turn up one by one, so its doubt stays
		}
		d := t.add(res)
		d.Resource, d.seen = res, true
		if d.removal.State == record.RemovalGone && machinesGone {
			d.removal.State = record.RemovalWaiting // a lagging read, most likely, but only an empty sweep is proof
		}
		more = more || d.open()
	}
	for _, step := range t.env.Steps {
		of := func(d *doomed) bool { return d.Kind == cloud.Instance && d.Tags[cloud.TagStep] == stepTag(step) }
		if isLaunch(step) && countFunc(t.items, of) >= step.Launch.Count {
			delete(t.doubts, stepTag(step))
		}
	}
	return more
}

// confirm sweeps once all that is known has gone, and reports whether that was everything.
func (t *teardown) confirm(ctx context.Context) bool {
	return !t.sweep(ctx, !t.machineStuck()) && t.unread == nil && len(t.doubts) == 0
}

func (t *teardown) machineStuck() bool {
	return slices.ContainsFunc(t.items, func(d *doomed) bool { return d.Kind == cloud.Instance && d.stuck() })
}

func (t *teardown) anyButVPCOpen() bool {
	return slices.ContainsFunc(t.items, func(d *doomed) bool { return d.open() && d.Kind != cloud.VPC })
}

func (t *teardown) anyOpen() bool { return slices.ContainsFunc(t.items, (*doomed).open) }

// removals lists the items in the order that they go in.
func (t *teardown) removals() []record.Removal {
	removals := make([]record.Removal, len(t.items))
	for i, d := range t.items {
		removals[i] = d.removal
	}
	slices.SortStableFunc(removals, func(a, b record.Removal) int {
		return cmp.Compare(max(slices.Index(madeKinds, a.Kind), 1), max(slices.Index(madeKinds, b.Kind), 1))
	})
	return removals
}

func recordRemovals(rec *record.Record, removals []record.Removal) {
	rec.Removals = slices.Clone(removals)
	for _, removal := range removals {
		if node := rec.Node(removal.ID); node != nil && removal.State == record.RemovalGone {
			node.State = cloud.Terminated
		} else if node != nil && removal.State == record.RemovalGoing {
			node.State = cloud.ShuttingDown
		}
	}
}

func countFunc[T any](items []T, counts func(T) bool) (n int) {
	for _, item := range items {
		if counts(item) {
			n++
		}
	}
	return n
}

// Package teardown removes what an environment owns: all of it, or what a failover abandoned.
package teardown

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// scope is how much of an environment a teardown removes.
type scope int

const (
	everything scope = iota
	onlyStrays       // what no step accounts for
)

// teardown removes resources in waves, each as soon as those that it waits for have gone.
type teardown struct {
	run   *journal.Run
	env   *record.Record // as it was at the start
	title cloud.Title
	scope scope
	items []*doomed
	byID  map[string]*doomed
	// doubts has, by step tag, until when an unanswered write's resource may yet turn up.
	doubts map[string]time.Time
	swept  bool  // a sweep has read all that it must
	unread error // why the last sweep could not
	denied []cloud.Kind
	// strangers are what is in the way, and is not ours.
	strangers []cloud.Resource
	// untouched is what the cluster made, and is not ours to remove.
	untouched []record.Stray

	shown        []record.Removal
	doubtsShown  int
	lastProgress time.Time
}

// Everything removes the recorded IDs and all that bears the environment's tag, and succeeds
// only once a sweep finds nothing. first, if given, is a sweep that was already made.
func Everything(ctx context.Context, r *journal.Run, first *inventory.Inventory) error {
	t := begin(r, everything)
	if first != nil {
		t.merge(first, false)
		t.sweepCluster(ctx)
	}
	err := t.rounds(ctx)
	if err == nil {
		r.Note(func(rec *record.Record) { rec.Unswept, rec.Untouched = t.denied, t.untouched })
	}
	return errors.Join(err, t.stuckError())
}

func begin(r *journal.Run, scope scope) *teardown {
	env := r.View()
	t := &teardown{
		run: r, env: env, title: env.Title(), scope: scope, lastProgress: time.Now(),
		byID: map[string]*doomed{}, doubts: map[string]time.Time{},
	}
	t.addRecorded()
	return t
}

func (t *teardown) rounds(ctx context.Context) error {
	return wait.Poll(ctx, "everything to be removed", wait.ShutdownLimit+blockedLimit, func() (bool, error) {
		done, err := t.round(ctx)
		t.show()
		// A round makes many calls, so on a bad network each may have a failure and still get on.
		if p := (wait.Patience{Since: t.lastProgress}); err != nil && p.Endures(err) {
			return false, nil
		}
		return done, err
	})
}

// round goes as far as it can without waiting, and reports whether all is gone or stuck.
func (t *teardown) round(ctx context.Context) (done bool, err error) {
	// A read that fails must not keep the machines running, so the round goes on with what is known.
	if !t.swept || t.unread != nil {
		t.sweep(ctx, false)
	}
	if account.LockedOut(t.unread) {
		return false, t.unread
	}
	for progress := true; progress && t.has((*doomed).open); {
		t.show()
		progress, err = t.wave(ctx)
		if err != nil {
			return false, err
		}
	}
	t.show()
	switch {
	case t.unread != nil && !t.anyButAnchorOpen():
		return false, fmt.Errorf("could not search for all that bears the environment's tag, "+
			"and its %s is kept until that works: %w", t.anchor().Label(), t.unread)
	case t.has((*doomed).open):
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
	t.run.Note(func(rec *record.Record) {
		recordRemovals(rec, removals)
		for i := range rec.Steps {
			if _, open := t.doubts[rec.Steps[i].Tag()]; !open && t.scope == everything {
				rec.Steps[i].Doubt = time.Time{}
			}
		}
	})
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

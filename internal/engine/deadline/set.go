package deadline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/expiry"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Set makes the deadline now plus ttl: sooner, later, or for the first time.
func Set(ctx context.Context, r *journal.Run, ttl spec.Duration) error {
	rec := r.View()
	if !rec.IsProtected() {
		return rec.UnfinishedError()
	}
	identity, err := r.Cloud.Identity(ctx)
	if err := cmp.Or(err, CheckClock(identity)); err != nil {
		return err
	}
	deadline := After(ttl, time.Now())
	switch {
	case !rec.Expires.IsZero() && !deadline.Before(rec.Expires):
		return postpone(ctx, r, deadline)
	case r.Result().Unrecorded: // what that one launches would bear the old deadline, and the latest counts
		return fmt.Errorf("%s is %w by another zonedeck, and meanwhile its deadline can only move later; "+
			"wait for that to finish, or stop it first", rec.Name, record.ErrLocked)
	case rec.Expires.IsZero():
		return setFirst(ctx, r, deadline)
	}
	if err := bringForward(ctx, r, deadline); err != nil {
		return outcome.With(err, "Try again with: %s", outcome.Run(outcome.VerbExpire, rec.Name, ttl.String()))
	}
	return nil
}

// bringForward writes the record first, so that it never promises more time than the machines have.
// Should the tags stay as they were, a later comparison with AWS puts it right.
func bringForward(ctx context.Context, r *journal.Run, deadline time.Time) error {
	old := r.View().Expires
	if err := store(r, deadline); err != nil {
		return err
	}
	if err := tag(ctx, r, deadline); err != nil {
		if cloud.KindOf(err) == cloud.Denied {
			r.Note(func(rec *record.Record) { rec.MoveDeadline(old) })
		}
		return fmt.Errorf("the deadline may still be %s: %w", cloud.ExpiryTag(old), err)
	}
	if err := Tell(ctx, r, deadline); err != nil {
		return fmt.Errorf("gc now goes by %s, but a machine keeps to the old deadline: %w",
			cloud.ExpiryTag(deadline), err)
	}
	return nil
}

// postpone tells the machines first, so that none ends while the tags say that it has time.
func postpone(ctx context.Context, r *journal.Run, deadline time.Time) error {
	if err := Tell(ctx, r, deadline); err != nil {
		return fmt.Errorf("the deadline is still %s: %w", cloud.ExpiryTag(r.View().Expires), err)
	}
	return publish(ctx, r, deadline)
}

func publish(ctx context.Context, r *journal.Run, deadline time.Time) error {
	if err := tag(ctx, r, deadline); err != nil {
		if old := r.View().Expires; !old.IsZero() {
			return fmt.Errorf("the deadline may still be %s: %w", cloud.ExpiryTag(old), err)
		}
		return fmt.Errorf("it may still have no deadline: %w", err)
	}
	return store(r, deadline)
}

// setFirst marks the machines before it tags the deadline, so that no computer takes them to end themselves.
func setFirst(ctx context.Context, r *journal.Run, deadline time.Time) error {
	if err := tagTimer(ctx, r, r.View().LiveNodes(), record.NoTimer); err != nil {
		return fmt.Errorf("it still has no deadline: %w", err)
	}
	err := r.Commit(func(rec *record.Record) {
		rec.Plan.Pools = slices.Clone(rec.Plan.Pools)
		for i, pool := range rec.Plan.Pools { // for the machines that are yet to be launched
			rec.Plan.Pools[i].TagsHidden = len(expiry.UnreadableTags(pool.Tags)) > 0
		}
	})
	if err != nil {
		return err
	}
	return publish(ctx, r, deadline)
}

// Arm installs a timer, over ssh, on the running machines that have a deadline but cannot end themselves.
// The deadline stands whether or not it succeeds.
func Arm(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	nodes := slices.DeleteFunc(rec.LiveNodes(), func(n record.Node) bool {
		return rec.Expires.IsZero() || n.Timer != record.NoTimer || n.State != cloud.Ready
	})
	errs := make([]error, len(nodes))
	wait.Each(nodes, func(i int, node record.Node) {
		if err := runOn(ctx, r, node, expiry.Arm(rec.Expires)); err != nil {
			errs[i] = fmt.Errorf("%s could not be given a timer over ssh: %w", node.Name, err)
		}
	})
	var armed []record.Node
	for i, node := range nodes {
		if errs[i] == nil {
			armed = append(armed, node)
		}
	}
	if len(armed) == 0 {
		return cmp.Or(errs...)
	}
	err := r.Commit(func(rec *record.Record) {
		for _, node := range armed {
			rec.Node(node.ID).SetTimer(record.AddedTimer)
		}
	})
	return cmp.Or(cmp.Or(errs...), err, tagTimer(ctx, r, armed, record.AddedTimer))
}

func tagTimer(ctx context.Context, r *journal.Run, nodes []record.Node, timer record.Timer) error {
	if len(nodes) == 0 {
		return nil
	}
	rec := r.View()
	machines := make([]cloud.Resource, len(nodes))
	for i, node := range nodes {
		machines[i] = cloud.Resource{Kind: cloud.Instance, ID: node.ID}
	}
	return wait.Persist(ctx, "timer", rec.Newest(), func() error {
		return r.Steward.Tag(ctx, rec.Title().ClaimAll(machines), cloud.Tags{cloud.TagTimer: string(timer)})
	})
}

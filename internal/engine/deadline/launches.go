package deadline

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Restart keeps the time spent before the first launch, on capacity, NAT or EKS, from counting against the ttl.
func Restart(ctx context.Context, r *journal.Run) error {
	const worthACall = 20 * time.Second
	rec := r.View()
	deadline := After(rec.Plan.Spec.TTL, time.Now())
	bare := rec.HasCluster() && len(rec.Plan.Pools) == 0
	launching := !rec.IsProtected() && (bare || slices.ContainsFunc(rec.Steps, record.Step.Unsent))
	fixed := slices.ContainsFunc(rec.Steps, func(s record.Step) bool { // its machines would not hear of a change
		return s.IsLaunch() && !s.Unsent() && rec.Plan.Pool(s.Launch.Pool).TagsHidden
	})
	if rec.Expires.IsZero() || !launching || fixed || deadline.Sub(rec.Expires) < worthACall {
		return nil
	}
	if err := tag(ctx, r, deadline); cloud.KindOf(err) == cloud.Denied {
		return nil // a policy may allow tags only at creation
	} else if err != nil {
		return err
	}
	return store(r, deadline)
}

// Follow takes in a change that was made while this run held the lock.
func Follow(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	if rec.Expires.IsZero() || !rec.IsProtected() {
		return nil
	}
	return wait.Persist(ctx, "deadline", time.Time{}, func() error {
		anchor, err := r.Cloud.Find(ctx, cloud.Query{Kind: rec.Anchor(), Environment: rec.ID})
		if deadline := Latest(anchor); rec.Heeds(deadline, anchor) {
			return store(r, deadline)
		}
		return err
	})
}

// CatchUp retags the machines of a launch that was under way while the deadline moved, and so missed the change.
func CatchUp(ctx context.Context, r *journal.Run) error {
	if err := Follow(ctx, r); err != nil {
		return err
	}
	rec := r.View()
	behind := func(step record.Step) bool {
		return step.IsLaunch() && len(step.IDs) > 0 && !step.Launch.Expires.Equal(rec.Expires)
	}
	if !slices.ContainsFunc(rec.Steps, behind) {
		return nil
	}
	// The network's tag is left alone: should the deadline move again meanwhile, the next look finds it there.
	network := slices.Concat(rec.IDs(cloud.VPC), rec.IDs(cloud.SecurityGroup))
	if _, err := tagAllBut(ctx, r, rec.Expires, network); err != nil {
		return err
	}
	err := r.Commit(func(rec *record.Record) {
		for i := range rec.Steps {
			if behind(rec.Steps[i]) {
				rec.Steps[i].Launch.Expires = rec.Expires
			}
		}
	})
	if err != nil {
		return err
	}
	return CatchUp(ctx, r)
}

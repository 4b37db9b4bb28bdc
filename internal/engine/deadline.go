package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// deadlineKinds bear the expiry tag.
var deadlineKinds = []cloud.Kind{cloud.VPC, cloud.Instance}

// deadlineAfter rounds up to the whole second that the tag can hold, so that nothing ends early.
func deadlineAfter(ttl spec.Duration, from time.Time) time.Time {
	return from.Add(time.Duration(ttl) + time.Second - 1).Truncate(time.Second).UTC()
}

// latestDeadline reads the resources' expiry tags. Where they differ the latest
// counts, since an extension that was cut short must not end anything early.
func latestDeadline(resources []cloud.Resource) (latest time.Time) {
	for _, res := range resources {
		if deadline, err := time.Parse(time.RFC3339, res.Tags[cloud.TagExpires]); err == nil && deadline.After(latest) {
			latest = deadline
		}
	}
	return latest
}

// clockTolerance is how far this computer's clock may be from AWS's when a deadline is set or judged by it.
const clockTolerance = 2 * time.Minute

// checkClockForDeadlines refuses a clock that would end machines early: they go by their own, which is right.
func checkClockForDeadlines(identity cloud.Identity) error {
	if identity.Skew.Abs() > clockTolerance {
		return fmt.Errorf("this computer's clock is %s off from AWS's, so a ttl would end at the wrong time; set the clock",
			text.Span(identity.Skew.Abs()))
	}
	return nil
}

func expiredError(rec *record.Record) error {
	return fmt.Errorf("%s expired %s ago, so its machines would end themselves at once; nothing was changed\nGive it more time with: zonedeck extend %[1]s 1h\nOr remove it with: zonedeck delete %[1]s",
		rec.Name, text.Span(time.Since(rec.Expires)))
}

// Extend adds to the deadline, or to now if that has passed.
func (e *Engine) Extend(ctx context.Context, profile, name string, more spec.Duration) (Snapshot, error) {
	s, err := e.operate(ctx, profile, name, nil, func(r *run) error {
		deadline, err := extendTags(ctx, r.cloud, r.view(), more)
		if err != nil {
			return err
		}
		return r.commit(func(rec *record.Record) { rec.Expires = deadline })
	})
	if !errors.Is(err, record.ErrLocked) {
		return s, err
	}
	// A repair may wait for hours, and the healthy machines must not expire meanwhile. It reads the new deadline from the tags.
	s, _ = e.Get(name)
	if !s.EverReady() || s.Goal == record.Down {
		return s, err
	}
	c, apply, err := e.readDrift(ctx, profile, &s.Record)
	if err != nil {
		return s, err
	}
	apply(&s.Record)
	deadline, err := extendTags(ctx, c, &s.Record, more)
	if err == nil {
		s.Expires = deadline
	}
	return s, withAdvice(err, c.Profile())
}

func extendTags(ctx context.Context, c Cloud, rec *record.Record, more spec.Duration) (deadline time.Time, err error) {
	if rec.Expires.IsZero() {
		return deadline, errorf(Usage, "%s has no ttl, so there is nothing to extend; it runs until it is deleted", rec.Name)
	}
	from := rec.Expires
	if rec.PastDeadline(time.Now()) {
		identity, err := c.Identity(ctx)
		if err := cmp.Or(err, checkClockForDeadlines(identity)); err != nil {
			return deadline, err
		}
		from = time.Now()
	}
	deadline = deadlineAfter(more, from)
	if err := tagDeadline(ctx, c, rec, deadline); err != nil {
		return deadline, fmt.Errorf("the deadline may still be %s: %w", expiryTag(rec.Expires), err)
	}
	return deadline, nil
}

// tagDeadline writes the tag that the machines and gc go by. It looks by tag too, since the record may lack an ID.
func tagDeadline(ctx context.Context, c Cloud, rec *record.Record, deadline time.Time) error {
	return persist(ctx, "deadline", newest(rec), func() error {
		tagged := takeInventory(ctx, c, cloud.Query{Environment: rec.ID}, deadlineKinds)
		if err := cmp.Or(tagged.errs...); err != nil {
			return err
		}
		ids := slices.Concat(resourceIDs(tagged.resources), rec.IDs(cloud.VPC), rec.IDs(cloud.Instance))
		ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool {
			node := rec.Node(id)
			return slices.Contains(rec.Missing, id) || node != nil && node.State.Ending()
		})
		return c.Tag(ctx, ids, cloud.Tags{cloud.TagExpires: expiryTag(deadline)})
	})
}

// restartTTL keeps the time spent before the first launch, on capacity or on NAT, from counting against the ttl.
func (r *run) restartTTL(ctx context.Context) error {
	const worthACall = 20 * time.Second
	rec := r.view()
	deadline := deadlineAfter(rec.Plan.Spec.TTL, time.Now())
	if rec.Expires.IsZero() || rec.EverReady() || deadline.Sub(rec.Expires) < worthACall || !slices.ContainsFunc(rec.Steps, unsent) {
		return nil
	}
	if err := tagDeadline(ctx, r.cloud, rec, deadline); cloud.KindOf(err) == cloud.Denied {
		return nil // a policy may allow tags only at creation
	} else if err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) { rec.Expires = deadline })
}

// followDeadline takes in an extension that was made while this run held the lock.
func (r *run) followDeadline(ctx context.Context) error {
	rec := r.view()
	if rec.Expires.IsZero() || !rec.EverReady() {
		return nil
	}
	return persist(ctx, "deadline", time.Time{}, func() error {
		vpc, err := r.cloud.Find(ctx, cloud.Query{Kind: cloud.VPC, Environment: rec.ID})
		if deadline := latestDeadline(vpc); deadline.After(rec.Expires) {
			return r.commit(func(rec *record.Record) { rec.Expires = deadline })
		}
		return err
	})
}

// catchUpDeadline retags the machines of a launch that was under way while the deadline moved, and so missed the change.
func (r *run) catchUpDeadline(ctx context.Context) error {
	if err := r.followDeadline(ctx); err != nil {
		return err
	}
	rec := r.view()
	behind := func(step record.Step) bool {
		return isLaunch(step) && len(step.IDs) > 0 && step.Launch.Expires.Before(rec.Expires)
	}
	if !slices.ContainsFunc(rec.Steps, behind) {
		return nil
	}
	if err := tagDeadline(ctx, r.cloud, rec, rec.Expires); err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) {
		for i := range rec.Steps {
			if behind(rec.Steps[i]) {
				rec.Steps[i].Launch.Expires = rec.Expires
			}
		}
	})
}

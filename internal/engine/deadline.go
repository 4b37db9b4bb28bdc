package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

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
	return e.operate(ctx, profile, name, nil, func(r *run) error {
		rec := r.view()
		if rec.Expires.IsZero() {
			return errorf(Usage, "%s has no ttl, so there is nothing to extend; it runs until it is deleted", name)
		}
		from := rec.Expires
		if rec.PastDeadline(time.Now()) {
			identity, err := r.cloud.Identity(ctx)
			if err := cmp.Or(err, checkClockForDeadlines(identity)); err != nil {
				return err
			}
			from = time.Now()
		}
		if err := r.setDeadline(ctx, deadlineAfter(more, from)); err != nil {
			return fmt.Errorf("the deadline may still be %s: %w", expiryTag(rec.Expires), err)
		}
		return nil
	})
}

// setDeadline writes the tag that the machines and gc go by, and then the record.
func (r *run) setDeadline(ctx context.Context, deadline time.Time) error {
	rec := r.view()
	var ids []string
	for _, node := range rec.LiveNodes() {
		ids = append(ids, node.ID)
	}
	if len(rec.Missing) == 0 || len(ids) > 0 {
		ids = append(ids, rec.IDs(cloud.VPC)...)
	}
	err := persist(ctx, "deadline", newest(rec), func() error { return r.cloud.Tag(ctx, ids, cloud.Tags{cloud.TagExpires: expiryTag(deadline)}) })
	if err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) { rec.Expires = deadline })
}

// catchUpDeadline retags the machines of a launch that was in doubt while the deadline moved, and so missed the change.
func (r *run) catchUpDeadline(ctx context.Context) error {
	rec := r.view()
	for _, step := range rec.Steps {
		if isLaunch(step) && step.Launch.Expires.Before(rec.Expires) && !step.Made.Before(r.began) {
			return r.setDeadline(ctx, rec.Expires)
		}
	}
	return nil
}

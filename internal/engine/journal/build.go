package journal

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Build runs every task as soon as those that it needs have run. The first failure stops the rest.
func (r *Run) Build(ctx context.Context, tasks Graph) error {
	if len(tasks.Missing(r.View())) > 0 {
		if err := r.Commit(tasks.Declare); err != nil {
			return err
		}
	}
	usable := make(map[string]chan struct{}, len(tasks))
	for _, t := range tasks {
		usable[t.Key] = make(chan struct{})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range tasks {
		group.Go(func() error {
			for _, key := range t.After {
				select {
				case <-usable[key]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			return r.carryOut(ctx, t, usable[t.Key])
		})
	}
	return group.Wait()
}

// carryOut takes one task to its end, and closes usable once others may build on it.
func (r *Run) carryOut(ctx context.Context, t Task, usable chan<- struct{}) error {
	begin := r.Make
	if t.Work != nil {
		begin = r.work
	}
	if err := begin(ctx, t); err != nil {
		return err
	}
	if t.UsableEarly {
		close(usable)
		return r.settle(ctx, t)
	}
	err := r.settle(ctx, t)
	if err == nil {
		close(usable)
	}
	return err
}

// settle waits until a step's one resource is ready.
func (r *Run) settle(ctx context.Context, t Task) error {
	step := *r.View().Step(t.Key)
	if step.State == record.StepDone {
		return nil
	}
	var found []cloud.Resource
	err := wait.Poll(ctx, step.Label, max(t.Kind.Facts().ReadyWithin, wait.BootLimit), func() (_ bool, err error) {
		found, err = r.Cloud.Find(ctx, cloud.Query{Kind: t.Kind, IDs: step.IDs})
		switch {
		case err != nil:
			return false, err
		case len(found) == 0 && r.Overdue(step):
			return false, fmt.Errorf("%s has vanished", step.IDs[0])
		case len(found) > 0 && found[0].State.Ending():
			r.Note(func(rec *record.Record) { rec.Abandon(rec.Step(t.Key)) })
			return false, EndedEarly(found[0])
		case len(found) > 0 && found[0].Failure != nil: // it stays until it is deleted
			return false, found[0].Failure
		}
		return len(found) > 0 && found[0].State == cloud.Ready, nil
	})
	if err != nil {
		return r.Fail(t.Key, err)
	}
	return r.Commit(func(rec *record.Record) {
		rec.Step(t.Key).Finish()
		if t.Settled != nil {
			t.Settled(rec, found[0])
		}
	})
}

// Overdue reports whether reads have had ample time to show what a step made.
func (r *Run) Overdue(step record.Step) bool {
	return time.Since(step.Made) > wait.FreshFor && time.Since(r.Began) > wait.Settling
}

// EndedEarly is the failure of a resource that never became ready.
func EndedEarly(res cloud.Resource) error {
	if res.Failure != nil {
		return fmt.Errorf("%s ended before it was ready: %w", res.ID, res.Failure)
	}
	return fmt.Errorf("%s ended before it was ready", res.ID)
}

// Fail marks a step as failed, unless it was only stopped or must move on to another zone.
func (r *Run) Fail(key string, err error) error {
	if errors.Is(err, context.Canceled) || cloud.KindOf(err) == cloud.NoCapacity {
		return err
	}
	r.Note(func(rec *record.Record) {
		step := rec.Step(key)
		step.State, step.Finished, step.Error = record.StepFailed, time.Now(), outcome.Headline(err)
	})
	return fmt.Errorf("%s: %w", r.View().Step(key).Label, err)
}

package engine

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// CreateOptions changes how Create and Resume meet trouble.
type CreateOptions struct {
	KeepOnFailure   bool
	WaitForCapacity time.Duration
}

var errInterrupted = errors.New("interrupted")

// CheckName refuses a name that a live environment has.
func (e *Engine) CheckName(name string) error {
	existing, err := e.Store.Get(name)
	if existing != nil && existing.Phase != record.Deleted {
		return nameTaken(name)
	}
	return err
}

func nameTaken(name string) error {
	return errorf(Usage, "the name %s is taken; choose another, or see it with: zonedeck describe %[1]s", name)
}

// claimNew locks a name that no live environment has.
func (e *Engine) claimNew(name string) (unlock func(), err error) {
	if unlock, err = e.Store.Lock(name); errors.Is(err, record.ErrLocked) {
		return nil, nameTaken(name)
	} else if err != nil {
		return nil, err
	}
	if err := e.CheckName(name); err != nil {
		unlock()
		return nil, err
	}
	return unlock, nil
}

// Create builds a plan and returns once the machines run. A failure, or the end
// of ctx, rolls it back; the rollback does not heed ctx, and Create waits for it.
func (e *Engine) Create(ctx context.Context, plan *Plan, options CreateOptions, observe Observer) (Snapshot, error) {
	unlock, err := e.claimNew(plan.Spec.Name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()

	id := make([]byte, 6)
	if _, err := io.ReadFull(e.Random, id); err != nil {
		return Snapshot{}, err
	}
	now := time.Now()
	rec := &record.Record{
		Version: record.Version, ID: hex.EncodeToString(id), Name: plan.Spec.Name,
		Account: plan.Identity.Account, Owner: plan.Identity.ARN, Region: plan.Target.Region, Profile: plan.Target.Profile,
		Goal: record.Up, Phase: record.Creating, Created: now, Spent: record.Spent{Until: now},
		Plan: plan.Plan, Zones: plan.Choice.Zones, CallerCIDR: plan.callerCIDR,
	}
	if plan.Spec.TTL > 0 {
		rec.Expires = deadlineAfter(plan.Spec.TTL, now)
	}
	r := e.newRun(plan.cloud, rec, observe)
	if err := r.commit(addLaunches); err != nil {
		return Snapshot{}, fmt.Errorf("%w; nothing was created", err)
	}
	err = r.bringUp(ctx, options)
	return r.result(), err
}

func (r *run) bringUp(ctx context.Context, options CreateOptions) error {
	err := r.converge(ctx, options.WaitForCapacity)
	if err == nil {
		err = r.finish(ctx)
	}
	if err == nil || outcome.Of(err) == Remains {
		return err
	}
	interrupted := ctx.Err() != nil
	if interrupted {
		err = outcome.Wrap(Interrupted, errInterrupted)
	}
	rec := r.view()
	resume := ResumeOrDelete(rec.Name)
	switch {
	case rec.EverReady():
		return r.giveUpRepair(err, resume)
	case lockedOut(err):
		return r.leave(record.Creating, err, resume)
	case options.KeepOnFailure && !interrupted:
		if released := r.releaseStrays(ctx); released != nil {
			err = errors.Join(err, released)
		}
		return r.leave(record.Failed, err, resume)
	}
	return r.rollBack(context.WithoutCancel(ctx), err)
}

// ResumeOrDelete is the advice for a create that was cut short.
func ResumeOrDelete(name string) string {
	return fmt.Sprintf("Finish it with: zonedeck resume %s\nOr remove it with: zonedeck delete %[1]s", name)
}

// finish clears away what a failover left, and marks the environment ready.
func (r *run) finish(ctx context.Context) error {
	if err := r.catchUpDeadline(ctx); err != nil {
		return err
	}
	untidy := r.tidy(ctx)
	if ctx.Err() != nil || lockedOut(untidy) {
		return errors.Join(untidy, ctx.Err())
	}
	// Capacity is too hard to come by to give it up over a leftover, so the machines stay either way.
	err := r.commit(func(rec *record.Record) {
		if rec.Phase, rec.Error = record.Ready, ""; !rec.EverReady() {
			rec.Readied = time.Now()
		}
		if untidy != nil && keepStuckSubnets(rec) {
			untidy = nil
		}
	})
	if untidy != nil {
		name := r.view().Name
		return r.leave(record.Ready, fmt.Errorf("%s is ready, but what its failover abandoned could not be removed: %w", name, untidy),
			"All of it goes with: zonedeck delete "+name)
	}
	return err
}

func (r *run) giveUpRepair(cause error, resume string) error {
	clean := false
	r.note(func(rec *record.Record) {
		if clean = dropIdleRepairs(rec); clean {
			rec.Phase = record.Ready
		}
	})
	if !clean {
		return r.leave(record.Creating, cause, resume)
	}
	return fmt.Errorf("%w\nThe healthy machines were left alone. Try again with: zonedeck resume %s", withAdvice(cause, r.cloud.Profile()), r.view().Name)
}

func (r *run) rollBack(ctx context.Context, cause error) error {
	r.note(func(rec *record.Record) { rec.Error = firstLine(cause) })
	if err := r.takeDown(ctx, nil); err != nil {
		return errorf(Remains, "%w\nThe rollback did not finish: %w", cause, err)
	}
	return fmt.Errorf("%w\nEverything was rolled back; nothing is left in AWS", withAdvice(cause, r.cloud.Profile()))
}

package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/engine/tour"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Resume finishes what was interrupted, a create or a delete, or replaces the machines that have been lost.
func (e *Engine) Resume(
	ctx context.Context, profile, name string, options CreateOptions, observe Observer,
) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	if rec.Goal == record.Down {
		return e.delete(ctx, profile, rec.Snapshot(false), observe)
	}
	r, err := e.observedRun(ctx, profile, rec, observe)
	if err != nil {
		return rec.Snapshot(false), err
	}
	err = resume(ctx, r, options)
	return r.Result(), err
}

func resume(ctx context.Context, r *journal.Run, options CreateOptions) error {
	if err := retire(ctx, r); err != nil {
		return err
	}
	if err := checkResumable(r.View()); err != nil {
		return err
	}
	leftover, err := protectOldMachines(ctx, r)
	if err != nil {
		if ctx.Err() != nil {
			err = outcome.ErrInterrupted
		}
		rec := r.View()
		return leave(r, rec.Phase, err, record.ResumeOrDelete(rec.Name))
	}
	if rec := r.View(); rec.Phase == record.Ready && Desired(rec).Done(rec) {
		return reportLeftover(r, cmp.Or(leftover, tour.EmptyAll(ctx, r)))
	}
	err = r.Commit(func(rec *record.Record) { rec.Phase, rec.Error, rec.Refusals = record.Creating, "", nil })
	if err != nil {
		return err
	}
	return bringUp(ctx, r, options, leftover)
}

// protectOldMachines is for a create that never finished, but has had all its machines
// for a while. Someone may have logged in or adopted it, so it deserves the same care.
func protectOldMachines(ctx context.Context, r *journal.Run) (leftover, err error) {
	if err := pools.FindOldLaunch(ctx, r); err != nil || !pools.HasBeenUsable(r.View()) {
		return nil, err
	}
	r.Note(pools.CloseLaunches)
	leftover, err = settleIn(ctx, r)
	if err != nil {
		return nil, err
	}
	return leftover, r.Commit(func(rec *record.Record) {
		if len(Desired(rec).Stage(record.SoftwareStage)) == 0 { // it stood whole, whatever machines it has lost since
			rec.MarkReady()
		}
		rec.Protect()
	})
}

func checkResumable(rec *record.Record) error {
	switch {
	case rec.PastDeadline(time.Now()):
		return deadline.CheckAhead(rec)
	case len(rec.Missing) > 0:
		err := fmt.Errorf("%s cannot be repaired, since AWS no longer has %s", rec.Name, text.And(rec.Missing))
		return outcome.With(err, "remove the rest with: %s", outcome.Delete(rec.Name))
	case rec.Adopted && (len(rec.Nodes) == 0 || len(rec.LiveNodes()) < len(rec.Nodes)):
		return fmt.Errorf("%s was adopted, and replacing a machine needs the file that it was made from; "+
			"resume it where it was created, or delete it and create it again", rec.Name)
	}
	return nil
}

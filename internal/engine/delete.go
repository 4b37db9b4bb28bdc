package engine

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Delete removes all that an environment has in AWS, and succeeds only once a
// sweep finds nothing. It can be repeated. The snapshot's Removals are the receipt.
func (e *Engine) Delete(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	return e.delete(ctx, profile, rec, false, observe)
}

func (e *Engine) delete(ctx context.Context, profile string, rec *record.Record, unrecorded bool, observe Observer) (Snapshot, error) {
	if rec.Phase == record.Deleted {
		return snapshot(rec, false), nil
	}
	var first *inventory
	c, _, err := e.connectTo(ctx, rec, profile, func(c Cloud) { first = takeInventory(ctx, c, cloud.Query{Environment: rec.ID}, madeKinds) })
	if err != nil {
		return snapshot(rec, false), errorf(Remains, "%w\nStill in %s, and perhaps billing:\n%s\nThen run: %s",
			err, rec.Region, remaining(rec), deleteCommand(rec, unrecorded))
	}
	r := e.newRun(c, rec, observe)
	r.unrecorded = unrecorded
	r.note(func(rec *record.Record) { rec.Error = "" })
	err = r.takeDown(ctx, first)
	return r.result(), err
}

// FinishCommand ends the operation that the snapshot is of, should that be cut short.
func (s Snapshot) FinishCommand() string {
	if s.EverReady() && s.Goal == record.Up {
		return "zonedeck resume " + s.Name
	}
	return deleteCommand(&s.Record, s.unrecorded)
}

func deleteCommand(rec *record.Record, unrecorded bool) string {
	if unrecorded { // here its name may be that of another environment
		return fmt.Sprintf("zonedeck adopt %s --region %s --as %[1]s && zonedeck delete %[1]s", rec.ID, rec.Region)
	}
	return "zonedeck delete " + rec.Name
}

// takeDown turns the goal around and removes everything. It is both delete and rollback.
func (r *run) takeDown(ctx context.Context, first *inventory) error {
	r.note(func(rec *record.Record) { rec.Goal, rec.Phase, rec.RetryAt = record.Down, record.Deleting, time.Time{} })
	if err := r.tearDown(ctx, everything, first); err != nil {
		phase := record.Failed
		if ctx.Err() != nil {
			phase, err = record.Deleting, errInterrupted
		}
		return r.leave(phase, err, "Finish it with: "+deleteCommand(r.view(), r.unrecorded))
	}
	// The key goes first: once the record says deleted, nothing would come back for it.
	keyErr := os.RemoveAll(r.engine.keyDir(r.view().ID))
	err := r.commit(func(rec *record.Record) {
		rec.Phase, rec.Ended, rec.Strays, rec.Missing = record.Deleted, time.Now(), nil, nil
		for i := range rec.Nodes {
			rec.Nodes[i].State, rec.Nodes[i].PublicIP = cloud.Terminated, ""
		}
	})
	if err := cmp.Or(err, keyErr); err != nil {
		return fmt.Errorf("nothing is left in AWS, but cleaning up on this computer failed: %w", err)
	}
	return nil
}

// Forget drops a record and touches nothing in AWS. The private key stays, for a later adopt.
func (e *Engine) Forget(name string) error {
	_, unlock, err := e.claim(name)
	if err != nil {
		return err
	}
	defer unlock()
	return e.Store.Delete(name)
}

// SweepNotice says what the last sweep of a deleted environment proved.
func (s Snapshot) SweepNotice() string {
	notice := fmt.Sprintf("A last sweep of %s found nothing left", s.Region)
	if len(s.Unswept) == 0 {
		return notice + "."
	}
	labels := make([]string, len(s.Unswept))
	for i, kind := range s.Unswept {
		labels[i] = kind.Label()
	}
	return fmt.Sprintf("%s, but was not allowed to look for any %s.", notice, text.Or(labels))
}

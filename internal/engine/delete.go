package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/teardown"
	"github.com/zonedeck/zonedeck/internal/engine/tour"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Delete removes all that an environment has in AWS, and succeeds only once a
// sweep finds nothing. It can be repeated. The snapshot's Removals are the receipt.
func (e *Engine) Delete(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	return e.delete(ctx, profile, rec.Snapshot(false), observe)
}

func (e *Engine) delete(ctx context.Context, profile string, s Snapshot, observe Observer) (Snapshot, error) {
	if s.Phase == record.Deleted {
		return s, nil
	}
	var first *inventory.Inventory
	session, err := account.Reach(ctx, e.Connector, &s.Record, profile, func(c cloud.Cloud) {
		first = inventory.Sweep(ctx, c, &s.Record)
	})
	if err != nil {
		return s, s.Removal("Then run: ").On(remains(&s.Record, err))
	}
	tools := e.tools(session.Cloud, observe)
	if s.Unrecorded {
		tools.Store = nil
	}
	r := journal.New(tools, &s.Record)
	r.Note(func(rec *record.Record) { rec.Error = "" })
	err = takeDown(ctx, r, first)
	return r.Result(), err
}

// takeDown turns the goal around and removes everything. It is both delete and rollback.
func takeDown(ctx context.Context, r *journal.Run, first *inventory.Inventory) error {
	r.Note(func(rec *record.Record) { rec.Goal, rec.Phase, rec.RetryAt = record.Down, record.Deleting, time.Time{} })
	elsewhere := tour.StartEmptying(ctx, r)
	if err := errors.Join(teardown.Everything(ctx, r, first), elsewhere()); err != nil {
		if ctx.Err() != nil {
			return leave(r, record.Deleting, outcome.ErrInterrupted, r.Result().Finish())
		}
		return leave(r, record.Failed, err, r.Result().Finish())
	}
	// The key goes first: once the record says deleted, nothing would come back for it.
	keyErr := r.Keys.Remove(r.View().ID)
	err := r.Commit(func(rec *record.Record) {
		rec.Phase, rec.Ended, rec.Strays, rec.Missing = record.Deleted, time.Now(), nil, nil
		rec.Regions = nil
		for i := range rec.Nodes {
			rec.Nodes[i].State, rec.Nodes[i].PublicIP = cloud.Terminated, ""
		}
	})
	if err := cmp.Or(err, keyErr); err != nil {
		return fmt.Errorf("nothing is left in AWS, but cleaning up on this computer failed: %w", err)
	}
	return nil
}

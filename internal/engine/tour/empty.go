package tour

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/teardown"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// EmptyAll removes what the environment still has in the regions that it has left.
func EmptyAll(ctx context.Context, r *journal.Run) error {
	regions := r.View().Unemptied()
	errs := make([]error, len(regions))
	wait.Each(regions, func(i int, left record.Departure) { errs[i] = empty(ctx, r, r.Cloud.Profile(), left) })
	return errors.Join(errs...)
}

// StartEmptying is EmptyAll in the background. The caller must wait for its result.
func StartEmptying(ctx context.Context, r *journal.Run) (result func() error) {
	emptying := wait.Start(ctx, func(ctx context.Context) (struct{}, error) { return struct{}{}, EmptyAll(ctx, r) })
	return func() error {
		_, err := emptying.Get()
		return err
	}
}

// empty is a delete of one region's part, whose progress goes onto the environment's own record.
func empty(ctx context.Context, r *journal.Run, profile string, left record.Departure) error {
	behind := r.View().Behind(left)
	var first *inventory.Inventory
	session, err := account.Reach(ctx, r.Connector, behind, profile, func(c cloud.Cloud) {
		first = inventory.Sweep(ctx, c, behind)
	})
	if err == nil {
		follow := func(s record.Snapshot) {
			left.Steps, left.Nodes, left.Removals = s.Steps, s.Nodes, s.Removals
			r.Note(func(rec *record.Record) { rec.SetDeparture(left) })
		}
		err = teardown.Everything(ctx, journal.New(journal.Tools{Cloud: session.Cloud, Observe: follow}, behind), first)
	}
	if err != nil {
		return fmt.Errorf("in %s, which it has left: %w", left.Region, err)
	}
	emptied := record.Departure{Region: left.Region, To: left.To, At: left.At, Emptied: time.Now()}
	r.Note(func(rec *record.Record) { rec.SetDeparture(emptied) })
	return nil
}

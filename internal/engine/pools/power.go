package pools

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Stop stops every machine and waits until they have.
func Stop(ctx context.Context, r *journal.Run) error {
	if rec := r.View(); slices.ContainsFunc(rec.LiveNodes(), func(n record.Node) bool { return n.Spot }) {
		err := outcome.Usagef("%s has spot machines, which cannot be stopped; nothing was changed", rec.Name)
		return outcome.With(err, "End them with: %s", outcome.Delete(rec.Name))
	}
	return power(ctx, r, cloud.Ready, cloud.Stopped, r.Cloud.Stop)
}

// Start starts the stopped machines and waits until they run.
func Start(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	if err := deadline.CheckAhead(rec); err != nil {
		return err
	}
	err := power(ctx, r, cloud.Stopped, cloud.Ready, r.Cloud.Start)
	if cloud.KindOf(err) == cloud.NoCapacity {
		return outcome.With(outcome.Wrap(outcome.NoCapacity, err),
			"A stopped machine cannot change zone. Its disk is kept; try again later with: %s", outcome.Start(rec.Name))
	}
	return err
}

// power takes the machines from one steady state to the other, once any that are between the two have arrived.
func power(
	ctx context.Context, r *journal.Run, from, to cloud.State, send func(context.Context, []string) error,
) error {
	rec := r.View()
	if rec.Phase != record.Ready {
		return rec.UnfinishedError()
	}
	if len(rec.LiveNodes()) == 0 {
		err := fmt.Errorf("%s has no machines left", rec.Name)
		return outcome.With(err, "replace them with: %s", outcome.Resume(rec.Name))
	}
	in := func(states ...cloud.State) (ids []string) {
		for _, node := range r.View().Nodes {
			if slices.Contains(states, node.State) {
				ids = append(ids, node.ID)
			}
		}
		return ids
	}
	var sent time.Time
	return wait.Poll(ctx, fmt.Sprintf("the machines to be %s", to), wait.ShutdownLimit, func() (bool, error) {
		if ids := in(from); sent.IsZero() && len(ids) > 0 && len(in(cloud.Pending, cloud.Stopping)) == 0 {
			if err := send(ctx, ids); err != nil {
				return false, err
			}
			sent = time.Now()
		}
		found, err := r.Cloud.Find(ctx, cloud.Query{Kind: cloud.Instance, IDs: rec.IDs(cloud.Instance)})
		if err != nil {
			return false, err
		}
		r.Note(func(rec *record.Record) { rec.UpdateNodes(found) })
		if back := in(from); len(back) > 0 && !sent.IsZero() && time.Since(sent) > 3*wait.Settling {
			if failure := cloud.ByID(found)[back[0]].Failure; failure != nil {
				return false, fmt.Errorf("%s is still %s: %w", back[0], from, failure)
			}
			return false, fmt.Errorf("%s is still %s; try again", back[0], from)
		}
		return len(in(from, cloud.Pending, cloud.Stopping)) == 0, nil
	})
}

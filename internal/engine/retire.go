package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/fabric"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/teardown"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/text"
)

// retire removes the machines that are leaving, if any: from AWS, from the cluster, and then from the record.
func retire(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	leaving := rec.Leaving()
	if len(leaving) == 0 {
		return nil
	}
	if err := teardown.Terminate(ctx, r, leaving); err != nil {
		return giveUpRetiring(ctx, r, err)
	}
	listed := leaveCluster(ctx, r, leaving)
	var addresses []string
	for _, node := range leaving {
		addresses = append(addresses, fabric.AddressKey(node.Name))
	}
	if err := cmp.Or(teardown.ReleaseSteps(ctx, r, addresses), ctx.Err()); err != nil {
		return pauseRetiring(ctx, r, err)
	}
	err := r.Commit(func(rec *record.Record) {
		rec.Steps = slices.DeleteFunc(rec.Steps, func(s record.Step) bool { return slices.Contains(addresses, s.Key) })
		rec.DropNodes(nodeIDs(leaving))
		rec.Phase, rec.Error = record.Ready, ""
	})
	return cmp.Or(err, listed)
}

func pauseRetiring(ctx context.Context, r *journal.Run, cause error) error {
	if ctx.Err() != nil {
		cause = outcome.ErrInterrupted
	}
	return leave(r, record.Creating, cause, r.Result().Finish())
}

// giveUpRetiring calls the scale off if AWS has refused it, since the environment must stay usable.
func giveUpRetiring(ctx context.Context, r *journal.Run, cause error) error {
	if kind := cloud.KindOf(cause); ctx.Err() != nil || kind != cloud.Denied && kind != cloud.Other {
		return pauseRetiring(ctx, r, cause)
	}
	rec := r.View()
	pool := rec.Leaving()[0].Pool
	count := len(rec.NodesOf(pool))
	announceSize(ctx, r, pool, count)
	r.Note(func(rec *record.Record) {
		for i := range rec.Nodes {
			rec.Nodes[i].Leaving = false
		}
		rec.Want(pool, count)
		rec.Phase, rec.Error = record.Ready, ""
	})
	return fmt.Errorf("%s stays at %s: %w", pool, text.Count(count, "machine"), cause)
}

func leaveCluster(ctx context.Context, r *journal.Run, nodes []record.Node) error {
	leader := r.View().ControlPlane()
	if leader == nil {
		return nil
	}
	var names []string
	for _, node := range nodes {
		names = append(names, node.Name)
	}
	machine, err := r.Dial(*leader)
	if err == nil {
		err = install.Forget(ctx, machine, names...)
	}
	if err != nil {
		return fmt.Errorf("the machines are gone, but the cluster may still list %s, "+
			"which kubectl delete node removes: %w", text.And(names), err)
	}
	return nil
}

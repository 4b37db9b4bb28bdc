package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/engine/preflight"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Resize is a change to the size of one pool.
type Resize = pools.Resize

// PlanScale works out what a scale would do, from the snapshot alone. An empty pool means the only one.
func PlanScale(s Snapshot, pool string, count int) (Resize, error) {
	return pools.PlanResize(&s.Record, pool, count)
}

// Scale makes a change that PlanScale gave, unless other machines than those it names would now have to go.
func (e *Engine) Scale(
	ctx context.Context, profile, name string, agreed Resize, options CreateOptions, observe Observer,
) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, func(ctx context.Context, r *journal.Run) error {
		change, err := pools.PlanResize(r.View(), agreed.Pool, agreed.To)
		sameNode := func(now, then record.Node) bool { // nobody was asked about one that seemed to be lost
			return now.ID == then.ID && (now.State.Ending() || !then.State.Ending())
		}
		switch {
		case err != nil || change.From == change.To:
			return err
		case !slices.EqualFunc(change.Leaving, agreed.Leaving, sameNode):
			return fmt.Errorf("the machines of %s have changed meanwhile, so none was removed; scale it again",
				change.Pool)
		}
		if err := checkWayIn(r, change); err != nil {
			return err
		}
		if err := preflight.CheckAddresses(ctx, r.Cloud, r.View(), change.Pool, change.To-change.From); err != nil {
			return err
		}
		return scale(ctx, r, change, options)
	})
}

// checkWayIn refuses to remove the last machine through which the others can be reached.
func checkWayIn(r *journal.Run, change Resize) error {
	before, after := r.View(), r.View()
	after.DropNodes(nodeIDs(change.Leaving))
	for _, node := range after.LiveNodes() {
		_, wasCutOff := remote.RouteTo(r.Keys, before, node)
		if _, cutOff := remote.RouteTo(r.Keys, after, node); cutOff != nil && wasCutOff == nil {
			return outcome.Usagef("%s is the only way to %s, so it must keep one machine", change.Pool, node.Name)
		}
	}
	return nil
}

func scale(ctx context.Context, r *journal.Run, change Resize, options CreateOptions) error {
	announceSize(ctx, r, change.Pool, change.To)
	err := r.Commit(func(rec *record.Record) {
		change.Want(rec)
		rec.Phase, rec.Error, rec.Refusals = record.Creating, "", nil
		if change.To > change.From {
			Desired(rec).Stage(record.MachineStage).Declare(rec)
		}
	})
	switch {
	case err != nil:
		return err
	case change.To > change.From:
		return bringUp(ctx, r, options, nil)
	}
	return retire(ctx, r)
}

// announceSize lets other computers tell a machine that was removed from one that was lost.
// Without it they only show the environment as degraded, so a failure stops nothing.
func announceSize(ctx context.Context, r *journal.Run, pool string, count int) {
	rec := r.View()
	var anchors []cloud.Resource
	for _, id := range rec.IDs(rec.Anchor()) {
		anchors = append(anchors, cloud.Resource{Kind: rec.Anchor(), ID: id})
	}
	if len(anchors) == 0 {
		return
	}
	_ = wait.Persist(ctx, "size", time.Time{}, func() error {
		return r.Steward.Tag(ctx, rec.Title().ClaimAll(anchors), cloud.Tags{cloud.TagSize + pool: strconv.Itoa(count)})
	})
}

func nodeIDs(nodes []record.Node) (ids []string) {
	for _, node := range nodes {
		ids = append(ids, node.ID)
	}
	return ids
}

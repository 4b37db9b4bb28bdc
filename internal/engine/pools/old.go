package pools

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// timeToLogIn is how long after its launch a machine may come to hold someone's work, whatever its record says.
const timeToLogIn = 5 * time.Minute

// FindOldLaunch records the machines of a launch whose reply was lost long ago. Some may have
// come and gone since, so a repeat of the request would not account for those that are left.
func FindOldLaunch(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	i := slices.IndexFunc(rec.Steps, func(step record.Step) bool {
		return step.IsLaunch() && !step.Doubt.IsZero() && time.Since(step.Doubt) > timeToLogIn
	})
	if i < 0 || !rec.IsProtected() && slices.ContainsFunc(rec.Steps, record.Step.Unsent) {
		return nil
	}
	var found []cloud.Resource
	err := wait.Persist(ctx, "old launch", time.Time{}, func() (err error) {
		found, err = r.MadeBy(ctx, rec.Steps[i])
		return err
	})
	found = slices.DeleteFunc(found, func(res cloud.Resource) bool {
		return res.State.Ending() || res.State == cloud.Pending
	})
	if err != nil || len(found) == 0 || len(found) > rec.Steps[i].Launch.Count {
		return err
	}
	return r.Commit(func(rec *record.Record) {
		step := &rec.Steps[i]
		step.Accept(cloud.IDs(found), step.Doubt)
		// Those that AWS no longer lists stand as lost nodes, so that it shows as degraded until they are replaced.
		for n := len(found); n < step.Launch.Count && !rec.IsProtected(); n++ {
			found = append(found, cloud.Resource{
				ID:      fmt.Sprintf("unknown-%d", n),
				State:   cloud.Terminated,
				Machine: cloud.Machine{Type: step.Launch.Slot.Type},
			})
		}
		step.Launch.Shrink(len(step.IDs))
		addNodes(rec, *step, found)
		rec.UpdateNodes(found)
	})
}

// HasBeenUsable reports whether a create that never finished has had all its machines for a while.
func HasBeenUsable(rec *record.Record) bool {
	young := func(step record.Step) bool {
		return step.IsLaunch() && (len(step.IDs) == 0 || time.Since(step.Made) < timeToLogIn)
	}
	running := func(node record.Node) bool { return node.State != cloud.Pending }
	return !rec.IsProtected() && !slices.ContainsFunc(rec.Steps, young) && slices.ContainsFunc(rec.LiveNodes(), running)
}

// CloseLaunches takes every launch as it stands.
func CloseLaunches(rec *record.Record) {
	for i := range rec.Steps {
		if unfinished(rec.Steps[i]) {
			rec.Steps[i].Finish()
		}
	}
}

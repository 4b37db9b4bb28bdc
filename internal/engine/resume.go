package engine

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// timeToLogIn is how long after its launch a machine may come to hold someone's work, whatever its record says.
const timeToLogIn = 5 * time.Minute

// Resume finishes what was interrupted, a create or a delete, or replaces the machines that a ready environment has lost.
func (e *Engine) Resume(ctx context.Context, profile, name string, options CreateOptions, observe Observer) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	if rec.Goal == record.Down {
		return e.delete(ctx, profile, rec, false, observe)
	}
	r, err := e.observedRun(ctx, profile, rec, observe)
	if err == nil {
		err = checkResumable(r.view())
	}
	if err == nil {
		err = r.honourOldMachines(ctx)
	}
	if err != nil || rec.Phase == record.Ready && len(rec.LiveNodes()) == len(rec.Nodes) {
		return snapshot(rec, false), err
	}
	if err := r.commit(func(rec *record.Record) { rec.Phase, rec.Error, rec.Refusals = record.Creating, "", nil }); err != nil {
		return r.result(), err
	}
	err = r.bringUp(ctx, options)
	return r.result(), err
}

// honourOldMachines marks as ready a create that never got to say so, but has had all its machines
// for a while. Someone may have logged in or adopted it, so it deserves the same care.
func (r *run) honourOldMachines(ctx context.Context) error {
	err := r.findOldLaunch(ctx)
	if err == nil && hasBeenUsable(r.view()) {
		r.note(closeLaunches)
		err = r.finish(ctx)
	}
	if ctx.Err() != nil && outcome.Of(err) == Failed {
		err = errInterrupted
	}
	if err == nil || outcome.Of(err) == Remains {
		return err
	}
	return r.leave(r.view().Phase, err, ResumeOrDelete(r.view().Name))
}

// findOldLaunch records the machines of a launch whose reply was lost long ago. Some may have
// come and gone since, so a repeat of the request would not account for those that are left.
func (r *run) findOldLaunch(ctx context.Context) error {
	rec := r.view()
	i := slices.IndexFunc(rec.Steps, func(step record.Step) bool {
		return isLaunch(step) && !step.Doubt.IsZero() && time.Since(step.Doubt) > timeToLogIn
	})
	if i < 0 || !rec.EverReady() && slices.ContainsFunc(rec.Steps, unsent) {
		return nil
	}
	var found []cloud.Resource
	err := persist(ctx, "old launch", time.Time{}, func() (err error) {
		found, err = r.madeBy(ctx, rec.Steps[i])
		return err
	})
	found = slices.DeleteFunc(found, func(res cloud.Resource) bool { return res.State.Ending() || res.State == cloud.Pending })
	if err != nil || len(found) == 0 || len(found) > rec.Steps[i].Launch.Count {
		return err
	}
	return r.commit(func(rec *record.Record) {
		step := &rec.Steps[i]
		step.State, step.Made, step.Doubt, step.IDs = record.StepMade, step.Doubt, time.Time{}, resourceIDs(found)
		if rec.EverReady() { // the lost nodes that these do not replace get another repair
			step.Launch.Replaces = step.Launch.Replaces[:len(found)]
		} else { // those that AWS no longer lists stand as lost nodes, so that they get one too
			for n := len(found); n < step.Launch.Count; n++ {
				found = append(found, cloud.Resource{
					ID: fmt.Sprintf("unknown-%d", n), State: cloud.Terminated, Machine: cloud.Machine{Type: step.Launch.Slot.Type},
				})
			}
		}
		step.Launch.Count = len(step.IDs)
		addNodes(rec, *step, found)
		updateNodes(rec, found)
	})
}

func hasBeenUsable(rec *record.Record) bool {
	young := func(step record.Step) bool {
		return isLaunch(step) && (len(step.IDs) == 0 || time.Since(step.Made) < timeToLogIn)
	}
	running := func(node record.Node) bool { return node.State != cloud.Pending }
	return !rec.EverReady() && !slices.ContainsFunc(rec.Steps, young) && slices.ContainsFunc(rec.LiveNodes(), running)
}

func closeLaunches(rec *record.Record) {
	for i := range rec.Steps {
		if step := &rec.Steps[i]; isLaunch(*step) && step.State != record.StepDone {
			step.State, step.Finished = record.StepDone, time.Now()
		}
	}
}

func checkResumable(rec *record.Record) error {
	switch {
	case rec.PastDeadline(time.Now()):
		return expiredError(rec)
	case len(rec.Missing) > 0:
		return fmt.Errorf("%s cannot be repaired, since AWS no longer has %s; remove the rest with: zonedeck delete %[1]s", rec.Name, text.And(rec.Missing))
	case rec.Adopted && (len(rec.Nodes) == 0 || len(rec.LiveNodes()) < len(rec.Nodes)):
		return fmt.Errorf("%s was adopted, and replacing a machine needs the file that it was made from; resume it where it was created, or delete it and create it again", rec.Name)
	}
	return nil
}

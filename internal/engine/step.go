package engine

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
)

const (
	// writeLimit bounds one write, which is never cancelled: an answer is worth more than a quick exit.
	writeLimit = time.Minute
	// mostDoubts is how often one step may go unanswered before the run gives up.
	mostDoubts = 5
)

// task is how to carry out one step.
type task struct {
	key, label string
	kind       cloud.Kind // empty for a write that makes nothing, which is safe to repeat
	after      []string   // the keys of the steps that it needs
	// tokened is set if AWS takes a client token, so that a repeat returns what the first try made.
	tokened bool
	// usableEarly lets the steps that need it start as soon as it has an ID.
	usableEarly bool
	write       func(context.Context, record.Step) ([]cloud.Resource, error)
}

// stepTag tells a step's resources from those of its earlier tries.
func stepTag(step record.Step) string { return fmt.Sprintf("%s/%d", step.Key, step.Attempt) }

// clientToken is the same for every repeat of one try, and for nothing else.
func clientToken(id string, step record.Step) string {
	return fmt.Sprintf("zonedeck-%.20x", sha256.Sum256([]byte(id+" "+stepTag(step)+" "+step.Launch.Slot.Zone)))
}

// build runs every task as soon as those that it needs have run. The first failure stops the rest from starting.
func (r *run) build(ctx context.Context, tasks []task) error {
	if err := r.declare(tasks); err != nil {
		return err
	}
	usable := make(map[string]chan struct{}, len(tasks))
	for _, t := range tasks {
		usable[t.key] = make(chan struct{})
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, t := range tasks {
		group.Go(func() error {
			for _, key := range t.after {
				select {
				case <-usable[key]:
				case <-ctx.Done():
					return ctx.Err()
				}
			}
			if err := r.make(ctx, t); err != nil {
				return err
			}
			if t.usableEarly {
				close(usable[t.key])
				return r.settle(ctx, t)
			}
			err := r.settle(ctx, t)
			if err == nil {
				close(usable[t.key])
			}
			return err
		})
	}
	return group.Wait()
}

// declare adds the steps that the record lacks, ahead of the launches.
func (r *run) declare(tasks []task) error {
	if rec := r.view(); !slices.ContainsFunc(tasks, func(t task) bool { return rec.Step(t.key) == nil }) {
		return nil
	}
	return r.commit(func(rec *record.Record) {
		for _, t := range tasks {
			if rec.Step(t.key) != nil {
				continue
			}
			at := slices.IndexFunc(rec.Steps, isLaunch)
			if at < 0 {
				at = len(rec.Steps)
			}
			rec.Attempts++
			rec.Steps = slices.Insert(rec.Steps, at, record.Step{Key: t.key, Label: t.label, Kind: t.kind, State: record.StepWaiting, Attempt: rec.Attempts})
		}
	})
}

// make brings a step to the point where AWS has accepted it and its IDs are committed.
func (r *run) make(ctx context.Context, t task) error {
	if step := r.view().Step(t.key); len(step.IDs) > 0 || step.State == record.StepDone {
		return nil
	}
	made, err := r.writeOnce(ctx, t)
	if err != nil {
		return r.failStep(t.key, err)
	}
	return r.commit(func(rec *record.Record) {
		step, now := rec.Step(t.key), time.Now()
		step.State, step.Doubt, step.Made, step.IDs = record.StepMade, time.Time{}, now, resourceIDs(made)
		if t.kind == cloud.Instance {
			addNodes(rec, *step, made)
		} else if len(made) == 0 || made[0].State == cloud.Ready {
			step.State, step.Finished = record.StepDone, now
		}
	})
}

// writeOnce makes the step's write take effect exactly once, however often it has to be sent.
func (r *run) writeOnce(ctx context.Context, t task) ([]cloud.Resource, error) {
	pace, doubts := pollPace(t.key), 0
	var p patience
	for {
		if found, err := r.resolveDoubt(ctx, t); found != nil || err != nil {
			return found, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		made, err := r.send(ctx, t)
		p.fresh = newest(r.view())
		switch kind := cloud.KindOf(err); {
		case err == nil, kind == cloud.Exists && t.kind == "":
			return made, nil
		case kind == cloud.Unanswered || kind == cloud.Exists:
			if doubts++; doubts == mostDoubts {
				return nil, err
			}
		case !p.endures(err):
			return nil, err
		}
		if err := pace.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

// send commits the intent, makes the write, and records whether its outcome is in doubt.
func (r *run) send(ctx context.Context, t task) ([]cloud.Resource, error) {
	before := *r.view().Step(t.key)
	err := r.commitStep(t.key, func(s *record.Step) {
		s.State, s.Doubt, s.Error = record.StepWriting, time.Now(), ""
		if s.Started.IsZero() {
			s.Started = s.Doubt
		}
	})
	var made []cloud.Resource
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
		defer cancel()
		if made, err = t.write(ctx, before); err == nil {
			return made, nil
		}
	}
	doubt := before.Doubt // a refusal says nothing of an earlier try
	if kind := cloud.KindOf(err); kind == cloud.Unanswered || kind == cloud.Exists {
		doubt = time.Now() // our names and ranges are unique, so what exists is an earlier try's
	}
	r.note(func(rec *record.Record) { rec.Step(t.key).Doubt = doubt })
	return nil, err
}

// resolveDoubt looks, by tag, for what an unanswered write may have made. With a
// client token one look is enough, since a repeat is safe. Without one, it keeps
// looking until reads have had time to catch up.
func (r *run) resolveDoubt(ctx context.Context, t task) (found []cloud.Resource, err error) {
	step := *r.view().Step(t.key)
	if step.Doubt.IsZero() || t.kind == "" {
		return nil, nil
	}
	looks := 0
	err = poll(ctx, step.Label, bootLimit, func() (bool, error) {
		settled := time.Since(step.Doubt) > settling
		all, err := r.madeBy(ctx, step)
		if err != nil {
			return false, err
		}
		if count := max(step.Launch.Count, 1); len(all) >= count {
			found = all[:count]
			if len(all) > count {
				r.note(func(rec *record.Record) { rec.Untidy = true })
			}
		}
		looks++
		return found != nil || t.tokened || settled && looks > 1, nil
	})
	if found != nil || err != nil || t.tokened {
		return found, err
	}
	// Should it turn up after all, the sweep at the end removes it.
	return nil, r.commit(func(rec *record.Record) { rec.Step(t.key).Doubt, rec.Untidy = time.Time{}, true })
}

// madeBy looks by tag for what a step's present try has made.
func (r *run) madeBy(ctx context.Context, step record.Step) ([]cloud.Resource, error) {
	all, err := r.cloud.Find(ctx, cloud.Query{Kind: step.Kind, Environment: r.view().ID})
	return slices.DeleteFunc(all, func(res cloud.Resource) bool { return res.Tags[cloud.TagStep] != stepTag(step) }), err
}

// settle waits until a step's one resource is ready.
func (r *run) settle(ctx context.Context, t task) error {
	step := *r.view().Step(t.key)
	if step.State == record.StepDone {
		return nil
	}
	err := poll(ctx, step.Label, bootLimit, func() (bool, error) {
		found, err := r.cloud.Find(ctx, cloud.Query{Kind: t.kind, IDs: step.IDs})
		switch {
		case err != nil:
			return false, err
		case len(found) == 0 && time.Since(step.Made) > freshFor && time.Since(r.began) > settling:
			return false, fmt.Errorf("%s has vanished", step.IDs[0])
		case len(found) > 0 && found[0].State.Ending():
			r.note(func(rec *record.Record) { abandon(rec, rec.Step(t.key)) })
			return false, endedEarly(found[0])
		}
		return len(found) > 0 && found[0].State == cloud.Ready, nil
	})
	if err != nil {
		return r.failStep(t.key, err)
	}
	return r.commitStep(t.key, func(s *record.Step) { s.State, s.Finished, s.Error = record.StepDone, time.Now(), "" })
}

func endedEarly(res cloud.Resource) error {
	if res.Failure != nil {
		return fmt.Errorf("%s ended before it was ready: %w", res.ID, res.Failure)
	}
	return fmt.Errorf("%s ended before it was ready", res.ID)
}

// failStep marks a step as failed, unless it was only stopped or must move on to another zone.
func (r *run) failStep(key string, err error) error {
	if errors.Is(err, context.Canceled) || cloud.KindOf(err) == cloud.NoCapacity {
		return err
	}
	r.note(func(rec *record.Record) {
		step := rec.Step(key)
		step.State, step.Finished, step.Error = record.StepFailed, time.Now(), firstLine(err)
	})
	return fmt.Errorf("%s: %w", r.view().Step(key).Label, err)
}

// abandon turns what a step made into strays, and readies the step for a new try.
func abandon(rec *record.Record, step *record.Step) {
	var quota placement.Quota
	if rec.Plan.Pool(step.Launch.Pool).Spot {
		quota, _ = placement.VCPUQuota(step.Launch.Slot.Type, true)
	}
	for _, id := range step.IDs {
		rec.Strays = append(rec.Strays, record.Stray{Kind: step.Kind, ID: id, Made: step.Made, SpotQuota: quota.Code})
	}
	rec.Nodes = slices.DeleteFunc(rec.Nodes, func(n record.Node) bool { return slices.Contains(step.IDs, n.ID) })
	rec.Untidy = rec.Untidy || len(step.IDs) > 0
	rec.Attempts++
	*step = record.Step{
		Key: step.Key, Label: step.Label, Kind: step.Kind, State: record.StepWaiting, Attempt: rec.Attempts,
		Launch: record.Launch{Pool: step.Launch.Pool, Count: step.Launch.Count, Home: step.Launch.Home, Replaces: step.Launch.Replaces},
	}
}

func resourceIDs(resources []cloud.Resource) []string {
	var ids []string
	for i := range resources {
		ids = append(ids, resources[i].ID)
	}
	return ids
}

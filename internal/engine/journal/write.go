package journal

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	writeLimit = time.Minute
	// mostDoubts is how often one step may go unanswered before the run gives up.
	mostDoubts = 5
)

// Make brings a step to the point where AWS has accepted it and its IDs are committed.
func (r *Run) Make(ctx context.Context, t Task) error {
	if step := r.View().Step(t.Key); len(step.IDs) > 0 || step.State == record.StepDone {
		return nil
	}
	made, err := r.writeOnce(ctx, t)
	if err != nil {
		return r.Fail(t.Key, err)
	}
	return r.Commit(func(rec *record.Record) {
		step := rec.Step(t.Key)
		step.Accept(cloud.IDs(made), time.Now())
		if t.Made != nil {
			t.Made(rec, *step, made)
		} else if len(made) == 0 || made[0].State == cloud.Ready {
			step.Finish()
		}
	})
}

// writeOnce makes the step's write take effect exactly once, however often it has to be sent.
func (r *Run) writeOnce(ctx context.Context, t Task) ([]cloud.Resource, error) {
	pace, doubts := wait.Pace(t.Key), 0
	var patience wait.Patience
	for {
		if found, err := r.resolveDoubt(ctx, t); found != nil || err != nil {
			return found, err
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		made, err := r.send(ctx, t)
		patience.Fresh = r.View().Newest()
		switch kind := cloud.KindOf(err); {
		case err == nil, kind == cloud.Exists && t.Kind == "":
			return made, nil
		case kind == cloud.Unanswered || kind == cloud.Exists:
			doubts++
			if doubts == mostDoubts {
				return nil, err
			}
		case !patience.Endures(err):
			return r.heedRefusal(ctx, t, err)
		}
		if err := pace.Wait(ctx); err != nil {
			return nil, err
		}
	}
}

// heedRefusal first makes sure that no earlier try went through. The repeat of a tokened
// write was sent without waiting for reads, and its refusal says nothing of that try.
func (r *Run) heedRefusal(ctx context.Context, t Task, refusal error) ([]cloud.Resource, error) {
	if !t.Tokened || cloud.KindOf(refusal) == cloud.TokenSpent {
		return nil, refusal
	}
	t.Tokened = false
	found, err := r.resolveDoubt(ctx, t)
	if found != nil {
		return found, nil
	}
	return nil, cmp.Or(err, refusal)
}

// send commits the intent, makes the write, and records whether its outcome is in doubt.
func (r *Run) send(ctx context.Context, t Task) (made []cloud.Resource, err error) {
	rec := r.View()
	call := Call{Cloud: r.Cloud, Keys: r.Keys, Record: rec, Step: *rec.Step(t.Key)}
	err = r.commitStep(t.Key, func(s *record.Step) {
		s.Begin()
		s.Doubt = time.Now()
	})
	if err == nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeLimit)
		defer cancel()
		made, err = t.Write(ctx, call)
	}
	if err == nil {
		return made, nil
	}
	doubt := call.Step.Doubt // a refusal says nothing of an earlier try
	if kind := cloud.KindOf(err); kind == cloud.Unanswered || kind == cloud.Exists {
		doubt = time.Now() // our names and ranges are unique, so what exists is an earlier try's
	}
	r.Note(func(rec *record.Record) { rec.Step(t.Key).Doubt = doubt })
	return nil, err
}

// resolveDoubt looks, by tag, for what an unanswered write may have made. With a
// client token one look is enough, since a repeat is safe. Without one, it keeps
// looking until reads have had time to catch up.
func (r *Run) resolveDoubt(ctx context.Context, t Task) (found []cloud.Resource, err error) {
	step := *r.View().Step(t.Key)
	if step.Doubt.IsZero() || t.Kind == "" {
		return nil, nil
	}
	looks := 0
	err = wait.Poll(ctx, step.Label, wait.BootLimit, func() (bool, error) {
		settled := time.Since(step.Doubt) > wait.Settling
		all, err := r.MadeBy(ctx, step)
		if err != nil {
			return false, err
		}
		if count := max(step.Launch.Count, 1); len(all) >= count {
			found = all[:count]
			if len(all) > count {
				r.Note(func(rec *record.Record) { rec.Untidy = true })
			}
		}
		looks++
		return found != nil || t.Tokened || settled && looks > 1, nil
	})
	if found != nil || err != nil || t.Tokened {
		return found, err
	}
	return nil, r.Commit(func(rec *record.Record) {
		rec.Step(t.Key).Doubt = time.Time{}
		rec.Untidy = true // should it turn up after all, the sweep at the end removes it
	})
}

// MadeBy looks by tag for what a step's present try has made.
func (r *Run) MadeBy(ctx context.Context, step record.Step) ([]cloud.Resource, error) {
	all, err := r.Cloud.Find(ctx, cloud.Query{Kind: step.Kind, Environment: r.View().ID})
	return slices.DeleteFunc(all, func(res cloud.Resource) bool { return res.Tags[cloud.TagStep] != step.Tag() }), err
}

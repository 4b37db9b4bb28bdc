package engine

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// run is one operation on one environment, whose lock it holds.
type run struct {
	engine  *Engine
	cloud   Cloud
	observe Observer
	began   time.Time
	// unrecorded is set when gc deletes what this computer has no record of.
	unrecorded bool
	// abandoned has, by quota code, when it last gave up spot machines.
	abandoned map[string]time.Time

	mu  sync.Mutex
	rec *record.Record
}

func (e *Engine) newRun(c Cloud, r *record.Record, observe Observer) *run {
	return &run{engine: e, cloud: c, observe: observe, began: time.Now(), abandoned: map[string]time.Time{}, rec: r}
}

// commit changes the record and stores it. The change stays in memory even if
// storing fails, so that a rollback still knows every ID.
func (r *run) commit(change func(*record.Record)) (err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.rec.Spent = r.rec.SpentBy(time.Now())
	change(r.rec)
	r.rec.Revision++
	if !r.unrecorded {
		err = r.engine.Store.Put(r.rec)
	}
	now := snapshot(r.rec, true)
	now.unrecorded = r.unrecorded
	if r.engine.underWay.Store(now.ID, now); !now.Busy() {
		r.engine.underWay.Delete(now.ID)
	}
	if r.observe != nil {
		r.observe(now)
	}
	return err
}

// note is commit for a change that the work can go on without: a later run finds the same thing out from AWS.
func (r *run) note(change func(*record.Record)) { _ = r.commit(change) }

func (r *run) commitStep(key string, change func(*record.Step)) error {
	return r.commit(func(rec *record.Record) { change(rec.Step(key)) })
}

// view returns a copy of the record as it is now.
func (r *run) view() *record.Record {
	r.mu.Lock()
	defer r.mu.Unlock()
	return new(r.rec.Clone())
}

// result is the environment as it will read once the run has let go of it.
func (r *run) result() Snapshot { return snapshot(r.view(), false) }

// id returns what a finished step made.
func (r *run) id(key string) string { return r.view().Step(key).IDs[0] }

// newest is when the environment last got a resource, which other calls may not see yet.
func newest(rec *record.Record) (latest time.Time) {
	for i := range rec.Steps {
		if made := rec.Steps[i].Made; made.After(latest) {
			latest = made
		}
	}
	for _, stray := range rec.Strays {
		if stray.Made.After(latest) {
			latest = stray.Made
		}
	}
	return latest
}

// remaining lists, a line for each kind, what the record has no proof of being gone.
func remaining(rec *record.Record) string {
	var kinds []cloud.Kind
	ids := map[cloud.Kind][]string{}
	add := func(kind cloud.Kind, id string) {
		gone := slices.ContainsFunc(rec.Removals, func(m record.Removal) bool { return m.ID == id && m.State == record.RemovalGone })
		if node := rec.Node(id); gone || node != nil && node.State == cloud.Terminated || slices.Contains(ids[kind], id) {
			return
		}
		if ids[kind] == nil {
			kinds = append(kinds, kind)
		}
		ids[kind] = append(ids[kind], id)
	}
	for _, step := range rec.Steps {
		for _, id := range step.IDs {
			add(step.Kind, id)
		}
		if step.Kind != "" && !step.Doubt.IsZero() {
			add(step.Kind, "(perhaps one whose ID never arrived)")
		}
	}
	for _, stray := range rec.Strays {
		add(stray.Kind, stray.ID)
	}
	for _, removal := range rec.Removals {
		add(removal.Kind, removal.ID)
	}
	if len(kinds) == 0 {
		return "  nothing that is known of, but that could not be confirmed"
	}
	lines := make([]string, len(kinds))
	for i, kind := range kinds {
		lines[i] = fmt.Sprintf("  %s %s", kind.Label(), strings.Join(ids[kind], ", "))
	}
	return strings.Join(lines, "\n")
}

// Remaining lists what an environment may still have in AWS, a line for each kind of resource.
func (s Snapshot) Remaining() string { return remaining(&s.Record) }

// leave ends a run that has left resources behind, saying which, and what finishes the job.
func (r *run) leave(phase record.Status, cause error, next string) error {
	r.note(func(rec *record.Record) { rec.Phase, rec.Error, rec.RetryAt = phase, firstLine(cause), time.Time{} })
	rec := r.view()
	return errorf(Remains, "%w\nStill in %s, and perhaps billing:\n%s\n%s", withAdvice(cause, r.cloud.Profile()), rec.Region, remaining(rec), next)
}

func firstLine(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return text.Line(strings.TrimSuffix(line, ":"))
}

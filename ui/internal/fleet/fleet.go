// Package fleet keeps the environments that the screens show: the stored
// records, with the operations that this process is running laid over them.
package fleet

import (
	"cmp"
	"context"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// Entry is an environment, with this process's last operation on it if there was one.
type Entry struct {
	engine.Snapshot
	Op *Operation
	// Unreachable is why it could not be compared with AWS the last time.
	Unreachable error
}

// Busy reports whether this process or another is working on the environment.
func (e *Entry) Busy() bool {
	return e.Op.Running() || e.Status == record.Creating || e.Status == record.Deleting
}

// Gone reports whether only the story of the environment is left: a receipt, or a create that failed.
func (e *Entry) Gone() bool { return !e.Op.Running() && (e.ID == "" || e.Phase == record.Deleted) }

// Fleet is used from the interface's goroutine only.
type Fleet struct {
	host    screen.Host
	stored  screen.Query[[]engine.Snapshot]
	ops     map[string]*Operation
	drift   drift
	entries []*Entry
	tunnels []*Tunnel

	unreadable error
}

// New returns a fleet that is empty until it is reloaded. Its first comparison with AWS waits for Refresh.
func New(host screen.Host) *Fleet {
	first := drift{checked: time.Now(), failures: map[string]error{}}
	return &Fleet{host: host, ops: map[string]*Operation{}, drift: first}
}

// Entries lists the environments by name. A create that failed stays until it is dismissed.
func (f *Fleet) Entries() []*Entry {
	return slices.DeleteFunc(slices.Clone(f.entries), func(e *Entry) bool {
		return e.Gone() && (e.Op.Err == nil || !e.Op.Verb.RollsBack())
	})
}

// Find returns an environment, even one that this process has just deleted, or nil.
func (f *Fleet) Find(name string) *Entry {
	if i := slices.IndexFunc(f.entries, func(e *Entry) bool { return e.Name == name }); i >= 0 {
		return f.entries[i]
	}
	return nil
}

// Names lists the names that are taken.
func (f *Fleet) Names() (names []string) {
	for _, e := range f.entries {
		if !e.Gone() {
			names = append(names, e.Name)
		}
	}
	return names
}

// Troubled counts the environments that need someone to act, and may be billing meanwhile.
func (f *Fleet) Troubled() (n int) {
	for _, e := range f.entries {
		if !e.Gone() && !e.Busy() && report.NeedsAttention(e.Status) {
			n++
		}
	}
	return n
}

// Loaded reports whether the database has been read, and why not if the last try failed.
func (f *Fleet) Loaded() (bool, error) { return f.stored.Known, f.stored.Err }

// Unreadable names the records that the entries leave out, or is nil.
func (f *Fleet) Unreadable() error { return f.unreadable }

// Elsewhere reports whether another process is working on an environment, which only polling can follow.
func (f *Fleet) Elsewhere() bool {
	return slices.ContainsFunc(f.entries, func(e *Entry) bool { return e.Busy() && !e.Op.Running() })
}

// Reload reads the database, and compares it with AWS if that is due.
func (f *Fleet) Reload() tea.Cmd {
	list := f.host.Session().Engine.List
	var unreadable error
	read := func() (snapshots []engine.Snapshot, err error) {
		snapshots, err = list()
		unreadable, err = record.SplitUnreadable(err)
		return snapshots, err
	}
	return f.stored.Ask(read, func() tea.Cmd {
		f.unreadable = unreadable
		f.merge()
		return f.checkDrift()
	})
}

// Dismiss drops the story of an environment that is gone.
func (f *Fleet) Dismiss(name string) {
	if e := f.Find(name); e != nil && e.Gone() {
		delete(f.ops, name)
		f.merge()
	}
}

// Start runs an operation, and calls then when it has ended. The snapshot is empty if the engine refused it outright.
func (f *Fleet) Start(verb Verb, s engine.Snapshot, work Work, then func(engine.Snapshot, error) tea.Cmd) tea.Cmd {
	if f.ops[s.Name].Running() {
		return f.host.Warn("%s is still %s.", s.Name, f.ops[s.Name].Verb)
	}
	user, _ := prompt.From(f.host.Session().Context)
	op := begin(verb, s, func(ctx context.Context, observe engine.Observer) (engine.Snapshot, error) {
		return work(prompt.With(ctx, user), observe)
	})
	f.ops[s.Name] = op
	f.merge()
	return f.watch(op, then)
}

func (f *Fleet) watch(op *Operation, then func(engine.Snapshot, error) tea.Cmd) tea.Cmd {
	return screen.Do(func() (bool, error) { return op.await(), nil }, func(ended bool, _ error) tea.Cmd {
		var reported engine.Snapshot
		if latest := op.latest.Load(); latest != nil {
			reported, op.shown = *latest, *latest
		}
		switch {
		case !ended:
			f.merge()
			return f.watch(op, then)
		case op.crashed:
			return tea.Quit // it stays running, so Finish reports it once the terminal is restored
		}
		op.Ended, op.Err = time.Now(), op.result
		if reported.Name == op.name { // or else it would hide the record that has its name here
			f.keep(reported)
		}
		if op.Err == nil {
			delete(f.drift.failures, reported.ID)
		}
		f.merge()
		return tea.Batch(f.Reload(), then(reported, op.Err))
	})
}

// keep puts an operation's result among the stored records, so that nothing older shows before they are read again.
func (f *Fleet) keep(s engine.Snapshot) {
	f.stored.Value = slices.DeleteFunc(f.stored.Value, func(old engine.Snapshot) bool { return old.ID == s.ID })
	if s.Phase != record.Deleted {
		f.stored.Value = append(f.stored.Value, s)
	}
}

func (f *Fleet) merge() {
	byName := map[string]*Entry{}
	for _, s := range f.stored.Value {
		byName[s.Name] = &Entry{Snapshot: s, Unreachable: f.drift.failures[s.ID]}
	}
	for name, op := range f.ops {
		own := &Entry{Snapshot: op.shown, Op: op}
		own.Name = name // which, for gc of what has no record here, is not the one in its tags
		switch stored := byName[name]; {
		case op.Running() || stored == nil && own.Gone():
			byName[name] = own
		case stored != nil && stored.ID == op.shown.ID && (!stored.Busy() || stored.Revision == op.shown.Revision):
			stored.Op = op
		default: // another process has taken the name, or the work, over
			delete(f.ops, name)
		}
	}
	f.entries = make([]*Entry, 0, len(byName))
	for _, e := range byName {
		if e.Gone() && e.Op.Err != nil {
			e.Status = record.Failed
			e.Reason = outcome.Headline(e.Op.Err)
		}
		f.entries = append(f.entries, e)
	}
	slices.SortFunc(f.entries, func(a, b *Entry) int { return cmp.Compare(a.Name, b.Name) })
	f.closeDeadTunnels()
}

// Cost sums what the environments cost an hour, and what they have cost until now.
func (f *Fleet) Cost() (perHour, soFar report.Total) {
	now := time.Now()
	for _, e := range f.entries {
		if e.ID != "" && !e.Gone() {
			cost := report.CostOf(&e.Record, now)
			perHour.Add(cost.PerHour)
			soFar.Add(cost.SoFar)
		}
	}
	return perHour, soFar
}

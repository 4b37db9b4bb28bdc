package simulation

import (
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
)

// disk is what outlives a process on one computer. It keeps JSON, as the real
// store does, so that only what is really stored survives a crash.
type disk struct {
	dir string

	mu       sync.Mutex
	records  map[string][]byte
	owners   map[string]*process
	refusals []placement.Refusal
}

func newDisk(dir string) *disk {
	return &disk{dir: dir, records: map[string][]byte{}, owners: map[string]*process{}}
}

func (d *disk) Get(name string) (r *record.Record, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if data, found := d.records[name]; found {
		err = json.Unmarshal(data, &r)
	}
	return r, err
}

func (d *disk) List() ([]record.Record, error) {
	all, err := d.all()
	return slices.DeleteFunc(all, func(r record.Record) bool { return r.Phase == record.Deleted }), err
}

// History has only the last run of each name.
func (d *disk) History(limit int) ([]record.Record, error) {
	all, err := d.all()
	past := slices.DeleteFunc(all, func(r record.Record) bool { return r.Phase != record.Deleted })
	slices.SortStableFunc(past, func(a, b record.Record) int { return b.Ended.Compare(a.Ended) })
	if limit > 0 {
		past = past[:min(limit, len(past))]
	}
	return past, err
}

// all returns every record, live or deleted.
func (d *disk) all() (all []record.Record, err error) {
	d.mu.Lock()
	names := slices.Sorted(maps.Keys(d.records))
	d.mu.Unlock()
	for _, name := range names {
		r, err := d.Get(name)
		if err != nil {
			return nil, err
		}
		all = append(all, *r)
	}
	return all, nil
}

func (d *disk) Refusals(_, _ string) ([]placement.Refusal, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	forgotten := func(r placement.Refusal) bool { return time.Since(r.At) > placement.RefusalMemory }
	return slices.DeleteFunc(slices.Clone(d.refusals), forgotten), nil
}

func (d *disk) locked(name string) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.owners[name] != nil && !d.owners[name].dead()
}

// store is one process's use of a disk. A dead process can write nothing, and holds no lock.
type store struct {
	*disk
	process *process
}

var errDead = errors.New("the process is dead")

func (s store) write(change func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.process.dead() {
		return errDead
	}
	return change()
}

func (s store) Put(r *record.Record) error {
	defer s.process.committed(r)
	return s.write(func() (err error) {
		s.records[r.Name], err = json.Marshal(r)
		return err
	})
}

func (s store) Replace(r *record.Record, revision int) error {
	if stored, err := s.Get(r.Name); stored == nil || stored.ID != r.ID || stored.Revision != revision {
		return err
	}
	return s.Put(r)
}

func (s store) Delete(name string) error {
	return s.write(func() error { delete(s.records, name); return nil })
}

func (s store) AddRefusal(_, _ string, refusal placement.Refusal) error {
	return s.write(func() error { s.refusals = append(s.refusals, refusal); return nil })
}

func (s store) Lock(name string) (unlock func(), err error) {
	if s.locked(name) {
		return nil, record.ErrLocked
	}
	unlock = func() { _ = s.write(func() error { delete(s.owners, name); return nil }) }
	return unlock, s.write(func() error { s.owners[name] = s.process; return nil })
}

func (s store) IfUnlocked(name string, do func()) bool {
	free := !s.locked(name)
	if free {
		do()
	}
	return free
}

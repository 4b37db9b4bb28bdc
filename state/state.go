// Package state keeps the environments' records in a bbolt database that many
// processes share. It is the only part of zonedeck that imports bbolt.
package state

import (
	"path/filepath"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/record"
)

// New returns the store in a folder. Nothing is created until the first write.
func New(dir string) record.Store {
	return &store{dir: dir, path: filepath.Join(dir, "state.db"), keeps: historyLimit}
}

type store struct {
	dir, path string
	keeps     int // how many deleted environments
	// mu keeps this process's own transactions from polling for the file lock.
	mu sync.RWMutex
}

func (s *store) Get(name string) (r *record.Record, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		found, err := resolve(tx, name)
		switch {
		case err != nil:
			return err
		case found == nil:
			r = s.history(tx).find(name)
			return nil
		}
		r = found.record
		if r != nil && name != r.Name && len(rivals(entriesNamed(tx, name))) > 1 {
			r.Name = name
		}
		return unreadable(*found)
	})
	if err != nil {
		return nil, err
	}
	return r, nil
}

func (s *store) Put(r *record.Record) error {
	return s.update(func(tx *bbolt.Tx) error { return s.put(tx, *r, entriesNamed(tx, r.Name)) })
}

func (s *store) Replace(r *record.Record, revision int) error {
	return s.update(func(tx *bbolt.Tx) error {
		namesakes := entriesNamed(tx, r.Name)
		own := slices.IndexFunc(namesakes, func(e entry) bool { return e.holds(r.ID) })
		if own < 0 || namesakes[own].record.Revision != revision {
			return nil
		}
		return s.put(tx, *r, namesakes)
	})
}

// put takes the record out of wherever it was, and stores it where it now belongs.
func (s *store) put(tx *bbolt.Tx, r record.Record, namesakes []entry) error {
	if !slices.ContainsFunc(namesakes, func(e entry) bool { return e.holds(r.ID) }) {
		if err := unreadable(namesakes...); err != nil { // one of them may be this very environment
			return err
		}
	}
	r.Name, r.Version = bareName(r.Name), r.Format()
	history, nameIsFree := s.history(tx), true
	for _, e := range namesakes {
		var err error
		switch {
		case e.holds(r.ID):
			err = e.remove(tx)
		case e.deleted():
			err = history.takeIn(e)
		case !e.later:
			nameIsFree = false
		}
		if err != nil {
			return err
		}
	}
	if r.Phase == record.Deleted {
		return history.add(&r)
	}
	if err := history.supersede(r.Name, r.ID); err != nil {
		return err
	}
	return write(tx, &r, r.Version > 1 || !nameIsFree)
}

func (s *store) Delete(name string) error {
	return s.update(func(tx *bbolt.Tx) error {
		found, err := resolve(tx, name)
		switch {
		case err != nil:
			return err
		case found == nil:
			return s.history(tx).forget(name)
		case found.fault.TooNew():
			return unreadable(*found)
		}
		for _, e := range entriesNamed(tx, name) {
			if e.id == found.id {
				if err := e.remove(tx); err != nil {
					return err
				}
			}
		}
		// Were an older namesake to answer to the name now, a delete would report success for what still runs.
		return tx.Bucket(latestBucket).Delete([]byte(bareName(name)))
	})
}

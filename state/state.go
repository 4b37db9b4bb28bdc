// Package state keeps the environments' records in a bbolt database that many
// processes share. It is the only part of zonedeck that imports bbolt.
package state

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	jsonv2 "github.com/go-json-experiment/json"
	"go.etcd.io/bbolt"
	"golang.org/x/sync/errgroup"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
)

// New returns the store in a folder. Nothing is created until the first write.
func New(dir string) record.Store {
	return &store{dir: dir, path: filepath.Join(dir, "state.db")}
}

type store struct {
	dir, path string
	// mu keeps this process's own transactions from polling for the file lock.
	mu sync.RWMutex
}

func (s *store) decode(name, data []byte) (r record.Record, err error) {
	// Decoding is nearly all that a listing costs, and the second version of the package takes half as long.
	if err := jsonv2.Unmarshal(data, &r); err != nil {
		return r, s.damaged(fmt.Errorf("the record %q cannot be read: %w", name, err))
	}
	if r.Version > record.Version {
		return r, s.tooNew(r.Version)
	}
	if r.Name != string(name) || r.ID == "" {
		return r, s.damaged(fmt.Errorf("the record %q is not whole", name))
	}
	return r, nil
}

func (s *store) get(tx *bbolt.Tx, name string) (*record.Record, error) {
	data := tx.Bucket(environmentsBucket).Get([]byte(name))
	if data == nil {
		return nil, nil
	}
	r, err := s.decode([]byte(name), data)
	if err != nil {
		return nil, err
	}
	return &r, nil
}

func (s *store) Get(name string) (r *record.Record, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		r, err = s.get(tx, name)
		return err
	})
	return r, err
}

// List copies the records out, and decodes them on every core once the file is free again.
func (s *store) List() ([]record.Record, error) {
	var names, values [][]byte
	err := s.view(func(tx *bbolt.Tx) error {
		return tx.Bucket(environmentsBucket).ForEach(func(name, data []byte) error {
			names, values = append(names, slices.Clone(name)), append(values, slices.Clone(data))
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	records, workers := make([]record.Record, len(values)), runtime.GOMAXPROCS(0)
	var group errgroup.Group
	for worker := range workers {
		group.Go(func() (err error) {
			for i := worker; i < len(values) && err == nil; i += workers {
				records[i], err = s.decode(names[i], values[i])
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return records, nil
}

func put[T any](bucket *bbolt.Bucket, key string, value T) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return bucket.Put([]byte(key), data)
}

func (s *store) Put(r *record.Record) error {
	return s.update(func(tx *bbolt.Tx) error { return put(tx.Bucket(environmentsBucket), r.Name, r) })
}

func (s *store) Replace(r *record.Record, revision int) error {
	return s.update(func(tx *bbolt.Tx) error {
		stored, err := s.get(tx, r.Name)
		if stored == nil || stored.ID != r.ID || stored.Revision != revision {
			return err
		}
		return put(tx.Bucket(environmentsBucket), r.Name, r)
	})
}

func (s *store) Delete(name string) error {
	return s.update(func(tx *bbolt.Tx) error { return tx.Bucket(environmentsBucket).Delete([]byte(name)) })
}

func refusalsKey(account, region string) string { return account + "/" + region }

func (s *store) recentRefusals(tx *bbolt.Tx, key string) (refusals []placement.Refusal, err error) {
	if data := tx.Bucket(refusalsBucket).Get([]byte(key)); data != nil {
		if err := json.Unmarshal(data, &refusals); err != nil {
			return nil, s.damaged(err)
		}
	}
	return slices.DeleteFunc(refusals, func(r placement.Refusal) bool { return time.Since(r.At) > placement.RefusalMemory }), nil
}

func (s *store) Refusals(account, region string) (refusals []placement.Refusal, err error) {
	err = s.view(func(tx *bbolt.Tx) error {
		refusals, err = s.recentRefusals(tx, refusalsKey(account, region))
		return err
	})
	return refusals, err
}

func (s *store) AddRefusal(account, region string, refusal placement.Refusal) error {
	key := refusalsKey(account, region)
	return s.update(func(tx *bbolt.Tx) error {
		refusals, err := s.recentRefusals(tx, key)
		if err != nil {
			return err
		}
		refusals = slices.DeleteFunc(refusals, func(r placement.Refusal) bool { return r.Slot == refusal.Slot && r.Spot == refusal.Spot })
		return put(tx.Bucket(refusalsBucket), key, append(refusals, refusal))
	})
}

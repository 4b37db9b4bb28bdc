package state

import (
	"bytes"
	"cmp"
	"errors"
	"runtime"
	"slices"
	"sync"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/record"
)

// raw is a key and its value, copied out so that it can be decoded once the file is free again.
type raw struct {
	later     bool
	key, data []byte
}

func (s *store) List() ([]record.Record, error) {
	stored, err := s.copyLive()
	if err != nil {
		return nil, err
	}
	entries := onEveryCore(stored, func(r raw) entry { return readEntry(r.later, r.key, r.data) })
	slices.SortStableFunc(entries, func(a, b entry) int { return cmp.Compare(a.name, b.name) })

	records := make([]record.Record, 0, len(entries))
	var faulty []entry
	for len(entries) > 0 {
		count := 1
		for count < len(entries) && entries[count].name == entries[0].name {
			count++
		}
		live := rivals(entries[:count])
		entries = entries[count:]
		for _, e := range live {
			if e.record == nil {
				faulty = append(faulty, e)
				continue
			}
			if len(live) > 1 {
				e.record.Name = e.fullName()
			}
			records = append(records, *e.record)
		}
	}
	return records, unreadable(faulty...)
}

var errUntidy = errors.New("a deleted record lies among the live ones")

// copyLive first moves to the history whatever deleted records the first release has left.
// If that cannot be done, as on a full disk, it reads past them.
func (s *store) copyLive() (stored []raw, err error) {
	scan := func(onDeleted error) error {
		stored = nil
		return s.view(func(tx *bbolt.Tx) error {
			if later := tx.Bucket(laterBucket); later != nil {
				cursor := later.Cursor()
				for key, data := cursor.First(); key != nil; key, data = cursor.Next() {
					stored = append(stored, raw{true, slices.Clone(key), slices.Clone(data)})
				}
			}
			return tx.Bucket(environmentsBucket).ForEach(func(key, data []byte) error {
				if _, deleted := leftBehind(key, data); deleted {
					return onDeleted
				}
				stored = append(stored, raw{false, slices.Clone(key), slices.Clone(data)})
				return nil
			})
		})
	}
	err = scan(errUntidy)
	if errors.Is(err, errUntidy) {
		_ = s.tidy()
		err = scan(nil)
	}
	return stored, err
}

// leftBehind picks out a deleted record of format 1, and spares most others the decoding.
func leftBehind(key, data []byte) (e entry, deleted bool) {
	if bytes.Contains(data, []byte(`"phase":"deleted"`)) {
		e = readEntry(false, key, data)
	}
	return e, e.deleted()
}

// tidy works in small transactions, which bounds its memory and lets other processes in between.
func (s *store) tidy() error {
	const batchSize = 250
	var from []byte
	for {
		var batch []entry
		err := s.update(func(tx *bbolt.Tx) error {
			cursor := tx.Bucket(environmentsBucket).Cursor()
			for key, data := cursor.Seek(from); key != nil && len(batch) < batchSize; key, data = cursor.Next() {
				if e, deleted := leftBehind(key, data); deleted {
					batch = append(batch, e)
				}
			}
			return s.history(tx).takeIn(batch...)
		})
		if err != nil || len(batch) < batchSize {
			return err
		}
		from = []byte(batch[batchSize-1].name)
	}
}

func (s *store) History(limit int) ([]record.Record, error) {
	if _, err := s.copyLive(); err != nil {
		return nil, err
	}
	var stored []raw
	err := s.view(func(tx *bbolt.Tx) error {
		stored = s.history(tx).newest(limit)
		return nil
	})
	if err != nil {
		return nil, err
	}
	entries := onEveryCore(stored, readSummary)
	records := make([]record.Record, 0, len(entries))
	var faults []record.Unreadable
	for _, e := range entries {
		if e.record == nil {
			faults = append(faults, e.fault)
		} else {
			records = append(records, *e.record)
		}
	}
	if len(faults) > 0 {
		return records, &record.UnreadableError{Records: faults}
	}
	return records, nil
}

// onEveryCore decodes in parallel, since that is nearly all that a listing costs. It empties stored as it goes.
func onEveryCore(stored []raw, read func(raw) entry) []entry {
	entries, workers := make([]entry, len(stored)), runtime.GOMAXPROCS(0)
	var group sync.WaitGroup
	for worker := range workers {
		group.Go(func() {
			for i := worker; i < len(stored); i += workers {
				entries[i] = read(stored[i])
				stored[i] = raw{}
			}
		})
	}
	group.Wait()
	return entries
}

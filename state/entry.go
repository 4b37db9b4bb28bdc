package state

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// unknownID stands for the ID of a record of format 1 that cannot be read.
const unknownID = "unreadable"

func bareName(name string) string {
	bare, _, _ := strings.Cut(name, record.IDMark)
	return bare
}

// entry is what one of the two buckets of environments holds under one key.
type entry struct {
	later    bool // which bucket
	name, id string
	record   *record.Record // nil if there is a fault
	fault    record.Unreadable
}

func readEntry(later bool, key, data []byte) entry {
	name, id, _ := strings.Cut(string(key), record.IDMark)
	r, fault := decode(name, data)
	if r != nil && (r.Name != name || later && r.ID != id) {
		r, fault = nil, record.Unreadable{Name: name, Cause: errors.New("it is another environment's")}
	}
	if r != nil {
		id = r.ID
	}
	return entry{later, name, cmp.Or(id, unknownID), r, fault}
}

// decode returns a record, or else why there is none.
func decode(name string, data []byte) (*record.Record, record.Unreadable) {
	var r record.Record
	err := unmarshal(data, &r)
	if err != nil { // a newer format may have changed a field's type
		var head struct {
			Version int `json:"version"`
		}
		_ = unmarshal(data, &head)
		r.Version = head.Version
	}
	switch {
	case r.Version > record.Version:
		return nil, record.Unreadable{Name: name, Format: r.Version}
	case err != nil:
		return nil, record.Unreadable{Name: name, Cause: err}
	case r.ID == "":
		return nil, record.Unreadable{Name: name, Cause: errors.New("it has no ID")}
	}
	r.Upgrade()
	return &r, record.Unreadable{}
}

func (e entry) fullName() string     { return e.name + record.IDMark + e.id }
func (e entry) holds(id string) bool { return e.record != nil && e.id == id }

// deleted is true of what the first release leaves behind, since it has no history to move it to.
func (e entry) deleted() bool { return e.record != nil && e.record.Phase == record.Deleted }

func (e entry) remove(tx *bbolt.Tx) error {
	if e.later {
		return tx.Bucket(laterBucket).Delete([]byte(e.fullName()))
	}
	return tx.Bucket(environmentsBucket).Delete([]byte(e.name))
}

func write(tx *bbolt.Tx, r *record.Record, later bool) error {
	data, err := marshal(r)
	if err != nil {
		return err
	}
	if later {
		return tx.Bucket(laterBucket).Put([]byte(r.Name+record.IDMark+r.ID), data)
	}
	return tx.Bucket(environmentsBucket).Put([]byte(r.Name), data)
}

// entriesNamed returns all that bear a name, those of later formats first.
func entriesNamed(tx *bbolt.Tx, name string) (entries []entry) {
	bare := []byte(bareName(name))
	if later := tx.Bucket(laterBucket); later != nil {
		prefix, cursor := slices.Concat(bare, []byte(record.IDMark)), later.Cursor()
		for key, data := cursor.Seek(prefix); bytes.HasPrefix(key, prefix); key, data = cursor.Next() {
			entries = append(entries, readEntry(true, key, data))
		}
	}
	if data := tx.Bucket(environmentsBucket).Get(bare); data != nil {
		entries = append(entries, readEntry(false, bare, data))
	}
	return entries
}

// rivals picks, from the entries of one name with those of later formats first, one for each live environment.
// The first release can adopt what it cannot see here, and its copy then knows less than ours.
func rivals(namesakes []entry) (live []entry) {
	for _, e := range namesakes {
		if !e.deleted() && !slices.ContainsFunc(live, func(other entry) bool { return other.id == e.id }) {
			live = append(live, e)
		}
	}
	if len(live) > 1 {
		for i := range live {
			live[i].fault.Name = live[i].fullName()
		}
	}
	return live
}

// resolve finds the entry that a name means, or nil. It never guesses between two environments.
func resolve(tx *bbolt.Tx, name string) (*entry, error) {
	matches := entriesNamed(tx, name)
	if name != bareName(name) {
		matches = slices.DeleteFunc(matches, func(e entry) bool { return e.fullName() != name })
	}
	switch live := rivals(matches); {
	case len(live) > 1:
		return nil, ambiguous(live)
	case len(live) == 1:
		return &live[0], nil
	case len(matches) > 0:
		return &matches[0], nil
	}
	return nil, nil
}

func ambiguous(rivals []entry) error {
	names := make([]string, len(rivals))
	for i, e := range rivals {
		names[i] = e.fullName()
	}
	err := outcome.Usagef("%d environments are named %s, as an older zonedeck could not see that the name was taken. "+
		"Say %s", len(rivals), rivals[0].name, text.Or(names))
	return outcome.With(err, "To tell them apart: %s", outcome.Run(outcome.VerbList))
}

// unreadable is the error for those of the entries that cannot be read, or nil.
func unreadable(entries ...entry) error {
	var faults []record.Unreadable
	for _, e := range entries {
		if e.record == nil {
			faults = append(faults, e.fault)
		}
	}
	if len(faults) == 0 {
		return nil
	}
	var err error = &record.UnreadableError{Records: faults}
	if slices.ContainsFunc(faults, record.Unreadable.TooNew) {
		err = outcome.With(err, "To use a newer record, upgrade zonedeck.")
	}
	if damaged := slices.IndexFunc(faults, func(u record.Unreadable) bool { return !u.TooNew() }); damaged >= 0 {
		name := faults[damaged].Name
		err = outcome.With(err, "Machines of a damaged record may still run. Rebuild it from their tags: %s, then %s",
			outcome.Run("forget", name), outcome.Run(outcome.VerbAdopt, bareName(name), "--region", "REGION"))
	}
	return err
}

package record

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
)

var (
	// ErrLocked is what a Store returns when another operation holds an environment.
	ErrLocked = errors.New("locked")
	// ErrBusy is inside a Store's error when another process, perhaps a suspended one, has held the
	// whole database for too long. Nothing was read or written, and the same call can be made again.
	ErrBusy = errors.New("another process has held the database")
)

// Store keeps records by name, for many processes at once.
//
// NAME@ID is a name too. Should two live environments share a name, as an older zonedeck can
// bring about, both go by that, and the bare name is an error. They share one lock.
type Store interface {
	// Get returns the live environment of that name, or else the last that was deleted, or else nil.
	Get(name string) (*Record, error)
	// List returns the live environments by name. With an *UnreadableError, it returns all the others.
	List() ([]Record, error)
	// History is List for the deleted ones, as their Summary, newest first. A limit of 0 means all that are kept.
	History(limit int) ([]Record, error)
	// Put never overwrites another environment's record. A deleted record moves to the history.
	Put(*Record) error
	// Replace is Put, unless the stored record is no longer that environment at that revision.
	Replace(r *Record, revision int) error
	// Delete forgets the record that Get would return, or a damaged one. One from a newer zonedeck is refused.
	Delete(name string) error

	// Lock claims a name until unlock is called or the process dies.
	Lock(name string) (unlock func(), err error)
	// IfUnlocked runs do while no one can claim the name, and reports whether it could.
	IfUnlocked(name string, do func()) bool

	// Refusals lists those of the last placement.RefusalMemory.
	Refusals(account, region string) ([]placement.Refusal, error)
	AddRefusal(account, region string, refusal placement.Refusal) error
}

// Summary is the record without its journal: enough to show what it was and cost, and to run it again.
func (r *Record) Summary() Record {
	s := *r
	s.Steps, s.Removals, s.Refusals = nil, nil, nil
	s.Plan = Plan{Spec: r.Plan.Spec, Pools: slices.Clone(r.Plan.Pools)}
	for i := range s.Plan.Pools {
		s.Plan.Pools[i].UserData, s.Plan.Pools[i].Prices = nil, nil
	}
	return s
}

// Unreadable is a stored record that this program cannot use, and leaves as it is.
type Unreadable struct {
	Name string
	// Format is set if a newer zonedeck wrote it, and Cause if it is damaged.
	Format int
	Cause  error
}

// TooNew reports whether an upgrade would read it.
func (u Unreadable) TooNew() bool { return u.Format > Version }

func (u Unreadable) String() string {
	if u.TooNew() {
		return fmt.Sprintf("the record %q has format %d, from a newer zonedeck", u.Name, u.Format)
	}
	return fmt.Sprintf("the record %q is damaged (%v)", u.Name, u.Cause)
}

// UnreadableError names the records that a Store had to leave out.
type UnreadableError struct{ Records []Unreadable }

func (e *UnreadableError) Error() string {
	lines := make([]string, len(e.Records))
	for i, u := range e.Records {
		lines[i] = text.Line(u.String())
	}
	return strings.Join(lines, "\n")
}

// SplitUnreadable sorts a listing's error: the listing is good, if short of some records, unless there is a failure.
func SplitUnreadable(err error) (warning, failure error) {
	if _, some := errors.AsType[*UnreadableError](err); some {
		return err, nil
	}
	return nil, err
}

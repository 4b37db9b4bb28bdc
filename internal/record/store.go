package record

import (
	"errors"

	"github.com/zonedeck/zonedeck/internal/placement"
)

// ErrLocked is what a Store returns when another operation holds an environment.
var ErrLocked = errors.New("locked")

// Store keeps records by name, for many processes at once.
type Store interface {
	// Get returns nil for an unknown name.
	Get(name string) (*Record, error)
	List() ([]Record, error)
	Put(*Record) error
	// Replace is Put, unless the stored record is no longer that environment at that revision.
	Replace(r *Record, revision int) error
	Delete(name string) error

	// Lock claims a name until unlock is called or the process dies.
	Lock(name string) (unlock func(), err error)
	// IfUnlocked runs do while no one can claim the name, and reports whether it could.
	IfUnlocked(name string, do func()) bool

	// Refusals lists those of the last placement.RefusalMemory.
	Refusals(account, region string) ([]placement.Refusal, error)
	AddRefusal(account, region string, refusal placement.Refusal) error
}

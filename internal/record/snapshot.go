package record

import (
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Snapshot is an environment at one moment. It is the caller's own copy.
type Snapshot struct {
	Record
	Status Status
	Reason string // why it has that status, where that needs saying
	// Unrecorded is set while gc deletes what this computer has no record of.
	Unrecorded bool
}

// Snapshot copies the record. locked says whether some process holds the environment's lock.
func (r *Record) Snapshot(locked bool) Snapshot {
	status, reason := r.Status(time.Now(), locked)
	return Snapshot{Record: r.Clone(), Status: status, Reason: reason}
}

// Finish is how to end the operation that the snapshot is of, should that be cut short.
func (s Snapshot) Finish() outcome.Remedy {
	if s.IsProtected() && s.Goal == Up {
		return outcome.Advise("Finish it with: %s", outcome.Resume(s.Name))
	}
	return s.Removal("Finish it with: ")
}

// Removal is how to delete the environment, after the given words.
func (s Snapshot) Removal(lead string) outcome.Remedy {
	if s.Unrecorded { // here its name may be that of another environment
		adopt := outcome.Run(outcome.VerbAdopt, s.ID, "--region", s.Region, "--as", s.ID)
		return outcome.Advise(lead+"%s && %s", adopt, outcome.Delete(s.ID))
	}
	return outcome.Advise(lead+"%s", outcome.Delete(s.Name))
}

// ResumeOrDelete is the advice for a create that was cut short.
func ResumeOrDelete(name string) outcome.Remedy {
	return outcome.Advise("Finish it with: %s\nOr remove it with: %s", outcome.Resume(name), outcome.Delete(name))
}

// UnfinishedError refuses what needs a whole environment.
func (r *Record) UnfinishedError() error {
	return outcome.With(outcome.Usagef("%s is not fully built", r.Name),
		"finish it first with: %s", outcome.Resume(r.Name))
}

// GoneError refuses what needs a living environment.
func (r *Record) GoneError() error {
	if r.Phase == Deleted {
		return outcome.Usagef("%s was deleted %s ago", r.Name, text.Span(time.Since(r.Ended)))
	}
	return outcome.With(outcome.Usagef("%s is partly deleted", r.Name), "finish that with: %s", outcome.Delete(r.Name))
}

// IDMark joins a name to an ID. No name may contain it.
const IDMark = "@"

// Ref is a name that means this environment alone, even once another has taken its own.
func (r *Record) Ref() string { return r.BareName() + IDMark + r.ID }

// BareName is the name as AWS has it. The store shows an ID beside a name that two environments share.
func (r *Record) BareName() string {
	name, _, _ := strings.Cut(r.Name, IDMark)
	return name
}

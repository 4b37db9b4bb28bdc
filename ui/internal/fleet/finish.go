package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/zonedeck/zonedeck/internal/engine"
)

// Running lists the environments that this process is working on.
func (f *Fleet) Running() []*Entry {
	return slices.DeleteFunc(slices.Clone(f.entries), func(e *Entry) bool { return !e.Op.Running() })
}

// Finish rolls back the creates that are under way, waits for every operation, and
// returns what went wrong. It is for when the interface has closed, and reports to w.
func (f *Fleet) Finish(w io.Writer) error {
	running := f.Running()
	for _, e := range running {
		switch e.Op.Verb {
		case Creating, Resuming:
			e.Op.Cancel()
			fmt.Fprintf(w, "Stopping the create of %s, and waiting for its rollback...\n", e.Name)
		default:
			fmt.Fprintf(w, "Waiting for %s to finish %s...\n", e.Name, e.Op.Verb)
		}
	}
	var errs []error
	for _, e := range running {
		if <-e.Op.done; e.Op.result != nil {
			errs = append(errs, fmt.Errorf("%s: %w", e.Name, e.Op.result))
		}
	}
	// The first outcome becomes the exit code, and resources that remain matter most.
	urgency := func(err error) int {
		if engine.OutcomeOf(err) == engine.Remains {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(errs, func(a, b error) int { return cmp.Compare(urgency(a), urgency(b)) })
	return errors.Join(errs...)
}

// Abandon says how to finish the operations that are under way, for a process that exits without them.
func (f *Fleet) Abandon() error {
	var errs []error
	for _, e := range f.Running() {
		errs = append(errs, leftBehind(e.Op.Verb, e.Name))
	}
	return errors.Join(errs...)
}

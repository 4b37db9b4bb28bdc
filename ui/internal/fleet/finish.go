package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/text"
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
		if e.Op.Verb.RollsBack() {
			e.Op.Cancel()
			fmt.Fprintf(w, "Stopped %s %s. Waiting for the rollback...\n", e.Op.Verb, e.Name)
		} else {
			name := text.Line(e.Name) // gc takes names from tags
			fmt.Fprintf(w, "Still %s %s. Waiting for that to finish...\n", e.Op.Verb, name)
		}
	}
	var errs []error
	for _, e := range running {
		<-e.Op.done
		if e.Op.result != nil {
			errs = append(errs, About(e.Name, e.Op.result))
		} else if e.Op.Verb.RollsBack() {
			fmt.Fprintf(w, "%s was already ready, so it is kept.\n", e.Name)
		}
	}
	// The first outcome becomes the exit code, and resources that remain matter most.
	urgency := func(err error) int {
		if outcome.Of(err) == outcome.Remains {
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
		errs = append(errs, e.Op.leftBehind())
	}
	return errors.Join(errs...)
}

// About says which environment a failure is of, unless its first line does so already.
func About(name string, err error) error {
	words := strings.FieldsFunc(outcome.Headline(err), func(r rune) bool { return strings.ContainsRune(` ,;:"`, r) })
	if slices.Contains(words, name) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

package engine

import (
	"cmp"
	"fmt"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// History returns the deleted environments, newest first, from the database alone. They have no steps.
func (e *Engine) History() ([]Snapshot, error) {
	records, err := e.Store.History(0)
	snapshots := make([]Snapshot, len(records))
	for i := range records {
		snapshots[i] = records[i].Snapshot(false)
	}
	return snapshots, err
}

// Like returns what would make an environment again, living or deleted: in its region, and at its last size.
func (e *Engine) Like(name string) (spec.Environment, error) {
	rec, err := e.load(name)
	if err != nil {
		return spec.Environment{}, err
	}
	if rec.Adopted {
		return spec.Environment{}, fmt.Errorf("%s was adopted, and its tags do not hold the file that it was "+
			"made from; export it where it was created", rec.Name)
	}
	env := rec.Sized()
	env.Region = cmp.Or(env.Region, rec.Region)
	return env, nil
}

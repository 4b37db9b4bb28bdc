package record

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// Sized is the spec with the counts that are wanted now.
func (r *Record) Sized() spec.Environment {
	env := r.Plan.Spec
	env.Pools = slices.Clone(env.Pools)
	for i, pool := range env.Pools {
		if count, known := r.Wanted[pool.Name]; known {
			env.Pools[i].Count = count
		}
	}
	return env
}

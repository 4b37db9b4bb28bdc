package pools

import (
	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
)

// Rehearsals returns the launches that are placed and still to be sent, in their real subnets, for a dry run.
func Rehearsals(r *journal.Run) (launches []cloud.Launch) {
	rec := r.View()
	for _, step := range rec.Steps {
		if !step.Unsent() {
			continue
		}
		step.Launch.Expires = rec.Expires
		if launch, err := placedRequest(journal.Call{Record: rec, Step: step}); err == nil {
			launches = append(launches, launch)
		}
	}
	return launches
}

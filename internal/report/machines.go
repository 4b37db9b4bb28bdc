package report

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Group is some machines of one type.
type Group struct {
	Type  string
	Count int
}

// Groups counts machines by type, in the order in which the types first came.
type Groups []Group

// With adds some machines.
func (g Groups) With(instanceType string, count int) Groups {
	i := slices.IndexFunc(g, func(group Group) bool { return group.Type == instanceType })
	switch {
	case i >= 0:
		g[i].Count += count
	case count > 0:
		g = append(g, Group{instanceType, count})
	}
	return g
}

// Machines counts those that have not ended.
func Machines(r *record.Record) (groups Groups) {
	for _, node := range r.LiveNodes() {
		groups = groups.With(node.Type, 1)
	}
	return groups
}

// Planned counts the machines that the plan wants, each as its pool's first choice.
func Planned(r *record.Record) (groups Groups) {
	for _, pool := range r.Plan.Pools {
		if offers := r.Plan.Choice.Pool(pool.Name).Offers; len(offers) > 0 {
			groups = groups.With(offers[0].Type, pool.Count)
		}
	}
	return groups
}

// Launched counts the machines that run in a zone or are on their way there, but none that has been lost.
func Launched(r *record.Record, zone string) (groups Groups) {
	for _, step := range r.Steps {
		if step.Launch.Slot.Zone != zone {
			continue
		}
		count := step.Launch.Count
		if step.State == record.StepDone {
			count = len(slices.DeleteFunc(slices.Clone(step.IDs), func(id string) bool {
				node := r.Node(id)
				return node == nil || node.State.Ending()
			}))
		}
		groups = groups.With(step.Launch.Slot.Type, count)
	}
	return groups
}

// Resource is something that an environment has in AWS, or had.
type Resource struct {
	Kind cloud.Kind
	ID   string
	Gone bool
	// Borrowed is set if it was there before, and stays.
	Borrowed bool
}

// Note is what to say after its ID, if anything.
func (r Resource) Note() string {
	switch {
	case r.Borrowed:
		return "borrowed"
	case r.Gone:
		return "gone"
	}
	return ""
}

// Resources lists them all, each once.
func Resources(s engine.Snapshot) (resources []Resource) {
	listed := map[string]bool{}
	for _, removal := range s.Removals {
		listed[removal.ID] = true
		resources = append(resources, Resource{removal.Kind, removal.ID, removal.State == record.RemovalGone, false})
	}
	for _, step := range s.Steps {
		for _, id := range step.IDs {
			if !listed[id] {
				resources = append(resources, Resource{step.Kind, id, gone(s, id), false})
			}
		}
	}
	for _, stray := range s.Strays {
		if !listed[stray.ID] {
			resources = append(resources, Resource{stray.Kind, stray.ID, false, false})
		}
	}
	for _, b := range s.Borrowed {
		if b.Zone == "" || slices.Contains(s.Zones, b.Zone) {
			resources = append(resources, Resource{Kind: b.Kind, ID: b.ID, Borrowed: true})
		}
	}
	return resources
}

func gone(s engine.Snapshot, id string) bool {
	node := s.Node(id)
	return s.Status == record.Deleted || slices.Contains(s.Missing, id) || node != nil && node.State == cloud.Terminated
}

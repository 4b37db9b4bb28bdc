package engine

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

// addRepairs adds a launch for the lost nodes of each pool and zone that none is under way for.
func addRepairs(rec *record.Record) {
	type place struct{ pool, zone string }
	var places []place
	lost := map[place][]string{}
	for _, node := range rec.Nodes {
		handled := func(step record.Step) bool {
			return step.State != record.StepDone && (slices.Contains(step.Launch.Replaces, node.ID) || slices.Contains(step.IDs, node.ID))
		}
		if !node.State.Ending() || slices.ContainsFunc(rec.Steps, handled) {
			continue
		}
		at := place{node.Pool, node.Zone}
		if lost[at] == nil {
			places = append(places, at)
		}
		lost[at] = append(lost[at], node.ID)
	}
	for _, at := range places {
		addLaunch(rec, at.pool+", replacement", record.Launch{Pool: at.pool, Count: len(lost[at]), Home: at.zone, Replaces: lost[at]})
	}
}

// keepSurvivors shrinks a repair to those of its machines that are alive, if any
// are: in an environment that has been ready, no machine is ever taken back.
func keepSurvivors(rec *record.Record, step *record.Step) bool {
	dead := func(id string) bool { return rec.Node(id).State.Ending() }
	alive := slices.DeleteFunc(slices.Clone(step.IDs), dead)
	if len(alive) == 0 {
		return false
	}
	rec.Nodes = slices.DeleteFunc(rec.Nodes, func(n record.Node) bool { return slices.Contains(step.IDs, n.ID) && !slices.Contains(alive, n.ID) })
	step.IDs, step.Launch.Count, step.Launch.Replaces = alive, len(alive), step.Launch.Replaces[:len(alive)]
	return true
}

// dropReplaced forgets lost nodes once others run in their place.
func dropReplaced(rec *record.Record, ids []string) {
	replaced := func(id string) bool { return slices.Contains(ids, id) }
	rec.Nodes = slices.DeleteFunc(rec.Nodes, func(n record.Node) bool { return replaced(n.ID) })
	for i := range rec.Steps {
		rec.Steps[i].IDs = slices.DeleteFunc(slices.Clone(rec.Steps[i].IDs), replaced)
	}
	rec.Steps = slices.DeleteFunc(rec.Steps, func(step record.Step) bool {
		return step.Kind == cloud.Instance && step.State == record.StepDone && len(step.IDs) == 0
	})
}

// dropIdleRepairs removes the repairs that made nothing, and reports whether that was all of them.
func dropIdleRepairs(rec *record.Record) bool {
	unfinished := func(step record.Step) bool { return isLaunch(step) && step.State != record.StepDone }
	rec.Steps = slices.DeleteFunc(rec.Steps, func(step record.Step) bool { return unfinished(step) && unsent(step) })
	rec.RetryAt = time.Time{}
	return !slices.ContainsFunc(rec.Steps, unfinished)
}

// Package pools places, launches, replaces, stops and starts the machines.
package pools

import (
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Tasks returns a task for each launch on the record, and for each that is needed to bring a pool to its wanted count.
func Tasks(rec *record.Record) (tasks journal.Graph) {
	add := func(key, label string, launch record.Launch) {
		tasks = append(tasks, journal.Task{
			Key: key, Label: label, Kind: cloud.Instance, Launch: launch, Tokened: true, Write: write, Made: addNodes,
		})
	}
	for _, step := range rec.Steps {
		if step.IsLaunch() {
			add(step.Key, step.Label, step.Launch)
		}
	}
	number := rec.Attempts                         // a launch's key must never be used twice
	for _, chosen := range rec.Plan.Choice.Pools { // scarcest first
		for _, more := range shortfall(rec, chosen) {
			number++
			add(fmt.Sprintf("launch/%s/%d", chosen.Name, number), more.label, more.Launch)
		}
	}
	return tasks
}

// needed is a launch that the record does not have yet.
type needed struct {
	label string
	record.Launch
}

func shortfall(rec *record.Record, chosen placement.PoolChoice) []needed {
	missing := rec.Wanted[chosen.Name] - covered(rec, chosen.Name)
	switch {
	case missing <= 0:
		return nil
	case !rec.IsProtected():
		return firstLaunches(rec, chosen, missing)
	}
	launches := replacements(rec, chosen.Name, missing)
	for _, launch := range launches {
		missing -= launch.Count
	}
	if missing > 0 {
		more := record.Launch{Pool: chosen.Name, Count: missing, Home: homeOf(rec, chosen)}
		launches = append(launches, needed{chosen.Name + ", more", more})
	}
	return launches
}

// covered counts the machines that a pool has, or that a launch is on its way to give it.
// Until the environment is protected, a launch that loses a machine is made again whole, and so still counts.
func covered(rec *record.Record, pool string) (count int) {
	for _, step := range rec.Steps {
		switch {
		case step.Launch.Pool != pool:
		case step.State != record.StepDone || !rec.IsProtected():
			count += step.Launch.Count
		default:
			for _, id := range step.IDs {
				if node := rec.Node(id); node != nil && !node.State.Ending() {
					count++
				}
			}
		}
	}
	return count
}

// firstLaunches is one launch for a pool, or one for each zone of a spread pool.
func firstLaunches(rec *record.Record, chosen placement.PoolChoice, count int) (launches []needed) {
	choice := rec.Plan.Choice
	if !rec.Plan.Pool(chosen.Name).Spread || choice.Strategy == spec.Single {
		return []needed{{chosen.Name, record.Launch{Pool: chosen.Name, Count: count}}}
	}
	_, zones := chosen.Within(choice.Zones)
	for i, zone := range zones[:min(len(zones), count)] {
		share := record.Launch{Pool: chosen.Name, Count: (count + len(zones) - 1 - i) / len(zones), Home: zone}
		launches = append(launches, needed{fmt.Sprintf("%s, part %d", chosen.Name, i+1), share})
	}
	return launches
}

// replacements has a launch for each zone, for at most that many of the lost nodes that none is under way for.
func replacements(rec *record.Record, pool string, most int) (launches []needed) {
	for _, node := range rec.Nodes {
		handled := func(step record.Step) bool {
			return step.State != record.StepDone &&
				(slices.Contains(step.Launch.Replaces, node.ID) || slices.Contains(step.IDs, node.ID))
		}
		if most == 0 || node.Pool != pool || !node.State.Ending() || slices.ContainsFunc(rec.Steps, handled) {
			continue
		}
		i := slices.IndexFunc(launches, func(l needed) bool { return l.Home == node.Zone })
		if i < 0 {
			i = len(launches)
			launches = append(launches, needed{pool + ", replacement", record.Launch{Pool: pool, Home: node.Zone}})
		}
		launches[i].Count++
		launches[i].Replaces = append(launches[i].Replaces, node.ID)
		most--
	}
	return launches
}

// homeOf is the zone that a pool grows in: that of its machines or, if it has none, its first.
func homeOf(rec *record.Record, chosen placement.PoolChoice) string {
	if i := slices.IndexFunc(rec.Nodes, func(n record.Node) bool { return n.Pool == chosen.Name }); i >= 0 {
		return rec.Nodes[i].Zone
	}
	if _, zones := chosen.Within(rec.Zones); len(zones) > 0 {
		return zones[0]
	}
	return ""
}

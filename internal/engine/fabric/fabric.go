// Package fabric has the tasks that machines with EFA need: a placement group, a rule, and Elastic IPs.
package fabric

import (
	"context"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/access"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// groupKey names the step of a zone's placement group. AWS does not promise that an emptied one can change zone.
func groupKey(plan *record.Plan, zone string) string {
	return fmt.Sprintf("placement/%d", plan.SiteOf(zone))
}

// Tasks returns the tasks that must come before the launches, as those are placed now.
func Tasks(rec *record.Record) (tasks journal.Graph) {
	if !slices.ContainsFunc(rec.Plan.Pools, record.Pool.HasEFA) {
		return nil
	}
	rule := journal.Task{Key: "rules/efa", Label: "EFA rule", After: []string{access.GroupStep}}
	tasks = append(tasks, rule.Links(func(ctx context.Context, call journal.Call) error {
		return call.Cloud.AllowMembersOut(ctx, access.GroupID(call))
	}))
	for _, step := range rec.Steps {
		zone := step.Launch.Slot.Zone
		key := groupKey(&rec.Plan, zone)
		if zone != "" && rec.Plan.Pool(step.Launch.Pool).Clustered() && !tasks.Has(key) {
			group := journal.Task{
				Key: key, Label: "Placement group " + text.ShortZone(zone), Kind: cloud.PlacementGroup,
			}
			tasks = append(tasks, group.Makes(createGroup))
		}
	}
	return tasks
}

func createGroup(ctx context.Context, call journal.Call) (cloud.Resource, error) {
	name := fmt.Sprintf("zonedeck-%s-%s-%d", call.Record.BareName(), call.Record.ID, call.Step.Attempt)
	return call.Cloud.CreatePlacementGroup(ctx, name, call.Tags())
}

// GroupName returns the placement group that a launch goes into, if any.
func GroupName(call journal.Call) string {
	launch, plan := call.Step.Launch, &call.Record.Plan
	if !plan.Pool(launch.Pool).Clustered() {
		return ""
	}
	return call.ID(groupKey(plan, launch.Slot.Zone))
}

package network

import (
	"context"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// LearnZone is for a plan that leaves the zone to AWS. It makes the first subnet, and writes its zone into the plan.
func LearnZone(ctx context.Context, r *journal.Run) error {
	rec, first := r.View(), subnet{}
	if rec.Zones[0] != record.UnknownZone {
		return nil
	}
	if err := r.Build(ctx, journal.Graph{vpc(), first.create(&rec.Plan)}.In(record.NetworkStage)); err != nil {
		return err
	}
	var found []cloud.Resource
	err := wait.Poll(ctx, "the subnet's zone", wait.FreshFor, func() (_ bool, err error) {
		found, err = r.Cloud.Find(ctx, cloud.Query{Kind: cloud.Subnet, IDs: r.View().Step(first.key()).IDs})
		return len(found) > 0, err
	})
	if err != nil {
		return err
	}
	return r.Commit(func(rec *record.Record) {
		rec.Zones = []string{found[0].Zone}
		confine(&rec.Plan, found[0].Zone)
		rec.Step(first.key()).Label = first.label(&rec.Plan)
	})
}

// confine replaces the plan's slices rather than changing them, since copies of the record share them.
func confine(plan *record.Plan, zone string) {
	zones := []string{zone}
	plan.Sites = []record.Site{{Zone: zone, Public: plan.Sites[0].Public, Private: plan.Sites[0].Private}}
	plan.Choice.Zones, plan.Choice.Allowed = zones, zones
	plan.Choice.Pools = slices.Clone(plan.Choice.Pools)
	for i := range plan.Choice.Pools {
		pool := &plan.Choice.Pools[i]
		pool.Offers = slices.Clone(pool.Offers)
		for j := range pool.Offers {
			pool.Offers[j].Zones = zones
		}
	}
}

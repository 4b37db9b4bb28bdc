package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

// clearWay removes as much of what a failover abandoned as must go before the next try.
// An empty subnet costs nothing, may be wanted again, and is not worth waiting for now.
func (r *run) clearWay(ctx context.Context) error {
	switch plan := r.view().Plan; {
	case plan.Sites[0].Public == plan.Sites[len(plan.Sites)-1].Public: // zones that share a range cannot both have it
		return r.tidy(ctx)
	case plan.NATGateways(1) > 0: // it bills, and its address is scarce
		return r.tidy(ctx, cloud.Subnet)
	}
	return r.releaseStrays(ctx)
}

// releaseStrays stops abandoned machines from billing, without waiting for them to go.
func (r *run) releaseStrays(ctx context.Context) error {
	rec := r.view()
	var ids []string
	for _, stray := range rec.Strays {
		if stray.Kind == cloud.Instance && !stray.Released {
			ids = append(ids, stray.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	if err := r.terminate(ctx, ids); err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) {
		for i := range rec.Strays {
			rec.Strays[i].Released = rec.Strays[i].Kind == cloud.Instance
		}
	})
}

// terminate passes over machines that are long gone, any one of which fails a whole batch.
func (r *run) terminate(ctx context.Context, ids []string) error {
	err := persist(ctx, "release", newest(r.view()), func() error { return r.cloud.Terminate(ctx, ids) })
	switch half := len(ids) / 2; {
	case cloud.KindOf(err) != cloud.NotFound:
		return err
	case half > 0:
		return errors.Join(r.terminate(ctx, ids[:half]), r.terminate(ctx, ids[half:]))
	}
	return nil
}

// tidy removes the abandoned zones' parts, but for the kinds that are spared,
// and whatever else bears the environment's tag that no step accounts for.
func (r *run) tidy(ctx context.Context, spared ...cloud.Kind) error {
	if r.view().EverReady() {
		return nil // from then on, only a delete removes anything
	}
	tasks := r.networkTasks()
	unwanted := func(step record.Step) bool {
		return !isLaunch(step) && !slices.Contains(spared, step.Kind) && !slices.ContainsFunc(tasks, func(t task) bool { return t.key == step.Key })
	}
	if rec := r.view(); !rec.Untidy && !slices.ContainsFunc(rec.Steps, unwanted) {
		return nil
	}
	err := r.commit(func(rec *record.Record) {
		for i := range rec.Steps {
			if unwanted(rec.Steps[i]) {
				abandon(rec, &rec.Steps[i])
			}
		}
		rec.Steps = slices.DeleteFunc(rec.Steps, unwanted)
	})
	if err != nil {
		return err
	}
	if err := r.tearDown(ctx, onlyStrays, nil); err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) { rec.Strays, rec.Removals, rec.Untidy = nil, nil, false })
}

// keepStuckSubnets reports whether a tidy failed on nothing but subnets, and if so leaves those for the delete.
// They cost nothing, and what holds one, such as GuardDuty's endpoint, may be of use to the rest of the VPC.
func keepStuckSubnets(rec *record.Record) bool {
	var kept []record.Stray
	for _, removal := range rec.Removals {
		switch {
		case removal.State == record.RemovalGone:
		case removal.State == record.RemovalStuck && removal.Kind == cloud.Subnet:
			kept = append(kept, record.Stray{Kind: removal.Kind, ID: removal.ID})
		default:
			return false
		}
	}
	if len(kept) > 0 {
		rec.Strays, rec.Removals = kept, nil
	}
	return len(kept) > 0
}

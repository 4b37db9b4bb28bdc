package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/expiry"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// errRelaunch means that a launch step was sent back to be placed again.
var errRelaunch = errors.New("a launch must be placed again")

func isLaunch(step record.Step) bool { return step.Launch.Count > 0 }

// unsent reports whether a launch has made nothing for certain, so that its request may still change.
func unsent(step record.Step) bool {
	return isLaunch(step) && len(step.IDs) == 0 && step.Doubt.IsZero()
}

func addLaunch(rec *record.Record, label string, launch record.Launch) {
	rec.Attempts++
	rec.Steps = append(rec.Steps, record.Step{
		Key: fmt.Sprintf("launch/%s/%d", launch.Pool, rec.Attempts), Label: label, Kind: cloud.Instance,
		State: record.StepWaiting, Attempt: rec.Attempts, Launch: launch,
	})
}

// addLaunches gives a new record one launch for each pool, scarcest first, or one for each zone of a spread pool.
func addLaunches(rec *record.Record) {
	choice := rec.Plan.Choice
	for _, chosen := range choice.Pools {
		pool := rec.Plan.Pool(chosen.Name)
		_, zones := chosen.Within(choice.Zones)
		if !pool.Spread || choice.Strategy == spec.Single {
			addLaunch(rec, pool.Name, record.Launch{Pool: pool.Name, Count: pool.Count})
			continue
		}
		for i, zone := range zones[:min(len(zones), pool.Count)] {
			share := (pool.Count + len(zones) - 1 - i) / len(zones)
			addLaunch(rec, fmt.Sprintf("%s, part %d", pool.Name, i+1), record.Launch{Pool: pool.Name, Count: share, Home: zone})
		}
	}
}

// launchAll starts the launches one after another, so that a refusal wastes least, and then waits for all together.
func (r *run) launchAll(ctx context.Context) error {
	for _, step := range r.view().Steps {
		if !isLaunch(step) {
			continue
		}
		if unsent(step) && !step.Launch.Expires.Equal(r.view().Expires) {
			r.note(func(rec *record.Record) { rec.Step(step.Key).Launch.Expires = rec.Expires })
		}
		err := r.make(ctx, task{key: step.Key, kind: cloud.Instance, tokened: true, write: r.launch})
		if err == nil && len(step.IDs) == 0 {
			err = r.catchUpDeadline(ctx)
		}
		switch cloud.KindOf(err) {
		case cloud.NoCapacity:
			return r.relaunch(step.Key, err)
		case cloud.TokenSpent:
			return r.relaunch(step.Key, nil)
		case cloud.OverQuota:
			return r.meetQuota(ctx, step, err)
		default:
			if err != nil {
				return err
			}
		}
	}
	return r.awaitMachines(ctx)
}

func (r *run) launch(ctx context.Context, step record.Step) (_ []cloud.Resource, err error) {
	rec := r.view()
	pool, slot := rec.Plan.Pool(step.Launch.Pool), step.Launch.Slot
	parts := tagsFor(rec, step, rec.Name+"-"+pool.Name, pool.Tags)
	request := cloud.Launch{
		Token: clientToken(rec.ID, step), Count: step.Launch.Count, Type: slot.Type, Image: pool.Image, RootGiB: pool.RootGiB,
		Subnet: r.id(subnetStep(siteOf(&rec.Plan, slot.Zone), pool.Private)), Group: r.id(groupStep), Public: !pool.Private,
		KeyName: cmp.Or(rec.Plan.Spec.SSH.KeyName, uniqueName(rec)), InstanceProfile: pool.InstanceProfile,
		Spot: pool.Spot, Reservation: pool.Reservation, CapacityBlock: pool.CapacityBlock,
		UserData: pool.UserData, Template: pool.Template, Tags: maps.Clone(parts), PartTags: parts,
	}
	request.Tags[cloud.TagPool], request.Tags[cloud.TagUser] = pool.Name, pool.Image.User
	if deadline := step.Launch.Expires; !deadline.IsZero() {
		maps.DeleteFunc(request.Tags, func(key, _ string) bool { return !expiry.ReadableTag(key) })
		request.SelfDestruct, request.Tags[cloud.TagExpires] = true, expiryTag(deadline)
		if request.UserData, err = expiry.UserData(pool.UserData, deadline); err != nil {
			return nil, err
		}
	}
	return r.cloud.Launch(ctx, request)
}

// awaitMachines polls, in one batch, until every launch is running or one has died.
func (r *run) awaitMachines(ctx context.Context) error {
	everReady := r.view().EverReady()
	awaited := func(step record.Step) bool { return isLaunch(step) && (!everReady || step.State != record.StepDone) }
	return poll(ctx, "the machines to run", bootLimit, func() (bool, error) {
		steps := slices.DeleteFunc(r.view().Steps, func(step record.Step) bool { return !awaited(step) })
		var ids []string
		for _, step := range steps {
			ids = append(ids, step.IDs...)
		}
		if len(ids) == 0 {
			return true, nil
		}
		found, err := r.cloud.Find(ctx, cloud.Query{Kind: cloud.Instance, IDs: ids})
		if err != nil {
			return false, err
		}
		seen := byID(found)
		if err := r.commit(func(rec *record.Record) { updateNodes(rec, found); finishLaunches(rec, seen) }); err != nil {
			return false, err
		}
		for _, step := range steps {
			if err := r.checkAlive(step, seen); err != nil {
				return false, err
			}
		}
		return !slices.ContainsFunc(r.view().Steps, func(step record.Step) bool { return isLaunch(step) && step.State != record.StepDone }), nil
	})
}

// checkAlive deals with a launch that has lost a machine.
func (r *run) checkAlive(step record.Step, seen map[string]cloud.Resource) error {
	earlier := step.Made.Before(r.began)
	for _, id := range step.IDs {
		instance, listed := seen[id]
		switch {
		case !listed && earlier && time.Since(step.Made) > freshFor && time.Since(r.began) > settling:
			r.note(func(rec *record.Record) { rec.Node(id).State = cloud.Terminated })
			return r.relaunch(step.Key, nil)
		case !instance.State.Ending():
		case instance.Failure != nil && instance.Failure.Kind == cloud.NoCapacity:
			return r.relaunch(step.Key, instance.Failure)
		case earlier:
			return r.relaunch(step.Key, nil)
		default:
			if err := r.relaunch(step.Key, nil); !errors.Is(err, errRelaunch) {
				return err
			}
			return r.failStep(step.Key, endedEarly(instance))
		}
	}
	return nil
}

// finishLaunches marks as done the launches whose machines have all started, and drops the lost nodes that they replace.
func finishLaunches(rec *record.Record, seen map[string]cloud.Resource) {
	notStarted := func(id string) bool {
		instance, listed := seen[id]
		return !listed || instance.State == cloud.Pending || instance.State.Ending()
	}
	var replaced []string
	for i := range rec.Steps {
		step := &rec.Steps[i]
		if isLaunch(*step) && step.State != record.StepDone && len(step.IDs) > 0 && !slices.ContainsFunc(step.IDs, notStarted) {
			step.State, step.Finished = record.StepDone, time.Now()
			replaced = append(replaced, step.Launch.Replaces...)
		}
	}
	if len(replaced) > 0 {
		dropReplaced(rec, replaced)
	}
}

func addNodes(rec *record.Record, step record.Step, instances []cloud.Resource) {
	pool := rec.Plan.Pool(step.Launch.Pool)
	for _, instance := range instances {
		rec.Nodes = append(rec.Nodes, record.Node{
			ID: instance.ID, Name: freeNodeName(rec, pool.Name), Pool: pool.Name, Type: step.Launch.Slot.Type, Zone: step.Launch.Slot.Zone,
			User: pool.Image.User, Spot: pool.Spot, DiskGiB: pool.RootGiB, Price: pool.PriceIn(step.Launch.Slot),
			State: cloud.Pending, PrivateIP: instance.Machine.PrivateIP, Launched: step.Made,
		})
	}
	// In the file's order, so that a node's number does not depend on which launched first.
	place := func(n record.Node) int {
		return slices.IndexFunc(rec.Plan.Pools, func(pool record.Pool) bool { return pool.Name == n.Pool })
	}
	slices.SortStableFunc(rec.Nodes, func(a, b record.Node) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(len(a.Name), len(b.Name)), cmp.Compare(a.Name, b.Name))
	})
}

// freeNodeName is the pool's name with the lowest number that no live node has.
func freeNodeName(rec *record.Record, pool string) string {
	taken := map[string]bool{}
	for i := range rec.Nodes {
		taken[rec.Nodes[i].Name] = taken[rec.Nodes[i].Name] || !rec.Nodes[i].State.Ending()
	}
	for n := 1; ; n++ {
		if name := fmt.Sprintf("%s-%d", pool, n); !taken[name] {
			return name
		}
	}
}

// updateNodes copies what AWS says of the instances onto their nodes.
func updateNodes(rec *record.Record, instances []cloud.Resource) {
	rec.Observed = time.Now()
	for _, instance := range instances {
		node := rec.Node(instance.ID)
		if node == nil {
			continue
		}
		node.State, node.PublicIP, node.Reason = instance.State, instance.Machine.PublicIP, ""
		node.PrivateIP = cmp.Or(instance.Machine.PrivateIP, node.PrivateIP)
		if instance.Machine.Type != node.Type { // resized by hand
			node.Type, node.Price = instance.Machine.Type, nil
		}
		if instance.Machine.Launched.After(node.Launched) {
			node.Launched = instance.Machine.Launched
		}
		if instance.State.Ending() && instance.Failure != nil {
			node.Reason = text.Line(instance.Failure.Message)
		}
	}
}

func byID(resources []cloud.Resource) map[string]cloud.Resource {
	index := make(map[string]cloud.Resource, len(resources))
	for _, res := range resources {
		index[res.ID] = res
	}
	return index
}

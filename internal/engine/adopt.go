package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// rebuild makes a record from tags alone. It counts as having been ready, since it may hold someone's work.
func rebuild(id string, resources []cloud.Resource) *record.Record {
	now := time.Now()
	rec := &record.Record{
		Version: record.Version, ID: id, Name: id, Adopted: true, Goal: record.Up, Phase: record.Ready,
		Created: now, Readied: now, Observed: now, Expires: latestDeadline(resources), Spent: record.Spent{Until: now, Unknown: true},
	}
	slices.SortStableFunc(resources, func(a, b cloud.Resource) int {
		return cmp.Or(cmp.Compare(slices.Index(madeKinds, b.Kind), slices.Index(madeKinds, a.Kind)), a.Machine.Launched.Compare(b.Machine.Launched))
	})
	for _, res := range resources {
		if name := res.Tags[cloud.TagName]; rec.Name == id && spec.CheckName(name) == nil {
			rec.Name = name
		}
		rec.Owner = cmp.Or(rec.Owner, res.Tags[cloud.TagOwner])
		adoptResource(rec, res)
	}
	slices.Sort(rec.Zones)
	updateNodes(rec, resources)
	return rec
}

// adoptReplacements takes in the machines that the environment's maker has launched since it was adopted.
func adoptReplacements(rec *record.Record, machines []cloud.Resource) {
	for _, machine := range machines {
		if machine.State.Ending() || rec.Node(machine.ID) != nil {
			continue
		}
		lost := func(n record.Node) bool { return n.State.Ending() && n.Pool == machine.Tags[cloud.TagPool] }
		if i := slices.IndexFunc(rec.Nodes, lost); i >= 0 {
			dropReplaced(rec, []string{rec.Nodes[i].ID})
		}
		adoptResource(rec, machine)
		updateNodes(rec, []cloud.Resource{machine})
	}
}

func adoptResource(rec *record.Record, res cloud.Resource) {
	label := res.Kind.Label()
	rec.Steps = append(rec.Steps, record.Step{
		Key: "adopted/" + res.ID, Label: strings.ToUpper(label[:1]) + label[1:], Kind: res.Kind, State: record.StepDone, IDs: []string{res.ID},
	})
	if res.Kind == cloud.Subnet && !slices.Contains(rec.Zones, res.Zone) {
		rec.Zones = append(rec.Zones, res.Zone)
	}
	if res.Kind == cloud.Instance {
		adoptNode(rec, res)
	}
}

func adoptNode(rec *record.Record, instance cloud.Resource) {
	pool, user := instance.Tags[cloud.TagPool], instance.Tags[cloud.TagUser]
	if spec.CheckName(pool) != nil {
		pool = "node"
	}
	if !validUser.MatchString(user) {
		user = "ubuntu"
	}
	rec.Nodes = append(rec.Nodes, record.Node{
		ID: instance.ID, Name: freeNodeName(rec, pool), Pool: pool, Type: instance.Machine.Type, Zone: instance.Zone, User: user, Spot: instance.Machine.Spot,
	})
	if launched := instance.Machine.Launched; !launched.IsZero() && launched.Before(rec.Created) {
		rec.Created = launched
	}
}

// Adopt finds an environment in the target's region by its name or ID, and records it, under another name if as is given.
func (e *Engine) Adopt(ctx context.Context, t Target, nameOrID, as string) (Snapshot, error) {
	discovery, err := e.Discover(ctx, t, false)
	if err := cmp.Or(err, discovery.Err()); err != nil {
		return Snapshot{}, err
	}
	matches := slices.DeleteFunc(slices.Clone(discovery.Found), func(f Found) bool { return f.ID != nameOrID })
	if len(matches) == 0 {
		matches = slices.DeleteFunc(discovery.Found, func(f Found) bool { return f.Name != nameOrID })
	}
	switch {
	case len(matches) == 0:
		return Snapshot{}, errorf(Usage, "nothing in this region is tagged as %q; search them all with: zonedeck list --discover --all-regions", nameOrID)
	case len(matches) > 1:
		lines := make([]string, len(matches))
		for i, f := range matches {
			lines[i] = fmt.Sprintf("  %s  made by %s", f.ID, f.Owner)
		}
		return Snapshot{}, errorf(Usage, "%d environments are named %s:\n%s\nAdopt one by its ID: zonedeck adopt ID", len(matches), nameOrID, strings.Join(lines, "\n"))
	case matches[0].LocalName != "":
		return e.Get(matches[0].LocalName)
	}
	rec := &matches[0].Record
	rec.Name = cmp.Or(as, rec.Name)
	if err := spec.CheckName(rec.Name); err != nil {
		return Snapshot{}, outcome.Wrap(Usage, err)
	}
	unlock, err := e.claimNew(rec.Name)
	if outcome.Of(err) == Usage {
		return Snapshot{}, errorf(Usage, "another environment here is named %s; adopt this one under a new name: zonedeck adopt %s --as NAME", rec.Name, rec.ID)
	} else if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	return snapshot(rec, false), e.Store.Put(rec)
}

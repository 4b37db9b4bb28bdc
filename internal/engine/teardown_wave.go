package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

// waitsFor lists, by kind, the kinds that must have gone first. A VPC waits for all.
var waitsFor = map[cloud.Kind][]cloud.Kind{
	cloud.Volume:           {cloud.Instance},
	cloud.NetworkInterface: {cloud.Instance},
	cloud.Address:          {cloud.NATGateway},
	cloud.SecurityGroup:    {cloud.Instance, cloud.Endpoint, cloud.NetworkInterface},
	cloud.Subnet:           {cloud.Instance, cloud.NATGateway, cloud.Endpoint, cloud.NetworkInterface},
	cloud.RouteTable:       {cloud.Instance}, // not a must, but a shutdown script may still need the network
	cloud.InternetGateway:  {cloud.Instance, cloud.NATGateway},
}

// goesSlowly reports whether AWS only starts to delete that kind when asked.
func goesSlowly(kind cloud.Kind) bool {
	return kind == cloud.Instance || kind == cloud.NATGateway || kind == cloud.Endpoint
}

// wave looks at what is going or not yet seen, and then removes all that nothing holds back.
func (t *teardown) wave(ctx context.Context) (progress bool, err error) {
	before := t.removals()
	unseen := t.look(ctx)
	if lockedOut(unseen) {
		return false, unseen
	}
	holding := map[cloud.Kind]bool{}
	for _, d := range t.items {
		holding[d.Kind] = holding[d.Kind] || d.open()
	}
	held := func(kind cloud.Kind) bool {
		if kind == cloud.VPC {
			return t.anyButVPCOpen() || t.unread != nil
		}
		return slices.ContainsFunc(waitsFor[kind], func(first cloud.Kind) bool { return holding[first] })
	}
	var batches [][]*doomed
	var instances []*doomed
	for _, d := range t.items {
		switch {
		case d.removal.State != record.RemovalWaiting || !d.seen || held(d.Kind):
		case t.reasonToSpare(d.Kind) != "":
			d.become(record.RemovalStuck)
			d.spared, d.removal.Error = true, t.reasonToSpare(d.Kind)
		case d.Kind == cloud.Instance:
			instances = append(instances, d)
		default:
			batches = append(batches, []*doomed{d})
		}
	}
	if len(instances) > 0 {
		batches = append(batches, instances)
	}
	errs := make([]error, len(batches))
	inParallel(batches, func(i int, batch []*doomed) { errs[i] = t.remove(ctx, batch) })
	return !slices.Equal(before, t.removals()), cmp.Or(cmp.Or(errs...), unseen)
}

// reasonToSpare says why a kind that AWS would let go must stay, if it must.
func (t *teardown) reasonToSpare(kind cloud.Kind) string {
	switch {
	case kind == cloud.RouteTable && t.scope == everything && t.machineStuck():
		return "kept, so that the machine can still be reached"
	case kind == cloud.VPC && !t.env.Expires.IsZero() && slices.ContainsFunc(t.items, (*doomed).stuck):
		return "kept, since gc finds the rest by its deadline"
	}
	return ""
}

// look reads, by ID, what is on its way out or has not been seen yet.
func (t *teardown) look(ctx context.Context) error {
	watched := map[cloud.Kind][]string{}
	var kinds []cloud.Kind
	for _, d := range t.items {
		if d.removal.State == record.RemovalGoing || d.open() && !d.seen {
			if watched[d.Kind] == nil {
				kinds = append(kinds, d.Kind)
			}
			watched[d.Kind] = append(watched[d.Kind], d.ID)
		}
	}
	errs := make([]error, len(kinds))
	inParallel(kinds, func(i int, kind cloud.Kind) {
		asked := time.Now()
		found, err := t.cloud.Find(ctx, cloud.Query{Kind: kind, IDs: watched[kind]})
		blind := cloud.KindOf(err) == cloud.Denied && !goesSlowly(kind) // then its deletion's own answer has to do
		if err != nil && !blind {
			for _, id := range watched[kind] { // it bills, so it is told to go unseen
				t.byID[id].seen = t.byID[id].seen || goesSlowly(kind)
			}
			errs[i] = err
			return
		}
		listed := byID(found)
		for _, id := range watched[kind] {
			d := t.byID[id]
			res, ok := listed[id]
			switch {
			case blind:
				d.seen = true
			case res.State == cloud.Terminated, !ok && d.absenceProves(asked):
				d.become(record.RemovalGone)
			case ok:
				d.Resource, d.seen = res, true
			}
		}
	})
	return cmp.Or(errs...)
}

// remove asks AWS to delete one resource, or a batch of instances. It returns only the failures that are not the resource's own.
func (t *teardown) remove(ctx context.Context, batch []*doomed) (err error) {
	asked := time.Now()
	if batch[0].Kind == cloud.Instance {
		ids := make([]string, len(batch))
		for i, d := range batch {
			ids[i] = d.ID
		}
		err = t.cloud.Terminate(ctx, ids)
	} else {
		err = t.cloud.Remove(ctx, batch[0].Resource)
	}
	kind := cloud.KindOf(err)
	switch {
	case ctx.Err() != nil && err != nil:
		return ctx.Err()
	case lockedOut(err), kind == cloud.Throttled, kind == cloud.Unanswered, kind == cloud.Unreachable:
		return err
	case err != nil && len(batch) > 1: // one bad instance must not keep the others running
		half := len(batch) / 2
		return errors.Join(t.remove(ctx, batch[:half]), t.remove(ctx, batch[half:]))
	}
	for _, d := range batch {
		switch {
		case err == nil && goesSlowly(d.Kind):
			d.become(record.RemovalGoing)
		case err == nil:
			d.accepted = true
			d.become(record.RemovalGone)
		case kind == cloud.NotFound && d.absenceProves(asked):
			d.become(record.RemovalGone)
		case kind == cloud.NotFound:
		case kind == cloud.InUse:
			d.blocked++
		default:
			d.become(record.RemovalStuck)
			d.removal.Error = firstLine(err)
		}
	}
	return nil
}

package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// List returns the environments that are not deleted, by name, from the database alone.
func (e *Engine) List() ([]Snapshot, error) {
	records, err := e.Store.List()
	snapshots := make([]Snapshot, 0, len(records))
	for i := range records {
		if s := e.current(&records[i]); s.Status != record.Deleted {
			snapshots = append(snapshots, s)
		}
	}
	return snapshots, err
}

// Get returns one environment, deleted or not, from the database alone.
func (e *Engine) Get(name string) (Snapshot, error) {
	rec, err := e.load(name)
	if err != nil {
		return Snapshot{}, err
	}
	return e.current(rec), nil
}

// current tells a running operation from an interrupted one.
func (e *Engine) current(rec *record.Record) Snapshot {
	owned := rec.Busy() && !e.Store.IfUnlocked(rec.Name, func() {
		// Its owner may have finished between the read and this look at the lock.
		if latest, err := e.Store.Get(rec.Name); err == nil && latest != nil {
			rec = latest
		}
	})
	return snapshot(rec, owned)
}

// Refresh compares an environment with AWS and stores what has drifted. If AWS
// cannot be read, it returns the record as it is (Observed gives its age) beside the error.
func (e *Engine) Refresh(ctx context.Context, profile, name string) (Snapshot, error) {
	stored, err := e.Get(name)
	if err != nil || stored.Goal == record.Down || stored.Status == record.Creating {
		return stored, err
	}
	rec := new(stored.Clone())
	_, apply, err := e.readDrift(ctx, profile, rec)
	if err != nil {
		return stored, err
	}
	rec.Spent = rec.SpentBy(time.Now())
	apply(rec)
	rec.Revision++
	// An operation that is under way, or has come between, knows better.
	e.Store.IfUnlocked(name, func() { err = e.Store.Replace(rec, stored.Revision) })
	return snapshot(rec, false), err
}

// observedRun starts a run on a claimed record, having brought it up to date with AWS.
func (e *Engine) observedRun(ctx context.Context, profile string, rec *record.Record, observe Observer) (*run, error) {
	c, apply, err := e.readDrift(ctx, profile, rec)
	if err != nil {
		return nil, err
	}
	r := e.newRun(c, rec, observe)
	return r, r.commit(apply)
}

// readDrift connects to the record's account, and returns the change that brings the record up to date.
func (e *Engine) readDrift(ctx context.Context, profile string, rec *record.Record) (Cloud, func(*record.Record), error) {
	var (
		found   []cloud.Resource
		tagged  *future[[]cloud.Resource]
		absent  []string
		readErr error
		prices  map[bool]*future[[]record.Price]
	)
	c, _, err := e.connectTo(ctx, rec, profile, func(c Cloud) {
		prices = e.priceUnknownNodes(ctx, c, rec)
		tagged = start(ctx, func(ctx context.Context) ([]cloud.Resource, error) {
			if !rec.Adopted { // only its maker launches machines, so that one's record has them all
				return nil, nil
			}
			return c.Find(ctx, cloud.Query{Kind: cloud.Instance, Environment: rec.ID})
		})
		found, absent, readErr = findRecorded(ctx, c, rec)
	})
	if err != nil {
		return nil, nil, err
	}
	machines, err := tagged.wait()
	if err := cmp.Or(readErr, err); err != nil {
		return nil, nil, withAdvice(err, c.Profile())
	}
	priced := map[bool]record.Pool{}
	for spot, lookup := range prices {
		priced[spot] = record.Pool{Prices: lookup.orZero()}
	}
	return c, func(rec *record.Record) {
		updateNodes(rec, found)
		rec.Missing = nil
		for _, id := range absent {
			if node := rec.Node(id); node == nil {
				rec.Missing = append(rec.Missing, id)
			} else if node.State != cloud.Terminated {
				node.State, node.PublicIP, node.Reason = cloud.Terminated, "", "AWS no longer lists it"
			}
		}
		adoptReplacements(rec, machines)
		for i := range rec.Nodes {
			node := &rec.Nodes[i]
			node.Price = cmp.Or(node.Price, priced[node.Spot].PriceIn(placement.Slot{Zone: node.Zone, Type: node.Type}))
		}
		if deadline := latestDeadline(found); deadline.After(rec.Expires) && !rec.Expires.IsZero() {
			rec.Expires = deadline // extended from another computer
		}
	}, nil
}

// findRecorded reads the machines, the VPC and the NAT gateways by ID. absent
// lists those that are gone, which it believes only after a second read.
func findRecorded(ctx context.Context, c Cloud, rec *record.Record) (found []cloud.Resource, absent []string, err error) {
	const secondLookAfter = 500 * time.Millisecond
	kinds := []cloud.Kind{cloud.Instance, cloud.VPC, cloud.NATGateway}
	for look := range 2 {
		asked, lists, errs := time.Now(), make([][]cloud.Resource, len(kinds)), make([]error, len(kinds))
		inParallel(kinds, func(i int, kind cloud.Kind) {
			if ids := rec.IDs(kind); len(ids) > 0 {
				lists[i], errs[i] = c.Find(ctx, cloud.Query{Kind: kind, IDs: ids})
			}
		})
		if err := cmp.Or(errs...); err != nil {
			return nil, nil, err
		}
		found, absent = append(found, slices.Concat(lists...)...), nil
		listed, news := byID(found), false
		for _, step := range rec.Steps {
			for _, id := range step.IDs {
				res, ok := listed[id]
				unlisted := !ok && slices.Contains(kinds, step.Kind) && asked.Sub(step.Made) > settling
				expected := step.State == record.StepDone || step.Kind == cloud.Instance && asked.Sub(step.Made) > freshFor
				if expected && (unlisted || res.Kind != cloud.Instance && res.State.Ending()) {
					node := rec.Node(id)
					absent, news = append(absent, id), news || !slices.Contains(rec.Missing, id) && (node == nil || node.State != cloud.Terminated)
				}
			}
		}
		if !news || look > 0 {
			break
		}
		if err := wait.Sleep(ctx, secondLookAfter); err != nil {
			return nil, nil, err
		}
	}
	return found, absent, nil
}

// priceUnknownNodes looks up, by market, the prices that were missing at launch or adoption.
func (e *Engine) priceUnknownNodes(ctx context.Context, c Cloud, rec *record.Record) map[bool]*future[[]record.Price] {
	types := map[bool][]string{}
	for _, node := range rec.LiveNodes() {
		if node.Price == nil && !slices.Contains(types[node.Spot], node.Type) {
			types[node.Spot] = append(types[node.Spot], node.Type)
		}
	}
	lookups := map[bool]*future[[]record.Price]{}
	for spot, names := range types {
		lookups[spot] = e.startPricing(ctx, c, names, spot)
	}
	return lookups
}

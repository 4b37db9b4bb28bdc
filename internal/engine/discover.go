package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Tags can be written by anyone in the account, and these two end up in file names, filters and ssh's arguments.
var (
	validID   = regexp.MustCompile(`^[0-9a-f]{8,32}$`)
	validUser = regexp.MustCompile(`^[a-zA-Z_][a-zA-Z0-9_.-]{0,31}$`)
)

// Found is an environment as its tags describe it.
type Found struct {
	Snapshot
	// LocalName is its name in this computer's database, if it is there.
	LocalName string
	// Own is set if the caller made it.
	Own bool
}

// Discovery is what a search by tag found.
type Discovery struct {
	Found []Found // by region, then name
	// Unanswered has the regions that could not be searched, and may hold more.
	Unanswered map[string]error
}

// Err reports the regions that could not be searched, if any.
func (d Discovery) Err() error {
	var errs []error
	for _, region := range slices.Sorted(maps.Keys(d.Unanswered)) {
		errs = append(errs, fmt.Errorf("%s did not answer, and may hold more: %w", region, d.Unanswered[region]))
	}
	return errors.Join(errs...)
}

// Discover finds environments by their ID tag, in the target's region or in every enabled one.
func (e *Engine) Discover(ctx context.Context, t Target, allRegions bool) (Discovery, error) {
	resolved, err := e.Resolve(ctx, t)
	regions := []string{resolved.Region}
	if allRegions {
		var all []cloud.Region
		all, err = e.Regions(ctx, t)
		regions = nil
		for _, region := range all {
			if region.Enabled {
				regions = append(regions, region.Name)
			}
		}
	}
	if err != nil {
		return Discovery{}, err
	}
	local, _ := e.Store.List() // a damaged database must not stand in the way: this is how one recovers from it
	found, errs := make([][]Found, len(regions)), make([]error, len(regions))
	inParallel(regions, func(i int, region string) {
		found[i], errs[i] = lookUp(ctx, e, Target{t.Profile, region}, func(c Cloud) ([]Found, error) { return discoverIn(ctx, c, local) })
	})
	discovery := Discovery{Found: slices.Concat(found...), Unanswered: map[string]error{}}
	for i, err := range errs {
		if err != nil {
			discovery.Unanswered[regions[i]] = err
		}
	}
	return discovery, nil
}

func discoverIn(ctx context.Context, c Cloud, local []record.Record) ([]Found, error) {
	asking := start(ctx, c.Identity)
	inv := takeInventory(ctx, c, cloud.Query{Environment: cloud.AnyEnvironment}, madeKinds)
	identity, err := asking.wait()
	if err := cmp.Or(err, inv.err(func(kind cloud.Kind) bool { return kind == cloud.VPC || kind == cloud.Instance })); err != nil {
		return nil, err
	}
	groups := map[string][]cloud.Resource{}
	for _, res := range inv.resources {
		if id := res.Tags[cloud.TagID]; validID.MatchString(id) && !res.Implicit && !res.State.Ending() {
			groups[id] = append(groups[id], res)
		}
	}
	var found []Found
	for id, resources := range groups {
		rec := rebuild(id, resources)
		rec.Account, rec.Region, rec.Profile = identity.Account, c.Region(), c.Profile()
		f := Found{Snapshot: snapshot(rec, false), Own: rec.Owner == identity.ARN}
		if i := slices.IndexFunc(local, func(r record.Record) bool { return r.ID == id && r.Phase != record.Deleted }); i >= 0 {
			// An assumed role's ARN can differ from run to run, so having made it here counts too.
			f.LocalName, f.Own = local[i].Name, f.Own || !local[i].Adopted && sameRole(rec.Owner, identity.ARN)
		}
		found = append(found, f)
	}
	slices.SortFunc(found, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID)) })
	return found, nil
}

// sameRole reports whether two ARNs are sessions of one assumed role.
func sameRole(a, b string) bool {
	role := func(arn string) string { return arn[:strings.LastIndex(arn, "/")+1] }
	return strings.Contains(a, ":assumed-role/") && role(a) == role(b)
}

// Expired lists those that gc would delete: the caller's own, unless allOwners is set.
func (d Discovery) Expired(allOwners bool) []Found {
	return slices.DeleteFunc(slices.Clone(d.Found), func(f Found) bool { return f.Status != record.Expired || !f.Own && !allOwners })
}

// Collect deletes an expired environment, with or without a record of it. It reads the
// tags again first, in case the deadline was extended while the user was being asked.
func (e *Engine) Collect(ctx context.Context, profile string, f Found, observe Observer) (Snapshot, error) {
	rec, unrecorded := new(f.Clone()), f.LocalName == ""
	if !unrecorded {
		stored, unlock, err := e.claim(f.LocalName)
		if err != nil {
			return f.Snapshot, err
		}
		defer unlock()
		if unrecorded = stored.ID != f.ID; !unrecorded {
			rec = stored
		}
	}
	var tagged *inventory
	_, identity, err := e.connectTo(ctx, rec, profile, func(c Cloud) {
		tagged = takeInventory(ctx, c, cloud.Query{Environment: f.ID}, deadlineKinds)
	})
	if err != nil {
		return f.Snapshot, err
	}
	if err := cmp.Or(checkClockForDeadlines(identity), cmp.Or(tagged.errs...)); err != nil {
		return f.Snapshot, err
	}
	if deadline := latestDeadline(tagged.resources); deadline.After(time.Now()) {
		return f.Snapshot, fmt.Errorf("%s has just been extended to %s, so it was left alone", f.Name, expiryTag(deadline))
	}
	return e.delete(ctx, profile, rec, unrecorded, observe)
}

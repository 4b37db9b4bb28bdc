package engine

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/engine/survey"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Discover finds environments by their ID tag, in the target's region or in every enabled one.
func (e *Engine) Discover(ctx context.Context, t Target, allRegions bool) (Discovery, error) {
	regions, err := e.regionsToSearch(ctx, t, allRegions)
	if err != nil {
		return Discovery{}, err
	}
	local, _ := e.Store.List() // a damaged database must not stand in the way: this is how one recovers from it
	return survey.Discover(ctx, e.Connector, t.Profile, regions, local), nil
}

// DiscoverPriced is Discover with what the machines cost, where that can be read.
func (e *Engine) DiscoverPriced(ctx context.Context, t Target, allRegions bool) (Discovery, error) {
	discovery, err := e.Discover(ctx, t, allRegions)
	discovery.Price(ctx, e.reader(), t.Profile)
	return discovery, err
}

func (e *Engine) regionsToSearch(ctx context.Context, t Target, all bool) (names []string, err error) {
	if !all {
		resolved, err := e.Resolve(ctx, t)
		return []string{resolved.Region}, err
	}
	regions, err := e.Regions(ctx, t)
	for _, region := range regions {
		if region.Enabled {
			names = append(names, region.Name)
		}
	}
	return names, err
}

// Adopt finds an environment in the target's region by its name or ID, and records it, as another name if one is given.
func (e *Engine) Adopt(ctx context.Context, t Target, nameOrID, as string) (Snapshot, error) {
	discovery, err := e.Discover(ctx, t, false)
	if err := cmp.Or(err, discovery.Err()); err != nil {
		return Snapshot{}, err
	}
	found, err := discovery.Pick(nameOrID)
	if err := cmp.Or(err, found.CheckFormat()); err != nil {
		return Snapshot{}, err
	}
	if found.LocalName != "" {
		return e.Get(found.LocalName)
	}
	rec := &found.Record
	rec.Name = cmp.Or(as, rec.Name)
	if err := spec.CheckName(rec.Name); err != nil {
		return Snapshot{}, outcome.Wrap(outcome.Usage, err)
	}
	unlock, err := e.claimNew(rec.Name)
	if outcome.Of(err) == outcome.Usage {
		return Snapshot{}, outcome.With(outcome.Usagef("another environment here is named %s", rec.Name),
			"adopt this one under a new name: %s", outcome.Run(outcome.VerbAdopt, rec.ID, "--as", "NAME"))
	} else if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	return rec.Snapshot(false), e.Store.Put(rec)
}

// Collect deletes an expired environment, with or without a record of it. It reads the
// tags again first, in case the deadline was extended while the user was being asked.
func (e *Engine) Collect(ctx context.Context, profile string, f Found, observe Observer) (Snapshot, error) {
	stillExpired := func(rec *record.Record) error { return e.checkStillExpired(ctx, profile, rec) }
	return e.deleteFound(ctx, profile, f, observe, stillExpired)
}

// DeleteFound deletes an environment that a search found, with or without a record of it.
func (e *Engine) DeleteFound(ctx context.Context, profile string, f Found, observe Observer) (Snapshot, error) {
	return e.deleteFound(ctx, profile, f, observe, func(*record.Record) error { return nil })
}

func (e *Engine) deleteFound(
	ctx context.Context, profile string, f Found, observe Observer, lastCheck func(*record.Record) error,
) (Snapshot, error) {
	if err := f.CheckFormat(); err != nil {
		return f.Snapshot, err
	}
	doomed := f.Record.Snapshot(false)
	doomed.Unrecorded = true
	if f.LocalName != "" {
		stored, unlock, err := e.claim(f.LocalName)
		if err != nil {
			return f.Snapshot, err
		}
		defer unlock()
		if stored.ID == f.ID {
			doomed = stored.Snapshot(false)
		}
	}
	if err := lastCheck(&doomed.Record); err != nil {
		return f.Snapshot, err
	}
	return e.delete(ctx, profile, doomed, observe)
}

func (e *Engine) checkStillExpired(ctx context.Context, profile string, rec *record.Record) error {
	var bearers []cloud.Resource
	var readErr error
	session, err := account.Reach(ctx, e.Connector, rec, profile, func(c cloud.Cloud) {
		bearers, readErr = deadline.Bearers(ctx, c, rec.ID)
	})
	if err := cmp.Or(err, deadline.CheckClock(session.Identity), readErr); err != nil {
		return err
	}
	if latest := deadline.Latest(bearers); latest.After(time.Now()) {
		return fmt.Errorf("%s has just been extended to %s, so it was left alone", rec.Name, cloud.ExpiryTag(latest))
	}
	return nil
}

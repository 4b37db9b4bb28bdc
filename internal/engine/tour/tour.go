// Package tour takes an environment from region to region, and empties those that it leaves.
package tour

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Tour is one run's way through the regions. What it leaves is emptied behind it, while the hunt goes on.
type Tour struct {
	run      *journal.Run
	behind   context.Context
	stop     func()
	emptying map[string]*wait.Future[struct{}] // by region
}

// Begin starts to empty what an earlier run has left. End must follow.
func Begin(ctx context.Context, r *journal.Run) *Tour {
	t := &Tour{run: r, emptying: map[string]*wait.Future[struct{}]{}}
	t.behind, t.stop = context.WithCancel(ctx)
	t.emptyBehind()
	return t
}

// End stops the work in the background. The record has what that leaves, for EmptyAll.
func (t *Tour) End() {
	t.stop()
	for _, emptying := range t.emptying {
		emptying.OrZero()
	}
}

func (t *Tour) emptyBehind() {
	for _, left := range t.run.View().Unemptied() {
		if t.emptying[left.Region] == nil {
			profile := t.run.Cloud.Profile() // read here, since the run's cloud changes with the next move
			t.emptying[left.Region] = wait.Start(t.behind, func(ctx context.Context) (struct{}, error) {
				return struct{}{}, empty(ctx, t.run, profile, left)
			})
		}
	}
}

// Move goes to the best region that the refusals have left open, and reports whether that is another one.
func (t *Tour) Move(ctx context.Context) (moved bool, err error) {
	for {
		rec := t.run.View()
		next, found := best(rec)
		if !found || next.Region == rec.Region || !pools.MayLeave(rec) {
			return false, nil
		}
		c, err := t.open(ctx, next.Region)
		if err == nil {
			return true, t.enter(c, next)
		}
		if ctx.Err() != nil || cloud.KindOf(err) == cloud.Expired {
			return false, err
		}
		if err := t.run.Commit(ruleOut(next.Region, err)); err != nil {
			return false, err
		}
	}
}

// open waits until an earlier visit has been cleared away, since that sweep would take the new resources too.
func (t *Tour) open(ctx context.Context, region string) (cloud.Cloud, error) {
	if emptying := t.emptying[region]; emptying != nil {
		if _, err := emptying.Get(); err != nil {
			return nil, err
		}
		delete(t.emptying, region)
	}
	there := t.run.View()
	there.Region = region
	session, err := account.Reach(ctx, t.run.Connector, there, t.run.Cloud.Profile(), nil)
	return session.Cloud, err
}

func (t *Tour) enter(c cloud.Cloud, next record.Regional) error {
	err := t.run.Commit(func(rec *record.Record) { rec.MoveTo(next) })
	t.run.Use(c) // even if that was not stored, since a rollback goes by the record in memory
	if err == nil {
		t.emptyBehind()
	}
	return err
}

// MeetFailure moves on from a region whose rules or limits have refused a write, if another is open.
// Any other failure stands.
func (t *Tour) MeetFailure(failure error) error {
	rec := t.run.View()
	if !mayDifferByRegion(failure) || rec.IsProtected() {
		return failure
	}
	closeRegion := ruleOut(rec.Region, failure)
	closeRegion(rec)
	if _, found := best(rec); !found {
		return failure
	}
	return cmp.Or(t.run.Commit(closeRegion), pools.ErrRelaunch)
}

// mayDifferByRegion is false for IAM, whose rules and limits are the whole account's.
func mayDifferByRegion(failure error) bool {
	refused, ok := errors.AsType[*cloud.Error](failure)
	return ok && (refused.Kind == cloud.Denied || refused.Kind == cloud.OverQuota) &&
		!strings.HasPrefix(refused.Action, "iam:")
}

func ruleOut(region string, cause error) func(*record.Record) {
	refusal := record.Refusal{
		Slot: placement.Slot{Zone: region, Type: "new environment"}, Region: region, At: time.Now(),
		Code: "failed", Message: outcome.Headline(cause), RulesOut: record.RegionRuledOut,
	}
	if refused, ok := errors.AsType[*cloud.Error](cause); ok && refused.Code != "" {
		refusal.Code, refusal.Message, refusal.Advice = refused.Code, refused.Message, refused.Advice
	}
	return func(rec *record.Record) { rec.Refusals = append(rec.Refusals, refusal) }
}

// best returns the first region with an open slot for every pool or, by price, the cheapest.
// A tie keeps the present one, since a move wastes work.
func best(rec *record.Record) (chosen record.Regional, found bool) {
	var lowest placement.Score
	for _, regional := range rec.Regions {
		score, open := pools.Prospect(rec, regional)
		order := score.Compare(lowest)
		if open && (!found || order < 0 || order == 0 && regional.Region == rec.Region) {
			chosen, lowest, found = regional, score, true
		}
		if found && rec.Plan.Spec.Placement.Prefer != spec.Cheapest {
			break
		}
	}
	return chosen, found
}

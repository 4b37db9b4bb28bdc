package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// converge builds the network and launches the machines, moving on after each refusal until all run or nothing is left to try.
func (r *run) converge(ctx context.Context, waitForCapacity time.Duration) error {
	if r.view().Zones[0] == record.UnknownZone {
		if err := r.learnZone(ctx); err != nil {
			return err
		}
	}
	rounds, deadline := wait.NewBackoff("capacity", 6*time.Second, time.Minute), time.Now().Add(waitForCapacity)
	for {
		placed := false
		if err := r.commit(func(rec *record.Record) { placed = assign(rec) }); err != nil {
			return err
		}
		rec := r.view()
		for _, stray := range rec.Strays {
			if stray.SpotQuota != "" && !stray.Released {
				r.abandoned[stray.SpotQuota] = time.Now()
			}
		}
		var err error
		switch {
		case placed:
			if err = r.attempt(ctx); !errors.Is(err, errRelaunch) {
				return err
			}
		case quotaAlone(rec) != nil:
			return quotaAlone(rec)
		case time.Now().Before(deadline):
			if err = r.nextRound(ctx, min(rounds.Next(), time.Until(deadline))); err != nil {
				return err
			}
		default:
			return outcome.Wrap(NoCapacity, explainExhausted(rec, waitForCapacity))
		}
	}
}

func (r *run) attempt(ctx context.Context) error {
	if err := r.clearWay(ctx); err != nil {
		return err
	}
	if err := r.build(ctx, r.networkTasks()); err != nil {
		return err
	}
	if err := r.restartTTL(ctx); err != nil {
		return err
	}
	return r.launchAll(ctx)
}

// assign gives a slot to every launch that lacks one, and reports whether it could.
// Under the single strategy that may move the whole environment to another zone.
func assign(rec *record.Record) bool {
	if rec.EverReady() {
		addRepairs(rec)
	}
	unplaced := func(step record.Step) bool { return isLaunch(step) && step.Launch.Slot == placement.Slot{} }
	if !slices.ContainsFunc(rec.Steps, unplaced) {
		return true
	}
	open := openSlots(rec)
	if movable(rec) {
		zone, ok := rec.Plan.Choice.NextZone(rec.Zones[0], open)
		if zone != rec.Zones[0] {
			abandonLaunches(rec)
		}
		if !ok {
			return false
		}
		rec.Zones = []string{zone}
	}
	for i := range rec.Steps {
		if !unplaced(rec.Steps[i]) {
			continue
		}
		launch := &rec.Steps[i].Launch
		within := func(zones ...string) (placement.Slot, bool) {
			return rec.Plan.Choice.Pool(launch.Pool).Next(func(s placement.Slot) bool { return slices.Contains(zones, s.Zone) && open(launch.Pool, s) })
		}
		slot, ok := within(launch.Home)
		if !ok && !rec.EverReady() {
			slot, ok = within(rec.Zones...)
		}
		if !ok {
			return false
		}
		launch.Slot = slot
	}
	return true
}

func movable(rec *record.Record) bool {
	return rec.Plan.Choice.Strategy == spec.Single && !rec.EverReady()
}

// abandonLaunches gives up the present zone's machines. It only follows a refusal, when no launch is in doubt.
func abandonLaunches(rec *record.Record) {
	for i := range rec.Steps {
		if isLaunch(rec.Steps[i]) {
			abandon(rec, &rec.Steps[i])
		}
	}
}

// nextRound waits, and then opens every slot again.
func (r *run) nextRound(ctx context.Context, pause time.Duration) error {
	if err := r.releaseStrays(ctx); err != nil {
		return err
	}
	r.note(func(rec *record.Record) { rec.RetryAt = time.Now().Add(pause) })
	if err := wait.Sleep(ctx, pause); err != nil {
		return err
	}
	if err := cmp.Or(r.restartTTL(ctx), r.followDeadline(ctx)); err != nil {
		return err
	}
	if rec := r.view(); rec.EverReady() && rec.PastDeadline(time.Now()) {
		return expiredError(rec)
	}
	return r.commit(func(rec *record.Record) { rec.Refusals, rec.RetryAt = nil, time.Time{} })
}

func explainExhausted(rec *record.Record, waited time.Duration) error {
	lines := []string{"no capacity in any allowed zone of " + rec.Region + ":"}
	if waited > 0 {
		lines[0] = fmt.Sprintf("still no capacity in any allowed zone of %s after %s:", rec.Region, text.Span(waited))
	}
	instanceType := "TYPE"
	for i, refusal := range rec.Refusals {
		why := refusal.Code
		if why == "Unsupported" { // which covers several causes
			why += ": " + refusal.Message
		} else if refusal.Quota != "" {
			why += ", from the quota " + refusal.Quota + ", which holds in every zone"
		}
		lines = append(lines, fmt.Sprintf("  %s in %s (pool %s): %s", refusal.Type, refusal.Zone, refusal.Pool, why))
		if i == 0 {
			instanceType = refusal.Type
		}
	}
	lines = append(lines, "What may work instead:")
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(rec.Plan.Unqualified)), func(zone string) bool { return rec.Plan.Unqualified[zone] != NotChosen })
	if rec.Plan.Choice.Pinned && len(others) > 0 && !rec.EverReady() {
		lines = append(lines, "  without the pin, which never moves: "+text.Or(others))
	}
	lines = append(lines, "  --wait-for-capacity 30m keeps trying")
	if !rec.EverReady() {
		lines = append(lines, "  more types to fall back on, or fewer machines", "  another region: zonedeck matrix "+instanceType+" --all-regions")
	}
	return errors.New(strings.Join(lines, "\n"))
}

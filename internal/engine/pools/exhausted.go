package pools

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Hopeless is the error for a pool that ran out of slots on refusals that no wait for capacity can mend, or nil.
func Hopeless(rec *record.Record) error {
	if len(rec.Refusals) == 0 {
		return nil
	}
	last := rec.Refusals[len(rec.Refusals)-1]
	wholeZone := last.RulesOut == record.ZoneRuledOut
	mayPass := func(r record.Refusal) bool { return !isLasting(r) && (wholeZone || r.Pool == last.Pool) }
	switch {
	case slices.ContainsFunc(rec.Refusals, mayPass):
		return nil
	case wholeZone:
		err := fmt.Errorf("%s refused a %s, and no other zone is left to try: %s (%s)",
			last.Zone, last.Type, last.Message, last.Code)
		return outcome.With(err, last.Advice)
	case last.RulesOut == record.TypeRuledOut:
		err := fmt.Errorf("EC2 refused %s (pool %s): %s (%s)", last.Type, last.Pool, last.Message, last.Code)
		return outcome.With(err, last.Advice)
	}
	quota, _ := rec.Plan.Quota(last.Pool, last.Type)
	return fmt.Errorf("a quota refused %s (pool %s): %s: %s\n"+
		"%s Stop other machines, or raise %q (%s) in Service Quotas for %s",
		last.Type, last.Pool, last.Code, last.Message, regionalQuota, quota.Name, quota.Code, rec.Region)
}

// Exhausted is the error for a round in which every slot was refused.
func Exhausted(rec *record.Record, waited time.Duration) error {
	lines := []string{"no capacity in any allowed zone of " + rec.Region + ":"}
	if waited > 0 {
		lines[0] = fmt.Sprintf("still no capacity in any allowed zone of %s after %s:", rec.Region, text.Span(waited))
	}
	for _, refusal := range rec.Refusals {
		if refusal.RulesOut == record.ZoneRuledOut {
			lines = append(lines, fmt.Sprintf("  %s in %s: %s", refusal.Type, refusal.Zone, refusal.Code))
			continue
		}
		why := refusal.Code
		if why == "Unsupported" || refusal.RulesOut != "" { // these codes cover several causes
			why += ": " + refusal.Message
		} else if refusal.Quota != "" {
			why += ", from the quota " + refusal.Quota + ", which holds in every zone"
		}
		lines = append(lines, fmt.Sprintf("  %s in %s (pool %s): %s", refusal.Type, refusal.Zone, refusal.Pool, why))
	}
	return outcome.Wrap(outcome.NoCapacity, alternatives(rec).On(errors.New(strings.Join(lines, "\n"))))
}

func alternatives(rec *record.Record) outcome.Remedy {
	const heading, keepTrying = "What may work instead:", "\n  --wait-for-capacity 30m keeps trying"
	if rec.IsProtected() {
		return outcome.Advise(heading + keepTrying)
	}
	wording := heading
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(rec.Plan.Unqualified)), func(zone string) bool {
		return rec.Plan.Unqualified[zone] != record.NotChosen
	})
	if rec.Plan.Choice.Pinned && len(others) > 0 {
		wording += "\n  without the pin, which never moves: " + text.Or(others)
	}
	instanceType := "TYPE"
	if i := slices.IndexFunc(rec.Refusals, func(r record.Refusal) bool { return !isLasting(r) }); i >= 0 {
		instanceType = rec.Refusals[i].Type
	}
	wording += keepTrying + "\n  more types to fall back on, or fewer machines\n  another region: %s"
	return outcome.Advise(wording, outcome.Run(outcome.VerbMatrix, instanceType, "--all-regions"))
}

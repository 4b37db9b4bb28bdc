package pools

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Prospect scores the best that the present round's refusals have left in a region, if every pool has a slot there.
func Prospect(rec *record.Record, regional record.Regional) (score placement.Score, open bool) {
	there := *rec
	there.Region, there.Plan, there.Refusals = regional.Region, regional.Plan, rec.RefusalsIn(regional.Region)
	if isRuledOut(&there) {
		return score, false
	}
	return regional.Plan.Choice.Best(openSlots(&there))
}

// MayLeave reports whether this is a moment to change region: something was refused here, or nothing is launched yet.
func MayLeave(rec *record.Record) bool {
	sent := func(step record.Step) bool { return step.IsLaunch() && !step.Unsent() }
	switch {
	case rec.IsProtected():
		return false
	case isRuledOut(rec):
		return true
	}
	return slices.ContainsFunc(rec.Steps, unplaced) && (len(rec.Refusals) > 0 || !slices.ContainsFunc(rec.Steps, sent))
}

func isRuledOut(rec *record.Record) bool {
	return slices.ContainsFunc(rec.RefusalsIn(rec.Region), func(r record.Refusal) bool {
		return r.RulesOut == record.RegionRuledOut
	})
}

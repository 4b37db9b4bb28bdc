package preflight

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// checkFilters needs no network, so a slip in a filter is told at once, and as the user's mistake.
func checkFilters(env spec.Environment) error {
	for _, pool := range env.Pools {
		if _, err := placement.ParseFilter(pool.Where); err != nil {
			return outcome.Usagef("pool %s: where: %v", pool.Name, err)
		}
	}
	return nil
}

// matchFilter gives a pool every type that passes its filter and can run its image. The prices order them later.
func (p *preflight) matchFilter(pool *pool) error {
	filter, err := placement.ParseFilter(pool.Where)
	if err != nil {
		return err
	}
	passing := filter.Apply(p.catalogue.Types)
	if len(passing) == 0 {
		problem := fmt.Sprintf("no type in %s passes %q\n%s", p.env.Region, pool.Where, filter.Blame(p.catalogue.Types))
		return outcome.With(errors.New(strings.TrimSpace(problem)),
			"Try filters out with: %s", outcome.Run(outcome.VerbMatrix, "--where", pool.Where))
	}
	if pool.Architecture == "" && pool.Image != "" {
		image, err := p.image(pool.Image, pool.OS, "").Get()
		if err != nil {
			return err
		}
		pool.Architecture = image.Architecture
	}
	usable := slices.DeleteFunc(passing, func(t placement.InstanceType) bool { return !pool.canUse(t) })
	isX86 := func(t placement.InstanceType) bool { return t.Architecture == spec.X86 }
	if slices.ContainsFunc(usable, isX86) { // one image must serve them all, and this is the one that people expect
		pool.Architecture = cmp.Or(pool.Architecture, spec.X86)
	}
	pool.Architecture = cmp.Or(pool.Architecture, spec.ARM)
	usable = slices.DeleteFunc(usable, func(t placement.InstanceType) bool {
		return t.Architecture != pool.Architecture
	})
	if len(usable) == 0 {
		return fmt.Errorf("of the types in %s that pass %q, none suits the pool's architecture, os, market and efa; "+
			"loosen the filter, or change one of those", p.env.Region, pool.Where)
	}
	placement.OrderMatches(usable, nil)
	pool.InstanceTypes = placement.Names(usable)
	return nil
}

// canUse reports whether a type that the user did not name is any good to the pool.
func (p *pool) canUse(t placement.InstanceType) bool {
	sold := p.spot() && t.Spot || p.CapacityType != spec.Spot && (t.OnDemand || p.CapacityReservation != "")
	return sold && (t.EFA || !p.EFA) && cmp.Or(checkBoot(p.OS, t.Name), p.checkDriver(t.Name)) == nil
}

// listsTypes reports whether the user named the types, and so should hear of any that is left out.
func (p *pool) listsTypes() bool { return p.InstanceRequirements == nil && p.Where == "" }

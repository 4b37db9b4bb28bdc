package preflight

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// pool is a spec.Pool on its way to being resolved: the template's values fill
// its gaps, and then InstanceTypes and Architecture are made definite.
type pool struct {
	spec.Pool
	template cloud.Template
	target   *placement.Reservation
	rates    placement.Rates // only where they bear on the choice
}

func (p *pool) spot() bool { return p.CapacityType.TriesSpot() }

// checkDriver knows nothing of an image that was given by ID.
func (p *pool) checkDriver(instanceType string) error {
	if p.Image != "" {
		return nil
	}
	return checkDriver(p.OS, instanceType)
}

func (p *preflight) demands() []placement.Demand {
	demands := make([]placement.Demand, len(p.pools))
	for i, pool := range p.pools {
		demands[i] = placement.Demand{
			Pool:      pool.Name,
			Count:     pool.Count,
			Types:     pool.InstanceTypes,
			Pins:      pool.Zones,
			Spot:      pool.spot(),
			Target:    pool.target,
			SpotFirst: pool.CapacityType == spec.SpotFirst,
			ByPrice:   p.byPrice(pool.Pool),
			Rates:     pool.rates,
			MaxPrice:  pool.maxPrice(),
		}
	}
	return demands
}

// resolvePools reads the catalogue, and works out the types of each pool that has machines.
func (p *preflight) resolvePools() (err error) {
	for _, wanted := range p.env.Pools {
		if wanted.Count > 0 {
			p.pools = append(p.pools, &pool{Pool: wanted})
		}
	}
	errs := make([]error, len(p.pools))
	wait.Each(p.pools, func(i int, pool *pool) { errs[i] = pool.applyTemplate(p.ctx, p.cloud) })
	if err := cmp.Or(errs...); err != nil {
		return err
	}
	p.catalogue, err = catalogue.ReadMatrix(p.ctx, p.cloud, p.zones, p.patterns())
	if err != nil {
		return err
	}
	for _, pool := range p.pools {
		resolve := p.checkNamedTypes
		if pool.InstanceRequirements != nil {
			resolve = p.matchRequirements
		} else if pool.Where != "" {
			resolve = p.matchFilter
		}
		if err := resolve(pool); err != nil {
			return fmt.Errorf("pool %s: %w", pool.Name, err)
		}
		if err := cmp.Or(p.checkEFA(pool), p.findReservation(pool)); err != nil {
			return fmt.Errorf("pool %s: %w", pool.Name, err)
		}
	}
	return p.pricePools()
}

// patterns lists the types to look up, or nothing if the whole catalogue is needed.
func (p *preflight) patterns() []string {
	var names []string
	for _, pool := range p.pools {
		if !pool.listsTypes() {
			return nil
		}
		names = append(names, pool.InstanceTypes...)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *pool) applyTemplate(ctx context.Context, c cloud.Cloud) (err error) {
	if p.LaunchTemplate == nil {
		return nil
	}
	name := cmp.Or(p.LaunchTemplate.Name, p.LaunchTemplate.ID)
	p.template, err = c.Template(ctx, *p.LaunchTemplate)
	if err != nil {
		return fmt.Errorf("pool %s: cannot read the launch template %s in %s: %w", p.Name, name, c.Region(), err)
	}
	t := p.template
	switch {
	case len(p.InstanceTypes) > 0 || !p.listsTypes():
	case t.Requirements != nil:
		p.InstanceRequirements = t.Requirements
	case t.InstanceType != "":
		p.InstanceTypes = []string{t.InstanceType}
	default:
		return fmt.Errorf("pool %s: the launch template %s names no instance type; give the pool instanceTypes or "+
			"instanceRequirements", p.Name, name)
	}
	if p.Image == "" && p.OS == "" {
		p.Image = t.ImageID
	}
	if p.CapacityType == "" && p.CapacityReservation == "" && t.Spot {
		p.CapacityType = spec.Spot
	}
	if !p.spot() {
		p.CapacityReservation = cmp.Or(p.CapacityReservation, t.Reservation)
	}
	p.UserData = cmp.Or(p.UserData, t.UserData)
	return nil
}

// findTypos tells, in one round trip, which of several names no region has. A lone one is explained anyway.
func (p *preflight) findTypos(names []string) []bool {
	typos := make([]bool, len(names))
	wait.Each(names, func(i int, name string) {
		if _, found := p.catalogue.Type(name); !found && len(names) > 1 {
			exists, err := p.cloud.TypeExists(p.ctx, name)
			typos[i] = err == nil && !exists
		}
	})
	return typos
}

// checkNamedTypes drops the alternatives that cannot be used here. A typo is refused even if others remain.
func (p *preflight) checkNamedTypes(pool *pool) error {
	var usable []placement.InstanceType
	var dropped []error
	typos := p.findTypos(pool.InstanceTypes)
	for i, name := range pool.InstanceTypes {
		t, found := p.catalogue.Type(name)
		unbootable := checkBoot(pool.OS, name)
		switch {
		case !found:
			if typos[i] || len(pool.InstanceTypes) == 1 {
				return catalogue.ExplainUnknownType(p.ctx, p.cloud, name)
			}
			dropped = append(dropped, fmt.Errorf("%s does not offer %s", p.env.Region, name))
		case t.Architecture != spec.X86 && t.Architecture != spec.ARM:
			return fmt.Errorf(
				"%s is %s, which needs a dedicated host; zonedeck does not make those, so choose another type",
				name, t.Architecture)
		case len(usable) > 0 && t.Architecture != usable[0].Architecture:
			return fmt.Errorf("%s is %s but %s is %s, and one image cannot serve both; put them in separate pools",
				usable[0].Name, usable[0].Architecture, name, t.Architecture)
		case pool.Architecture != "" && t.Architecture != pool.Architecture:
			return fmt.Errorf("%s is %s but the pool asks for %s; change one of them",
				name, t.Architecture, pool.Architecture)
		case pool.CapacityType == spec.Spot && !t.Spot:
			dropped = append(dropped, fmt.Errorf("%s is not sold as spot", name))
		case unbootable != nil:
			dropped = append(dropped, unbootable)
		default:
			usable = append(usable, t)
		}
	}
	if len(usable) == 0 {
		return fmt.Errorf("%w, and the pool has no other type that can be used; "+
			"choose another type, os, market or region", dropped[0])
	}
	for _, why := range dropped {
		p.warn("pool %s: %v, so it is left out", pool.Name, why)
	}
	pool.InstanceTypes, pool.Architecture = placement.Names(usable), usable[0].Architecture
	return nil
}

func (p *preflight) matchRequirements(pool *pool) error {
	prices := wait.Optional(p.ctx, func(ctx context.Context) (placement.Prices, error) {
		return p.checker.Catalogue.Prices(ctx, p.cloud, nil)
	})
	if pool.Architecture == "" && pool.Image != "" {
		image, err := p.image(pool.Image, pool.OS, "").Get()
		if err != nil {
			return err
		}
		pool.Architecture = image.Architecture
	}
	pool.Architecture = cmp.Or(pool.Architecture, spec.X86)

	names, err := p.cloud.TypesMeeting(p.ctx, pool.InstanceRequirements, pool.Architecture)
	meets := func(t placement.InstanceType) bool { return slices.Contains(names, t.Name) }
	local := cloud.KindOf(err) == cloud.Denied
	if local {
		p.warn("without the permission ec2:GetInstanceTypesFromInstanceRequirements, requirements are matched " +
			"against the catalogue")
		meets = func(t placement.InstanceType) bool { return placement.Meets(t, pool.InstanceRequirements) }
	} else if err != nil {
		return err
	}
	if fields := placement.UnappliedFields(pool.InstanceRequirements, local); len(fields) > 0 {
		p.warn("pool %s: could not apply %s", pool.Name, text.And(fields))
	}
	matches := slices.DeleteFunc(slices.Clone(p.catalogue.Types), func(t placement.InstanceType) bool {
		return t.Architecture != pool.Architecture || !pool.canUse(t) || !meets(t)
	})
	if len(matches) == 0 {
		return fmt.Errorf("no %s type in %s meets the requirements; loosen them (burstable and bare metal types "+
			"count only if asked for), or set architecture",
			pool.Architecture, p.env.Region)
	}
	placement.OrderMatches(matches, prices.OrZero())
	pool.InstanceTypes = placement.Names(matches)
	return nil
}

// findReservation narrows a pool that targets a reservation to that reservation's type.
func (p *preflight) findReservation(pool *pool) error {
	id := pool.CapacityReservation
	if id == "" {
		return nil
	}
	reservations, err := p.reservations.Get()
	if err != nil { // here the lookup is not optional, so it gets all the time that it needs
		reservations, err = p.cloud.Reservations(p.ctx)
		if err != nil {
			return fmt.Errorf("cannot read the capacity reservation %s: %w", id, err)
		}
	}
	i := slices.IndexFunc(reservations, func(r placement.Reservation) bool { return r.ID == id })
	if i < 0 {
		return fmt.Errorf("%s has no active Linux capacity reservation %s; check its ID, region and start time",
			p.env.Region, id)
	}
	switch target := reservations[i]; {
	case !slices.Contains(pool.InstanceTypes, target.Type):
		return fmt.Errorf("the reservation %s is for %s, not %s; change the pool's type",
			id, target.Type, text.Or(text.Few(pool.InstanceTypes, 3)))
	case target.Free < pool.Count:
		return fmt.Errorf("the reservation %s has room for %d, not %d; lower the count or free some of it",
			id, target.Free, pool.Count)
	default:
		pool.target, pool.InstanceTypes = &target, []string{target.Type}
		return nil
	}
}

package preflight

import (
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (p *preflight) choose() (err error) {
	p.plan.Identity, err = p.identity.Get()
	if err != nil {
		return err
	}
	if p.catalogue.Denied != nil {
		return p.leaveZoneToAWS()
	}
	refusals, err := p.checker.Refusals(p.plan.Identity.Account, p.env.Region)
	if err != nil {
		return outcome.Wrap(outcome.Failed, err)
	}
	p.plan.Choice, err = placement.Choose(&p.catalogue.Matrix, placement.Request{
		Name:         p.env.Name,
		Placement:    p.env.Placement,
		Demands:      p.demands(),
		Refusals:     refusals,
		Reservations: p.reservations.OrZero(),
		Borrowing:    p.borrowing,
	})
	if err != nil {
		return err
	}
	p.noteUnqualified()
	for _, pool := range p.pools {
		launchable, _ := p.plan.Choice.Pool(pool.Name).Within(p.plan.Choice.Zones)
		dropped := slices.DeleteFunc(slices.Clone(pool.InstanceTypes), func(name string) bool {
			return slices.Contains(launchable, name)
		})
		why := "not offered"
		if pool.maxPrice() > 0 {
			why = "over the price cap or not offered"
		}
		if len(dropped) > 0 && pool.listsTypes() {
			p.warn("pool %s: %s in %s, so left out there: %s",
				pool.Name, why, text.Or(p.plan.Choice.Zones), text.And(dropped))
		}
	}
	return nil
}

func (p *preflight) noteUnqualified() {
	p.plan.Unqualified = map[string]string{}
	for _, zone := range p.catalogue.Zones {
		lacks := func(pool *pool) bool {
			return !slices.Contains(p.catalogue.ZonesOffering(pool.InstanceTypes...), zone.Name)
		}
		switch {
		case !zone.Standard() || slices.Contains(p.plan.Choice.Allowed, zone.Name):
		case !zone.Usable():
			p.plan.Unqualified[zone.Name] = string(zone.State)
		case p.plan.Choice.Strategy == spec.Single && slices.ContainsFunc(p.pools, lacks):
			p.plan.Unqualified[zone.Name] = "not offered"
		default:
			p.plan.Unqualified[zone.Name] = record.NotChosen
		}
	}
}

// leaveZoneToAWS is the fallback for credentials that may not read zones. It cannot honour anything that names one.
func (p *preflight) leaveZoneToAWS() error {
	wanted := p.env.Placement
	pinned := slices.ContainsFunc(p.pools, func(pool *pool) bool { return len(pool.Zones) > 0 || pool.target != nil })
	if pinned || len(wanted.Zones) > 0 || len(wanted.ExcludeZones) > 0 || wanted.Strategy != spec.Single {
		return fmt.Errorf(
			"%w\nA pinned zone or a strategy of several zones needs both; with neither, AWS chooses the zone",
			p.catalogue.Denied)
	}
	hunts := func(pool *pool) bool { return pool.maxPrice() > 0 || pool.CapacityType == spec.SpotFirst }
	if slices.ContainsFunc(p.pools, hunts) {
		return fmt.Errorf("%w\nA price cap and spot-first need both", p.catalogue.Denied)
	}
	p.warn("without the permissions %s, AWS chooses the zone, and it may not offer the type", catalogue.ZonePermissions)
	anywhere := []string{record.UnknownZone}
	p.plan.ZoneLeftToAWS = true
	p.plan.Choice = placement.Choice{
		Strategy: spec.Single, Zones: anywhere, Allowed: anywhere, Reason: "AWS chooses the zone.",
	}
	for _, pool := range p.pools {
		choice := placement.PoolChoice{Name: pool.Name}
		for _, name := range pool.InstanceTypes {
			choice.Offers = append(choice.Offers, placement.Offer{Type: name, Zones: anywhere})
		}
		p.plan.Choice.Pools = append(p.plan.Choice.Pools, choice)
	}
	return nil
}

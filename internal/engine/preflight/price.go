package preflight

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/wait"
)

func (p *preflight) byPrice(pool spec.Pool) bool {
	return pool.Where != "" || p.env.Placement.Prefer == spec.Cheapest
}

// askPrices starts, at most once, the lookup of a pool's prices. Where they decide, they get the time that they need.
func (p *preflight) askPrices(pool spec.Pool, types []string) {
	if p.pricing[pool.Name] == nil {
		p.pricing[pool.Name] = wait.Start(p.ctx, func(ctx context.Context) (placement.Rates, error) {
			return p.checker.Catalogue.Rates(ctx, p.cloud, catalogue.RateQuery{
				Types: types, Market: pool.CapacityType,
				Needed: p.byPrice(pool) || pool.MaxPricePerHour != nil,
				Many:   pool.InstanceRequirements != nil,
			})
		})
	}
}

// pricePools waits for the prices that bear on where a pool goes, and puts the cheapest type first if that is asked.
func (p *preflight) pricePools() error {
	decisive := slices.DeleteFunc(slices.Clone(p.pools), func(pool *pool) bool {
		return !pool.spot() && !p.byPrice(pool.Pool) && pool.maxPrice() == 0
	})
	for _, pool := range decisive {
		p.askPrices(pool.Pool, pool.InstanceTypes)
	}
	for _, pool := range decisive {
		var err error
		pool.rates, err = p.pricing[pool.Name].Get()
		switch {
		case err != nil && pool.maxPrice() > 0:
			return fmt.Errorf("pool %s has a price cap, which cannot be kept without the prices: %w", pool.Name, err)
		case err != nil && p.byPrice(pool.Pool):
			p.warn("the prices could not be read, so the cheapest may not come first: %s", outcome.Headline(err))
		}
		if p.byPrice(pool.Pool) {
			pool.InstanceTypes = cheapestFirst(pool.InstanceTypes, pool.rates)
		}
	}
	return nil
}

func cheapestFirst(types []string, rates placement.Rates) []string {
	lowest := map[string]float64{}
	for slot, price := range rates {
		lowest[slot.Type] = min(price, cmp.Or(lowest[slot.Type], price))
	}
	return slices.SortedStableFunc(slices.Values(types), func(a, b string) int {
		return cmp.Compare(cmp.Or(lowest[a], math.Inf(1)), cmp.Or(lowest[b], math.Inf(1)))
	})
}

// maxPrice is 0 for a pool with no cap. A Capacity Block has been paid for, so none holds there.
func (p *pool) maxPrice() float64 {
	if p.MaxPricePerHour == nil || p.target != nil && p.target.Block {
		return 0
	}
	return *p.MaxPricePerHour
}

// frozenPrices lists the prices of the slots that a pool may be tried in.
func (p *preflight) frozenPrices(pool *pool) (prices []record.Price) {
	rates, _ := p.pricing[pool.Name].Get() // some may be there, though others failed
	offers := p.plan.Choice.Pool(pool.Name).Offers
	for _, slot := range slices.SortedFunc(maps.Keys(rates), placement.Slot.Compare) {
		offered := func(o placement.Offer) bool { return o.Type == slot.Type && o.Fallback == slot.Fallback }
		if slices.ContainsFunc(offers, offered) {
			prices = append(prices, record.Price{Slot: slot, PerHour: rates[slot]})
		}
	}
	return prices
}

// passOverSpot sends a spot-first pool straight to on-demand where its spot quota could only refuse it.
func (p *preflight) passOverSpot() error {
	for _, pool := range p.pools {
		t, _ := p.catalogue.Type(pool.InstanceTypes[0])
		quota, counted := placement.VCPUQuota(t.Name, true)
		if pool.CapacityType != spec.SpotFirst || !counted {
			continue
		}
		use := QuotaUse{Quota: quota, Need: t.VCPUs * pool.Count}
		if p.checkQuota(&use) != nil {
			p.warn("pool %s: the quota %q (%s) in %s has no room for it, so it goes straight to on-demand",
				pool.Name, quota.Name, quota.Code, p.env.Region)
			pool.CapacityType, pool.rates = spec.OnDemand, nil
			delete(p.pricing, pool.Name)
		}
	}
	return p.pricePools()
}

// WorstPerHour is the dearest way that the plan could turn out, at today's prices, or nil if one is unknown.
func (p *Plan) WorstPerHour() *float64 {
	worst := 0.0
	for _, regional := range append([]*Plan{p}, p.Fallbacks...) {
		for _, zones := range regional.Choice.Reaches() {
			total := regional.perHourWith(func(pool record.Pool) *float64 { return regional.dearestIn(pool, zones) })
			if total == nil {
				return nil
			}
			worst = max(worst, *total)
		}
	}
	return &worst
}

func (p *Plan) dearestIn(pool record.Pool, zones []string) *float64 {
	dearest := 0.0
	for _, offer := range p.Choice.Pool(pool.Name).Offers {
		for _, zone := range offer.Zones {
			price := pool.PriceIn(offer.In(zone))
			switch {
			case !slices.Contains(zones, zone):
			case price == nil:
				return nil
			default:
				dearest = max(dearest, *price)
			}
		}
	}
	return &dearest
}

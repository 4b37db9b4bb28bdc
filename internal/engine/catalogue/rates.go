package catalogue

import (
	"cmp"
	"context"
	"maps"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// RateQuery asks what a pool's types cost.
type RateQuery struct {
	Types  []string
	Market spec.CapacityType
	// Needed is set if a choice rests on the answer. Otherwise a slow lookup is dropped.
	Needed bool
	// Many is set if the region's whole list has been asked for already, and is not worth a second wait.
	Many bool
}

// Rates returns the prices that it could read, beside the first failure.
func (r Reader) Rates(ctx context.Context, c cloud.Cloud, q RateQuery) (placement.Rates, error) {
	start := wait.Optional[placement.Rates]
	if q.Needed {
		start = wait.Start
	}
	var parts []*wait.Future[placement.Rates]
	if q.Market.TriesSpot() {
		parts = append(parts, start(ctx, func(ctx context.Context) (placement.Rates, error) {
			return c.SpotPrices(ctx, q.Types)
		}))
	}
	for _, types := range r.onDemandBatches(c.Region(), q) {
		parts = append(parts, start(ctx, func(ctx context.Context) (placement.Rates, error) {
			prices, err := r.Prices(ctx, c, types)
			rates := placement.Rates{}
			for _, name := range types {
				if price, listed := prices[name]; listed {
					rates[placement.Slot{Type: name, Fallback: q.Market == spec.SpotFirst}] = price
				}
			}
			return rates, err
		}))
	}
	all := placement.Rates{}
	var failure error
	for _, part := range parts {
		rates, err := part.Get()
		maps.Copy(all, rates)
		failure = cmp.Or(failure, err)
	}
	return all, failure
}

// onDemandBatches parts the likeliest types from the rest, so that a slow list cannot cost the likely price.
func (r Reader) onDemandBatches(region string, q RateQuery) [][]string {
	_, cached := r.cachedPrices(region)
	switch {
	case q.Market == spec.Spot:
		return nil
	case q.Needed || cached || len(q.Types) <= typesPricedSingly:
		return [][]string{q.Types}
	case q.Many:
		return [][]string{q.Types[:typesPricedSingly]}
	}
	return [][]string{q.Types[:typesPricedSingly], q.Types[typesPricedSingly:]}
}

package catalogue

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// typesPricedWorldwide is the most types for which a call each beats reading the whole list of every region.
const typesPricedWorldwide = 60

// worldPrices asks once for each type, however many regions want its price.
type worldPrices struct {
	ctx   context.Context
	cloud cloud.Cloud

	mu     sync.Mutex
	byType map[string]*wait.Future[map[string]float64]
}

// Worldwide returns a reader for a look at several regions, which share their on-demand prices' lookups.
// Those go through one cloud, which keeps them inside the Pricing API's rate, and end with ctx.
func (r Reader) Worldwide(ctx context.Context, c cloud.Cloud) Reader {
	r.world = &worldPrices{ctx: ctx, cloud: c, byType: map[string]*wait.Future[map[string]float64]{}}
	return r
}

func (r Reader) pricesAmongRegions(ctx context.Context, region string, types []string) (placement.Prices, error) {
	lookups := make([]*wait.Future[map[string]float64], len(types))
	for i, name := range types {
		lookups[i] = r.startWorldPrice(name)
	}
	prices := placement.Prices{}
	var failure error
	for i, lookup := range lookups {
		byRegion, err := lookup.Within(ctx)
		failure = cmp.Or(failure, err)
		if price, listed := byRegion[region]; listed {
			prices[types[i]] = price
		}
	}
	return prices, failure
}

func (r Reader) startWorldPrice(name string) *wait.Future[map[string]float64] {
	w := r.world
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.byType[name] == nil {
		w.byType[name] = wait.Start(w.ctx, func(ctx context.Context) (map[string]float64, error) {
			path := r.cachePath("price", name)
			if list, ok := readCache[priceList](path); ok && time.Since(list.ReadAt) < priceListLife {
				return list.Prices, nil
			}
			prices, err := w.cloud.WorldPrices(ctx, name)
			if err == nil && len(prices) > 0 {
				writeCache(path, priceList{prices, time.Now()})
			}
			return prices, err
		})
	}
	return w.byType[name]
}

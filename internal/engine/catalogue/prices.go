package catalogue

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	// priceListLife is how long a region's on-demand prices are trusted. They seldom change, and are slow to read.
	priceListLife = 24 * time.Hour
	// typesPricedSingly is the most types that are asked about one by one, which keeps inside the Pricing API's burst.
	typesPricedSingly = 8
)

type priceList struct {
	Prices placement.Prices `json:"prices"`
	ReadAt time.Time        `json:"readAt"`
}

// Prices returns on-demand prices of at least the named types, or of the whole region if none is named.
func (r Reader) Prices(ctx context.Context, c cloud.Cloud, types []string) (placement.Prices, error) {
	if prices, ok := r.cachedPrices(c.Region()); ok {
		return prices, nil
	}
	switch named := len(types) > 0 && !slices.ContainsFunc(types, placement.IsGlob); {
	case named && r.world != nil && len(types) <= typesPricedWorldwide:
		return r.pricesAmongRegions(ctx, c.Region(), types)
	case named && len(types) <= typesPricedSingly:
		return c.Prices(ctx, types)
	}
	prices, err := c.Prices(ctx, nil)
	if err == nil && len(prices) > 0 {
		writeCache(r.cachePath("prices", c.Region()), priceList{prices, time.Now()})
	}
	return prices, err
}

func (r Reader) cachedPrices(region string) (placement.Prices, bool) {
	list, ok := readCache[priceList](r.cachePath("prices", region))
	return list.Prices, ok && time.Since(list.ReadAt) < priceListLife
}

// StartPricing looks up what the first few types cost in one market. It is optional.
func (r Reader) StartPricing(
	ctx context.Context, c cloud.Cloud, types []string, spot bool,
) *wait.Future[[]record.Price] {
	types = types[:min(len(types), typesPricedSingly)]
	return wait.Optional(ctx, func(ctx context.Context) (found []record.Price, err error) {
		if spot {
			prices, err := c.SpotPrices(ctx, types)
			for slot, price := range prices {
				found = append(found, record.Price{Slot: slot, PerHour: price})
			}
			return found, err
		}
		prices, err := r.Prices(ctx, c, types)
		for _, name := range types {
			if price, known := prices[name]; known {
				found = append(found, record.Price{Slot: placement.Slot{Type: name}, PerHour: price})
			}
		}
		return found, err
	})
}

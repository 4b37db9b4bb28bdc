package matrix

import (
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/keymap"
)

// pricesInView are what an order by price goes by: each type's lowest spot price while the cells show those.
func (m *Screen) pricesInView() placement.Prices {
	if m.lens == spotLens && m.spotPrices.Known {
		return m.lowestSpotPrices()
	}
	return m.prices.Value
}

func (m *Screen) lowestSpotPrices() placement.Prices {
	lowest := placement.Prices{}
	for slot, price := range m.spotPrices.Value {
		usable := slices.ContainsFunc(m.matrix().Zones, func(z placement.Zone) bool {
			return z.Name == slot.Zone && z.Usable()
		})
		if least, seen := lowest[slot.Type]; usable && (!seen || price < least) {
			lowest[slot.Type] = price
		}
	}
	return lowest
}

// followPrices sorts again after the prices in view have changed.
func (m *Screen) followPrices() {
	if m.order.key != placement.ByPrice {
		return
	}
	waiting := m.rows.AtTop() // for the cheapest
	m.rebuild()
	if waiting {
		m.move(keymap.Top)
	}
}

func (m *Screen) quote(instanceType string, spot bool) *float64 {
	if spot {
		return m.lowestSpotPrices().Of(instanceType)
	}
	return m.prices.Value.Of(instanceType)
}

func (m *Screen) hasNVIDIA(instanceType string) bool {
	t, _ := m.matrix().Type(instanceType)
	return isNVIDIA(t)
}

func isNVIDIA(t placement.InstanceType) bool { return strings.EqualFold(t.Accelerator.Maker, "NVIDIA") }

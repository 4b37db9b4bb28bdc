package placement

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// Choice is where an environment goes, and what to try when a zone is full.
type Choice struct {
	Strategy spec.Strategy `json:"strategy"`
	// Zones get subnets. Under the single strategy there is one, the first to try.
	Zones []string `json:"zones"`
	// Allowed are all the zones that it may use, best first.
	Allowed []string     `json:"allowed"`
	Pinned  bool         `json:"pinned,omitempty"`
	Pools   []PoolChoice `json:"pools"`
	// Reason says in a sentence or two why these zones were chosen.
	Reason string `json:"reason"`
}

// PoolChoice is where one pool can launch.
type PoolChoice struct {
	Name string `json:"name"`
	// Offers has the pool's types in order of preference, without those that no allowed zone offers.
	Offers []Offer `json:"offers"`
	// Reserved are the slots where a reservation has room for the whole pool.
	Reserved []Slot `json:"reserved,omitempty"`
	// ByPrice is set if the cheapest slot comes first, whatever its type.
	ByPrice bool `json:"byPrice,omitempty"`
	// Count weighs the pool's prices against another's. It is set only beside prices.
	Count int `json:"count,omitempty"`
}

// Offer is a type and the allowed zones that offer it, best first.
type Offer struct {
	Type  string   `json:"type"`
	Zones []string `json:"zones"`
	// Fallback marks an on-demand offer of a pool that prefers spot.
	Fallback bool `json:"fallback,omitempty"`
	// Prices are by zone, and only where they decide: for spot, and for a pool that goes by price.
	Prices map[string]float64 `json:"prices,omitempty"`
	// Doubtful are the zones that come after dearer ones, since they were recently refused.
	Doubtful []string `json:"doubtful,omitempty"`
}

// In returns the offer's slot in a zone.
func (o Offer) In(zone string) Slot { return Slot{Zone: zone, Type: o.Type, Fallback: o.Fallback} }

// Next returns the pool's best slot among those that are open: a reserved one,
// or else the earliest type in its best zone or, by price, the cheapest.
func (p PoolChoice) Next(open func(Slot) bool) (Slot, bool) {
	slot, _, ok := p.best(open)
	return slot, ok
}

// Within returns the pool's types that can launch in any of the zones, in the
// order that they would be tried, and those of the zones where any can.
func (p PoolChoice) Within(zones []string) (types, usable []string) {
	types, usable = []string{}, []string{}
	add := func(slot Slot) {
		if !slices.Contains(zones, slot.Zone) {
			return
		}
		if !slices.Contains(types, slot.Type) {
			types = append(types, slot.Type)
		}
		if !slices.Contains(usable, slot.Zone) {
			usable = append(usable, slot.Zone)
		}
	}
	for _, slot := range p.Reserved {
		add(slot)
	}
	for _, offer := range p.Offers {
		for _, zone := range offer.Zones {
			add(offer.In(zone))
		}
	}
	slices.Sort(usable)
	return types, usable
}

// Pool returns the named pool's choice, which is empty for a pool of no machines.
func (c Choice) Pool(name string) PoolChoice {
	for _, p := range c.Pools {
		if p.Name == name {
			return p
		}
	}
	return PoolChoice{Name: name}
}

// NextZone returns the zone where the pools, together, do best with the slots that
// are still open to them. A tie keeps the current zone, since a move wastes work.
func (c Choice) NextZone(current string, open func(pool string, slot Slot) bool) (string, bool) {
	best, bestScore := "", Score{}
	for _, zone := range c.Allowed {
		score, ok := c.scoreIn([]string{zone}, open)
		if order := score.Compare(bestScore); ok && (best == "" || order < 0 || order == 0 && zone == current) {
			best, bestScore = zone, score
		}
	}
	return best, best != ""
}

// Best scores the best that the open slots allow; ok is false if they leave some pool with none.
func (c Choice) Best(open func(pool string, slot Slot) bool) (score Score, ok bool) {
	if c.Strategy != spec.Single {
		return c.scoreIn(c.Zones, open)
	}
	zone, ok := c.NextZone("", open)
	score, _ = c.scoreIn([]string{zone}, open)
	return score, ok
}

// Reaches lists the sets of zones that the environment could end up in.
func (c Choice) Reaches() (sets [][]string) {
	if c.Strategy != spec.Single {
		return [][]string{c.Zones}
	}
	return slices.Collect(slices.Chunk(c.Allowed, 1))
}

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
}

// Offer is a type and the allowed zones that offer it, best first.
type Offer struct {
	Type  string   `json:"type"`
	Zones []string `json:"zones"`
}

// reservedRank puts capacity that is already paid for ahead of any sum of ordinary ranks.
const reservedRank = -1 << 20

// Next returns the pool's best slot among those that are open: a reserved one,
// or else the earliest type in any zone.
func (p PoolChoice) Next(open func(Slot) bool) (Slot, bool) {
	slot, _, ok := p.rank(open)
	return slot, ok
}

func (p PoolChoice) rank(open func(Slot) bool) (Slot, int, bool) {
	if i := slices.IndexFunc(p.Reserved, open); i >= 0 {
		return p.Reserved[i], reservedRank, true
	}
	for rank, offer := range p.Offers {
		for _, zone := range offer.Zones {
			if slot := (Slot{zone, offer.Type}); open(slot) {
				return slot, rank, true
			}
		}
	}
	return Slot{}, 0, false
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
			add(Slot{zone, offer.Type})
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

// NextZone returns the zone where the pools, together, get the earliest types that
// are still open to them. A tie keeps the current zone, since a move wastes work.
func (c Choice) NextZone(current string, open func(pool string, slot Slot) bool) (string, bool) {
	best, bestRank := "", 0
	for _, zone := range c.Allowed {
		rank, ok := c.rankIn([]string{zone}, open)
		if ok && (best == "" || rank < bestRank || rank == bestRank && zone == current) {
			best, bestRank = zone, rank
		}
	}
	return best, best != ""
}

// rankIn sums each pool's best rank in the zones; ok is false if some pool has no open slot there.
func (c Choice) rankIn(zones []string, open func(pool string, slot Slot) bool) (sum int, ok bool) {
	for _, p := range c.Pools {
		_, rank, ok := p.rank(func(s Slot) bool { return slices.Contains(zones, s.Zone) && open(p.Name, s) })
		if !ok {
			return 0, false
		}
		sum += rank
	}
	return sum, true
}

func anySlot(string, Slot) bool { return true }

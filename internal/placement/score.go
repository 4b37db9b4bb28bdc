package placement

import (
	"cmp"
	"slices"
)

// Score says how good a place is for some pools together. Lower is better, field by field.
type Score struct {
	// Rank sums the positions of the types in their pools' lists.
	Rank int
	// Doubts counts the spot pools that were recently refused there.
	Doubts int
	// PerHour is the price of the machines that are chosen by price.
	PerHour float64
}

const (
	// reservedRank puts capacity that is already paid for ahead of any sum of ordinary ranks.
	reservedRank = -1 << 28
	// fallbackRank puts on-demand behind every spot slot of a pool that goes by price.
	fallbackRank = 1 << 18
	// unknownPrice puts a zone with no price behind those that have one.
	unknownPrice = 1e9
)

// Compare is negative if s is the better.
func (s Score) Compare(other Score) int {
	return cmp.Or(
		cmp.Compare(s.Rank, other.Rank), cmp.Compare(s.Doubts, other.Doubts), cmp.Compare(s.PerHour, other.PerHour))
}

func (s Score) plus(other Score) Score {
	return Score{s.Rank + other.Rank, s.Doubts + other.Doubts, s.PerHour + other.PerHour}
}

// best returns the pool's best open slot.
func (p PoolChoice) best(open func(Slot) bool) (best Slot, bestScore Score, found bool) {
	if i := slices.IndexFunc(p.Reserved, open); i >= 0 {
		return p.Reserved[i], Score{Rank: reservedRank}, true
	}
	for i, offer := range p.Offers {
		for _, zone := range offer.Zones {
			slot := offer.In(zone)
			if !open(slot) {
				continue
			}
			if score := p.score(i, zone); !found || score.Compare(bestScore) < 0 {
				best, bestScore, found = slot, score, true
			}
		}
		if found && !p.ByPrice {
			break
		}
	}
	return best, bestScore, found
}

func (p PoolChoice) score(position int, zone string) Score {
	offer := p.Offers[position]
	score := Score{Rank: position}
	price, known := offer.Prices[zone]
	switch {
	case known && p.ByPrice:
		score = Score{PerHour: price * float64(p.Count)}
	case known:
		score.PerHour = price * float64(p.Count)
	case p.ByPrice:
		score.Rank++
	case len(offer.Prices) > 0:
		score.PerHour = unknownPrice
	}
	if p.ByPrice && offer.Fallback {
		score.Rank += fallbackRank
	}
	if slices.Contains(offer.Doubtful, zone) {
		score.Doubts = 1
	}
	return score
}

// scoreIn sums each pool's best score in the zones; ok is false if some pool has no open slot there.
func (c Choice) scoreIn(zones []string, open func(pool string, slot Slot) bool) (sum Score, ok bool) {
	for _, p := range c.Pools {
		_, score, ok := p.best(func(s Slot) bool { return slices.Contains(zones, s.Zone) && open(p.Name, s) })
		if !ok {
			return Score{}, false
		}
		sum = sum.plus(score)
	}
	return sum, true
}

// AnySlot leaves every slot open.
func AnySlot(string, Slot) bool { return true }

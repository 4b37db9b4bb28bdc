package placement

import (
	"cmp"
	"strings"
	"time"
)

// RefusalMemory is how long a lack of capacity is held against a zone.
const RefusalMemory = 15 * time.Minute

// Slot is one type in one zone: a cell of the matrix, and a place to try a launch.
type Slot struct {
	Zone string `json:"zone"`
	Type string `json:"type"`
	// Fallback marks the on-demand try of a pool that prefers spot.
	Fallback bool `json:"fallback,omitempty"`
}

// Cell is the slot without its market.
func (s Slot) Cell() Slot { return Slot{Zone: s.Zone, Type: s.Type} }

// Compare orders slots by type, zone and market.
func (s Slot) Compare(other Slot) int {
	return cmp.Or(cmp.Compare(s.Type, other.Type), cmp.Compare(s.Zone, other.Zone),
		trueFirst(other.Fallback, s.Fallback))
}

// Refusal records that EC2 had no capacity in a slot. Spot and on-demand capacity are separate.
type Refusal struct {
	Slot
	Spot bool      `json:"spot,omitempty"`
	At   time.Time `json:"at"`
}

// Reservation is an active capacity reservation of the account's.
type Reservation struct {
	Slot
	ID    string `json:"id"`
	Free  int    `json:"free"`
	Open  bool   `json:"open"`  // matching launches use it without naming it
	Block bool   `json:"block"` // a Capacity Block, which has its own market type
	// Ends is when it expires, if it does.
	Ends time.Time `json:"ends,omitzero"`
}

// Block is a Capacity Block that is on offer.
type Block struct {
	ID, Region, Zone string
	Start, End       time.Time
	// Price is the whole of it, which is paid up front.
	Price    float64
	Currency string
}

// BlockWindDown is how long before a Capacity Block's end EC2 begins to terminate its machines.
const BlockWindDown = 30 * time.Minute

// SoldInBlocks reports whether a type is of the families that Capacity Blocks are for.
func SoldInBlocks(instanceType string) bool {
	return strings.HasPrefix(instanceType, "trn") ||
		strings.HasPrefix(instanceType, "p") && generation(instanceType) >= 4
}

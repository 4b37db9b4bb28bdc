package placement

import "time"

// RefusalMemory is how long a lack of capacity is held against a zone.
const RefusalMemory = 15 * time.Minute

// Slot is one type in one zone: a cell of the matrix, and a place to try a launch.
type Slot struct {
	Zone string `json:"zone"`
	Type string `json:"type"`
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
}

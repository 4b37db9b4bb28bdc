package record

import (
	"cmp"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Regional is the plan for one of the regions that an environment may go to.
type Regional struct {
	Region string `json:"region"`
	Plan   Plan   `json:"plan"`
}

// Departure is what an environment had in a region that it has left. It is replaced whole, never changed in place.
type Departure struct {
	Region string    `json:"region"`
	To     string    `json:"to"`
	At     time.Time `json:"at"`
	// Emptied is when a sweep there found nothing. Until then the rest says what to remove.
	Emptied  time.Time `json:"emptied,omitzero"`
	Steps    []Step    `json:"steps,omitempty"`
	Nodes    []Node    `json:"nodes,omitempty"`
	Strays   []Stray   `json:"strays,omitempty"`
	Removals []Removal `json:"removals,omitempty"`
}

// MoveTo makes another region the environment's own, and sets aside all that it has in the present one.
// Whatever it left in the new one before must have been emptied.
func (r *Record) MoveTo(next Regional) {
	left := Departure{
		Region: r.Region, To: next.Region, At: time.Now(), Nodes: r.Nodes, Strays: r.Strays, Removals: r.Removals,
	}
	var kept []Step
	for _, step := range r.Steps {
		if step.Kind.Facts().Global || step.Stage == SoftwareStage && step.Kind == "" {
			kept = append(kept, step)
		} else {
			left.Steps = append(left.Steps, step)
		}
	}
	for i := range r.Refusals {
		r.Refusals[i].Region = cmp.Or(r.Refusals[i].Region, r.Region)
	}
	r.SetDeparture(left)
	r.Region, r.Plan, r.Zones = next.Region, next.Plan, next.Plan.Choice.Zones
	r.Steps, r.Nodes, r.Strays, r.Removals, r.Missing = kept, nil, nil, nil, nil
	r.Untidy = r.Untidy && slices.ContainsFunc(kept, func(s Step) bool { return s.Kind != "" })
}

// SetDeparture stores a region's departure, in place of any earlier one.
func (r *Record) SetDeparture(left Departure) {
	r.Left = slices.DeleteFunc(slices.Clone(r.Left), func(d Departure) bool { return d.Region == left.Region })
	r.Left = append(r.Left, left)
	slices.SortStableFunc(r.Left, func(a, b Departure) int { return a.At.Compare(b.At) })
}

// Unemptied lists the regions left behind that may still hold something.
func (r *Record) Unemptied() []Departure {
	return slices.DeleteFunc(slices.Clone(r.Left), func(d Departure) bool { return !d.Emptied.IsZero() })
}

// Behind returns a record of just what was left in one region, for a teardown to work on.
// A sweep by it passes over the global kinds, which have moved on with the environment.
func (r *Record) Behind(left Departure) *Record {
	behind := Record{
		ID:       r.ID,
		Name:     r.Name,
		Account:  r.Account,
		Profile:  r.Profile,
		Region:   left.Region,
		Goal:     Down,
		Phase:    Deleting,
		Expires:  r.Expires,
		Plan:     r.Plan,
		Borrowed: r.Borrowed,
		Steps:    left.Steps,
		Nodes:    left.Nodes,
		Strays:   left.Strays,
		Removals: left.Removals,
	}
	behind.Plan.OptionalKinds = slices.DeleteFunc(slices.Clone(r.Plan.OptionalKinds), func(kind cloud.Kind) bool {
		return kind.Facts().Global
	})
	return new(behind.Clone())
}

// RefusalsIn lists the present round's refusals in one region.
func (r *Record) RefusalsIn(region string) []Refusal {
	return slices.DeleteFunc(slices.Clone(r.Refusals), func(refusal Refusal) bool {
		return cmp.Or(refusal.Region, r.Region) != region
	})
}

// hunts reports whether the record uses regions, a filter, a cap, spot-first or EFA, none of which format 1 has.
func (r *Record) hunts() bool {
	wanted := r.Plan.Spec
	return len(r.Regions)+len(r.Left)+len(wanted.Placement.Regions) > 0 || wanted.Placement.Prefer == spec.Cheapest ||
		slices.ContainsFunc(wanted.Pools, func(p spec.Pool) bool {
			return p.Where != "" || p.MaxPricePerHour != nil || p.EFA || p.CapacityType == spec.SpotFirst
		})
}

// Touched lists the regions that may hold something of the environment's, its own first.
func (r *Record) Touched() []string {
	regions := []string{r.Region}
	for _, left := range r.Unemptied() {
		regions = append(regions, left.Region)
	}
	return regions
}

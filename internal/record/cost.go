package record

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// diskPricePerGiB is gp3 for an hour, in us-east-1, which stands in for every region.
const diskPricePerGiB = 0.08 / 730

// NATPrice is a NAT gateway with its address, for an hour.
var NATPrice = cloud.NATGateway.Facts().Price.PerHour + cloud.Address.Facts().Price.PerHour

// Spent is the estimated cost up to a moment.
type Spent struct {
	Dollars float64   `json:"dollars"`
	Until   time.Time `json:"until"`
	// Unknown is set once something of unknown price has run.
	Unknown bool `json:"unknown,omitempty"`
}

// PerHour is what a node costs in its present state, with its disk and address.
// known is false if it runs at an unknown price.
func (n Node) PerHour() (dollars float64, known bool) {
	if n.State.Ending() {
		return 0, true
	}
	dollars = float64(n.DiskGiB) * diskPricePerGiB
	if n.State == cloud.Stopped || n.State == cloud.Stopping {
		return dollars, true
	}
	if n.Price == nil {
		return 0, false
	}
	if n.PublicIP != "" && !n.Elastic { // an Elastic IP counts among the parts
		dollars += cloud.AddressPrice
	}
	return dollars + *n.Price, true
}

// PerHour estimates what the environment costs now, or returns nil if that is unknown.
func (r *Record) PerHour(now time.Time) *float64 {
	machines, known := r.machinesPerHour()
	if !known || r.MayHaveEnded(now) {
		return nil
	}
	return new(machines + r.partsPerHour())
}

// SoFar estimates what the environment has cost, or returns nil if that is unknown.
func (r *Record) SoFar(now time.Time) *float64 {
	if spent := r.SpentBy(now); !spent.Unknown {
		return &spent.Dollars
	}
	return nil
}

// SpentBy carries the estimate forward at the present rates. It must be stored before any change to them.
func (r *Record) SpentBy(now time.Time) Spent {
	spent := r.Spent
	if r.Phase == Deleted || !now.After(spent.Until) {
		return spent
	}
	machinesUntil := now
	if r.MayHaveEnded(now) {
		machinesUntil = r.Expires
	}
	if hours := machinesUntil.Sub(spent.Until).Hours(); hours > 0 {
		rate, known := r.machinesPerHour()
		spent.Dollars += rate * hours
		spent.Unknown = spent.Unknown || !known
	}
	spent.Dollars += r.partsPerHour() * now.Sub(spent.Until).Hours()
	spent.Until = now
	return spent
}

// MayHaveEnded reports whether the machines should have ended themselves since anyone last looked.
func (r *Record) MayHaveEnded(now time.Time) bool {
	return r.PastDeadline(now) && r.Observed.Before(r.Expires) && r.IsProtected() && len(r.LiveNodes()) > 0 &&
		!slices.ContainsFunc(r.Nodes, func(n Node) bool { return n.State == cloud.Stopped || n.Timer == NoTimer })
}

// chargeOverrun adds what SpentBy left out for the machines that turn out to have run on past the deadline.
func (r *Record) chargeOverrun(instances []cloud.Resource, now time.Time) {
	if !r.MayHaveEnded(now) {
		return
	}
	for _, instance := range cloud.ByID(instances) {
		if node := r.Node(instance.ID); node != nil && instance.State == cloud.Ready {
			rate, _ := node.PerHour()
			r.Spent.Dollars += rate * now.Sub(r.Expires).Hours()
		}
	}
}

// machinesPerHour counts a control plane too, which ends with the machines.
func (r *Record) machinesPerHour() (dollars float64, known bool) {
	if r.HasCluster() {
		dollars = r.Plan.EKS.PerHour
	}
	for _, node := range r.Nodes {
		rate, known := node.PerHour()
		if !known {
			return 0, false
		}
		dollars += rate
	}
	return dollars, true
}

// partsPerHour is what bills by the hour beside the machines.
func (r *Record) partsPerHour() (dollars float64) {
	for i := range r.Steps {
		price := r.Steps[i].Kind.Facts().Price.PerHour
		for _, id := range r.Steps[i].IDs {
			if price > 0 && r.Steps[i].Kind != cloud.Cluster && !slices.Contains(r.Missing, id) && !r.Removed(id) {
				dollars += price
			}
		}
	}
	return dollars
}

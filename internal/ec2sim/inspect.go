package ec2sim

import (
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// Resource is a summary of one EC2 resource.
type Resource struct {
	ID string
	// Kind is EC2's name for it in a tag specification, such as "security-group".
	Kind   string
	Region string
	// Zone and State are empty for the kinds that have none.
	Zone, State string
	// Type is set for an instance.
	Type string
	// So are the next four. Price is the on-demand one, and Group the placement group.
	Spot  bool
	Price float64
	EFAs  int
	Group string
	Tags  map[string]string
}

// Leftovers returns everything that a new account does not have, across all
// accounts and regions and ignoring lag. It leaves out what has ended and is
// only still listed, the parts that come with a VPC, launch templates,
// capacity reservations and a Company's parts.
func (s *Sim) Leftovers() []Resource {
	found := s.summarize(func(res resource) bool {
		switch res.(type) {
		case *launchTemplate, *capacityReservation:
			return false
		}
		return !res.base().Builtin && !res.base().Company
	})
	s.mustUpdate(func(w *world) {
		for _, e := range w.Estates {
			found = append(found, e.clusterSummaries()...)
		}
		for _, d := range w.Directories {
			found = append(found, d.summaries()...)
		}
	})
	return found
}

// Instances returns the instances among the [Sim.Leftovers].
func (s *Sim) Instances() []Resource {
	return s.summarize(func(res resource) bool {
		_, ok := res.(*instance)
		return ok
	})
}

func (s *Sim) summarize(match func(resource) bool) []Resource {
	var found []Resource
	s.mustUpdate(func(w *world) {
		for _, e := range w.Estates {
			e.advance(time.Now())
			for _, res := range where(e, match) {
				m := res.base()
				if m.ended() {
					continue
				}
				summary := Resource{
					ID:     m.ID,
					Kind:   kindOfID(m.ID).name,
					Region: e.Region,
					Zone:   m.Zone,
					State:  m.State,
					Tags:   cloneWritable(m.Tags),
				}
				if i, ok := res.(*instance); ok {
					summary.Type, summary.Spot = i.Type, i.Purchase.Market == marketSpot
					summary.EFAs, summary.Group = i.Fabric.EFAs, i.Fabric.Group
					summary.Price = catalog.RegionNamed(e.Region).OnDemandPrice(catalog.Type(i.Type))
				}
				if g, ok := res.(*placementGroup); ok {
					summary.ID = g.Name // which is what calls know it by
				}
				found = append(found, summary)
			}
		}
	})
	return found
}

// mustUpdate serves the methods meant for tests, which can fail only by misuse.
func (s *Sim) mustUpdate(change func(*world)) {
	must(s.store.update(change))
}

func must(err error) {
	if err != nil {
		panic(fmt.Errorf("ec2sim: %w", err))
	}
}

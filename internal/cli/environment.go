package cli

import (
	"math"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
)

// The views are the JSON that scripts rely on. Fields may be added, never renamed or removed.

type environmentView struct {
	Name     string        `json:"name"`
	ID       string        `json:"id"`
	Status   record.Status `json:"status"`
	Reason   string        `json:"reason,omitempty"`
	Owner    string        `json:"owner"`
	Provider providerView  `json:"provider"`
	Created  time.Time     `json:"created"`
	Expires  time.Time     `json:"expires,omitzero"`
	Deleted  time.Time     `json:"deleted,omitzero"`
	Observed time.Time     `json:"observed,omitzero"`
	// The costs are estimates in US dollars, and null where unknown.
	PricePerHour *float64        `json:"pricePerHour"`
	CostSoFar    *float64        `json:"costSoFar"`
	Nodes        []nodeView      `json:"nodes"`
	Resources    []resourceView  `json:"resources"`
	Kubernetes   *report.Cluster `json:"kubernetes,omitempty"`
}

type providerView struct {
	Account           string   `json:"account"`
	Region            string   `json:"region"`
	AvailabilityZone  string   `json:"availabilityZone,omitempty"`
	AvailabilityZones []string `json:"availabilityZones"`
}

type nodeView struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"`
	Pool      string      `json:"pool"`
	Type      string      `json:"type"`
	Zone      string      `json:"zone"`
	State     cloud.State `json:"state"`
	Reason    string      `json:"reason,omitempty"`
	PrivateIP string      `json:"privateIp"`
	PublicIP  string      `json:"publicIp,omitempty"`
	User      string      `json:"user"`
	Spot      bool        `json:"spot"`
}

type resourceView struct {
	Kind     cloud.Kind `json:"kind"`
	ID       string     `json:"id"`
	Gone     bool       `json:"gone"`
	Borrowed bool       `json:"borrowed,omitempty"`
}

func viewEnvironment(s engine.Snapshot) environmentView {
	cost := report.CostOf(&s.Record, time.Now())
	whole := func(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
	view := environmentView{
		Name: s.Name, ID: s.ID, Status: s.Status, Reason: s.Reason, Owner: s.Owner,
		Provider: providerView{Account: s.Account, Region: s.Region, AvailabilityZones: knownZones(s.Zones)},
		Created:  whole(s.Created), Expires: whole(s.Expires), Deleted: whole(s.Ended), Observed: whole(s.Observed),
		PricePerHour: rounded(cost.PerHour), CostSoFar: rounded(cost.SoFar),
		Nodes: []nodeView{}, Resources: []resourceView{}, Kubernetes: report.ClusterOf(&s.Record),
	}
	if zones := view.Provider.AvailabilityZones; len(zones) == 1 {
		view.Provider.AvailabilityZone = zones[0]
	}
	for _, n := range s.Nodes {
		view.Nodes = append(view.Nodes, nodeView{
			n.ID, n.Name, n.Pool, n.Type, n.Zone, n.State, n.Reason, n.PrivateIP, n.PublicIP, n.User, n.Spot,
		})
	}
	for _, res := range report.Resources(s) {
		view.Resources = append(view.Resources, resourceView{res.Kind, res.ID, res.Gone, res.Borrowed})
	}
	return view
}

func knownZones(zones []string) []string {
	return slices.DeleteFunc(append([]string{}, zones...), func(zone string) bool { return zone == record.UnknownZone })
}

func rounded(dollars *float64) *float64 {
	if dollars == nil {
		return nil
	}
	return new(math.Round(*dollars*1e6) / 1e6)
}

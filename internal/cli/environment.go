package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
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
	PricePerHour *float64       `json:"pricePerHour"`
	CostSoFar    *float64       `json:"costSoFar"`
	Nodes        []nodeView     `json:"nodes"`
	Resources    []resourceView `json:"resources"`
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
	Kind cloud.Kind `json:"kind"`
	ID   string     `json:"id"`
	Gone bool       `json:"gone"`
}

func viewEnvironment(s engine.Snapshot) environmentView {
	now, whole := time.Now(), func(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
	view := environmentView{
		Name: s.Name, ID: s.ID, Status: s.Status, Reason: s.Reason, Owner: s.Owner,
		Provider: providerView{Account: s.Account, Region: s.Region, AvailabilityZones: knownZones(s.Zones)},
		Created:  whole(s.Created), Expires: whole(s.Expires), Deleted: whole(s.Ended), Observed: whole(s.Observed),
		PricePerHour: rounded(s.PerHour(now)), CostSoFar: rounded(s.SoFar(now)), Nodes: []nodeView{}, Resources: resources(s),
	}
	if zones := view.Provider.AvailabilityZones; len(zones) == 1 {
		view.Provider.AvailabilityZone = zones[0]
	}
	for _, n := range s.Nodes {
		view.Nodes = append(view.Nodes, nodeView{n.ID, n.Name, n.Pool, n.Type, n.Zone, n.State, n.Reason, n.PrivateIP, n.PublicIP, n.User, n.Spot})
	}
	return view
}

// resources lists all that the environment has, or had.
func resources(s engine.Snapshot) []resourceView {
	views, listed := []resourceView{}, map[string]bool{}
	for _, removal := range s.Removals {
		views, listed[removal.ID] = append(views, resourceView{removal.Kind, removal.ID, removal.State == record.RemovalGone}), true
	}
	for _, step := range s.Steps {
		for _, id := range step.IDs {
			if node := s.Node(id); !listed[id] {
				gone := s.Status == record.Deleted || slices.Contains(s.Missing, id) || node != nil && node.State == cloud.Terminated
				views = append(views, resourceView{step.Kind, id, gone})
			}
		}
	}
	for _, stray := range s.Strays {
		if !listed[stray.ID] {
			views = append(views, resourceView{stray.Kind, stray.ID, false})
		}
	}
	return views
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

func expiresIn(s engine.Snapshot) string {
	switch left := time.Until(s.Expires); {
	case s.Expires.IsZero():
		return "never"
	case left <= 0:
		return text.Span(-left) + " ago"
	default:
		return "in " + text.Span(left)
	}
}

// machines gives "2 g6.xlarge, 1 m5.large".
func machines(s engine.Snapshot) string {
	var types []string
	counts := map[string]int{}
	for _, node := range s.LiveNodes() {
		if counts[node.Type]++; counts[node.Type] == 1 {
			types = append(types, node.Type)
		}
	}
	for i, name := range types {
		types[i] = fmt.Sprintf("%d %s", counts[name], name)
	}
	return cmp.Or(strings.Join(text.Few(types, 2), ", "), "none")
}

// summary shows an environment and its machines.
func (p *Program) summary(s *sheet, e engine.Snapshot) {
	now := time.Now()
	s.row("Name", e.Name+p.demoNote())
	s.row("Status", string(e.Status))
	s.fact("Why", e.Reason)
	s.fact("Next", text.ForDemo(p.demo, nextStep(e)))
	s.row("Where", fmt.Sprintf("%s, account %s", cmp.Or(strings.Join(knownZones(e.Zones), ", "), e.Region), e.Account))
	if e.Status != record.Deleted {
		s.row("Expires", expiresIn(e))
	}
	if rate := e.PerHour(now); rate == nil {
		s.row("Cost", "unknown: a machine's price has not been read")
	} else {
		s.row("Cost", fmt.Sprintf("about %s an hour; so far %s", text.Dollars(rate), text.Bill(e.SoFar(now))))
	}
	if len(e.Nodes) == 0 {
		return
	}
	s.row()
	s.row("NODE", "ID", "TYPE", "ZONE", "STATE", "PUBLIC IP", "PRIVATE IP")
	for _, n := range e.Nodes {
		if n.Spot {
			n.Type += " (spot)"
		}
		s.row(n.Name, n.ID, n.Type, n.Zone, string(n.State), cmp.Or(n.PublicIP, "-"), cmp.Or(n.PrivateIP, "-"))
	}
}

// nextStep gives the command that mends an environment, if one does.
func nextStep(e engine.Snapshot) string {
	resume, remove := "zonedeck resume "+e.Name, "zonedeck delete "+e.Name
	switch {
	case e.Status == record.Expired:
		return remove + ", or zonedeck extend " + e.Name + " 1h"
	case e.Status != record.Interrupted && e.Status != record.Failed && e.Status != record.Degraded && e.Status != record.Stopped:
		return ""
	case e.Goal == record.Down, len(e.Missing) > 0, e.Adopted && len(e.LiveNodes()) < max(len(e.Nodes), 1):
		return remove
	case e.Phase == record.Ready && len(e.LiveNodes()) == len(e.Nodes):
		return "zonedeck start " + e.Name
	}
	return resume + ", or " + remove
}

// receipt shows a finished delete.
func receipt(s *sheet, e engine.Snapshot) {
	s.row(fmt.Sprintf("Deleted %s. %s", e.Name, e.SweepNotice()))
	for _, res := range resources(e) {
		s.row("", res.Kind.Label(), res.ID, "gone")
	}
	s.row(fmt.Sprintf("It lived %s. Estimated cost: %s.", text.Span(e.Ended.Sub(e.Created)), text.Bill(e.SoFar(e.Ended))))
}

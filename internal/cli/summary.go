package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
)

// machines gives "2 g6.xlarge, 1 m5.large".
func machines(s engine.Snapshot) string { return counted(report.Machines(&s.Record)) }

func counted(groups report.Groups) string {
	var counts []string
	for _, group := range groups {
		counts = append(counts, fmt.Sprintf("%d %s", group.Count, group.Type))
	}
	return cmp.Or(strings.Join(text.Few(counts, 2), ", "), "none")
}

// summary shows an environment and its machines.
func (p *Program) summary(s *sheet, e engine.Snapshot) {
	now := time.Now()
	s.row("Name", e.Name+p.demoNote())
	s.row("Status", string(e.Status))
	s.fact("Why", e.Reason)
	s.fact("Next", report.Next(e).Say(p.voice))
	s.row("Where", fmt.Sprintf("%s, account %s", cmp.Or(strings.Join(knownZones(e.Zones), ", "), e.Region), e.Account))
	if e.Status != record.Deleted {
		s.row("Expires", report.ExpiresIn(&e.Record, now))
		s.fact("", report.TimerNotice(&e.Record))
	}
	s.row("Cost", report.CostOf(&e.Record, now).String())
	s.fact("Software", report.Software(e.Plan.Software))
	if cluster := report.ClusterOf(&e.Record); cluster != nil {
		s.row("Kubernetes", cluster.String())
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

// receipt shows a finished delete.
func receipt(s *sheet, e engine.Snapshot) {
	receipt := report.Receipt{Snapshot: e}
	s.row(receipt.Opening())
	if !s.besideProgress { // which has just listed them
		for _, res := range report.Resources(e) {
			s.row("", res.Kind.Label(), res.ID, either(res.Borrowed, "borrowed", "gone"))
		}
	}
	s.row(receipt.Closing())
}

// showChange is show for an environment that the command has changed.
func (p *Program) showChange(e engine.Snapshot, table func(*sheet)) {
	p.noteUnshown(show(p, viewEnvironment(e), table))
}

// noteUnshown only warns of a result that could not be written: the exit code must tell what happened in AWS.
func (p *Program) noteUnshown(err error) {
	if err != nil {
		p.say("Warning: the work is done, but its result could not be written: %s", p.explain(err))
	}
}

package cli

import (
	"fmt"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/text"
)

// installChanges returns an event for each state, of a node or of a part, that differs between two snapshots.
// A snapshot holds only the latest state, so this must see every one.
func installChanges(before, after engine.Snapshot) (events []event) {
	for _, node := range after.Nodes {
		var was record.Installation
		if earlier := before.Node(node.ID); earlier != nil {
			was = earlier.Software
		}
		add := func(part software.PartName, old, current record.Progress) {
			if current.State != old.State && current.State != "" && current.State != software.Finished {
				events = append(events, event{at: time.Now(), line: installLine(node.Name, part, current)})
			}
		}
		for _, part := range node.Software.Parts {
			add(part.Name, was.Part(part.Name), part.Progress)
		}
		add("", was.Progress, node.Software.Progress)
	}
	return events
}

func installLine(node string, part software.PartName, p record.Progress) string {
	mark, said := "…", report.InstallState(p)
	switch {
	case p.State == software.Failed:
		mark, said = "✗", "failed: "+text.Line(p.Line)
	case p.State == software.Ignored:
		mark, said = "!", "failed, which it may: "+text.Line(p.Line)
	case p.State.Passed():
		mark = "✓"
	}
	return strings.TrimRight(fmt.Sprintf("  %s %-24s %-28s %s", mark, node, text.Line(string(part)), said), ": ")
}

// installUnderWay is the live line of an installation: how far it is, and what a node at work printed last.
func installUnderWay(s engine.Snapshot) string {
	passed, all := report.PartsPassed(&s.Record)
	said := fmt.Sprintf("software %d of %d", passed, all)
	for _, node := range s.LiveNodes() {
		if report.AtWork(node) && node.Software.Line != "" {
			return fmt.Sprintf("%s  %s: %s", said, node.Name, text.Line(node.Software.Line))
		}
	}
	return said
}

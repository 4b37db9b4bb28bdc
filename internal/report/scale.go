package report

import (
	"fmt"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Destroys names the machines that a scale would end. Those that are lost already are not among them.
func Destroys(change engine.Resize) (names []string) {
	for _, node := range change.Leaving {
		if !node.State.Ending() {
			names = append(names, node.Name)
		}
	}
	return names
}

// Scale says what a scale would do.
func Scale(r *record.Record, change engine.Resize) string {
	size := fmt.Sprintf("%s goes from %d to %s", change.Pool, change.From, text.Count(change.To, "machine"))
	nodes, doomed := r.NodesOf(change.Pool), Destroys(change)
	switch {
	case change.From == change.To:
		return fmt.Sprintf("%s already has %s.", change.Pool, text.Count(change.To, "machine"))
	case len(doomed) > 0 && r.Adopted:
		return fmt.Sprintf("%s. This destroys %s, with every disk. It was adopted, so the machines may not be "+
			"numbered as its maker knows them, and one may be a cluster's control plane.",
			size, text.And(text.Few(withIDs(change.Leaving), 8)))
	case len(doomed) > 0:
		return fmt.Sprintf("%s. This destroys %s, with every disk.", size, text.And(text.Few(doomed, 8)))
	case change.To < change.From || len(nodes) == 0:
		return size + "."
	}
	size += " in " + nodes[0].Zone
	if each, known := nodes[0].PerHour(); known {
		size += fmt.Sprintf(", for about %s an hour more", text.Dollars(new(each*float64(change.To-change.From))))
	}
	return size + "."
}

func withIDs(nodes []record.Node) (names []string) {
	for _, node := range nodes {
		if !node.State.Ending() {
			names = append(names, fmt.Sprintf("%s (%s)", node.Name, node.ID))
		}
	}
	return names
}

package remote

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// ErrNoSuchNode is inside the error for a node's name that matches none.
var ErrNoSuchNode = errors.New("no node")

// PickNode finds a node by name, ID, pool or number; an empty one means the first.
// Where it has the choice, it prefers one that is running.
func PickNode(rec *record.Record, wanted string) (record.Node, error) {
	var names []string
	var matches []record.Node
	for _, node := range rec.Nodes {
		if !slices.Contains(names, node.Name) { // a lost node and its replacement share a name, and so a number
			names = append(names, node.Name)
		}
		number := strconv.Itoa(slices.Index(names, node.Name) + 1)
		if slices.Contains([]string{"", node.Name, node.ID, node.Pool, number}, wanted) {
			matches = append(matches, node)
		}
	}
	switch {
	case len(names) == 0:
		return record.Node{}, outcome.With(fmt.Errorf("%s has no machines", rec.Name),
			"see: %s", outcome.Describe(rec.Name))
	case len(matches) == 0:
		return record.Node{}, outcome.Usagef("%s has %w %q; it has %s",
			rec.Name, ErrNoSuchNode, wanted, text.And(text.Few(names, 8)))
	}
	return matches[max(0, slices.IndexFunc(matches, running))], nil
}

func running(node record.Node) bool { return node.State == cloud.Ready }

func checkRunning(env string, node record.Node) error {
	if running(node) {
		return nil
	}
	err := fmt.Errorf("%s is %s", node.Name, node.State)
	if node.State == cloud.Stopped || node.State == cloud.Stopping {
		return outcome.With(err, "start it with: %s", outcome.Start(env))
	}
	return outcome.With(err, "see: %s", outcome.Describe(env))
}

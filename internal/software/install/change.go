package install

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
)

// Change is a step forward on one node. Joining a run that is under way replays its changes so far.
type Change struct {
	Node  string
	Part  software.PartName
	State software.State
	// Started is when the part began, and At when it came to this state, by the machine's clock.
	Started, At time.Time
	// Line is the last line of the log, or the reason for Failed and Ignored. It is safe to show.
	Line string
	// Live is set if only Line has changed.
	Live bool
}

// Failure is a node's installation that did not end well.
type Failure struct {
	Node      string
	Part      software.PartName // empty if no part had begun
	Reason    string
	LastLines []string // of the part's output, safe to show
	// Unreached is set if ssh got no answer from the machine.
	Unreached bool
}

func (f *Failure) Error() string {
	what := "the installation"
	if f.Part != "" {
		what = string(f.Part)
	}
	headline := fmt.Sprintf("%s failed on %s: %s", what, f.Node, f.Reason)
	return strings.Join(append([]string{headline}, f.LastLines...), "\n  | ")
}

// Failures lists the failures in an error from Run, in the order of the nodes.
func Failures(err error) []*Failure {
	if joined, ok := errors.AsType[interface {
		error
		Unwrap() []error
	}](err); ok {
		var all []*Failure
		for _, one := range joined.Unwrap() {
			all = append(all, Failures(one)...)
		}
		return all
	}
	if failure, ok := errors.AsType[*Failure](err); ok {
		return []*Failure{failure}
	}
	return nil
}

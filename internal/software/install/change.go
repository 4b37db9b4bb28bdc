package install

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
)

// State is how a part, or a node as a whole, is doing. The scripts write these words.
type State string

// The states of a node as a whole, whose changes have no Part.
const (
	Connecting   State = "connecting"
	Booting      State = "booting" // waiting for cloud-init
	Reconnecting State = "reconnecting"
	Reconnected  State = "reconnected"
	Finished     State = "finished"
	Stopped      State = "stopped"
)

// The states of a part. Rebooting and Failed also come with no Part.
const (
	Checking   State = "checking" // what an earlier run installed
	Installing State = "installing"
	Rebooting  State = "rebooting"
	Waiting    State = "waiting" // for the control plane
	Joining    State = "joining"
	Done       State = "done"
	Kept       State = "kept"    // done by an earlier run, and still good
	Ignored    State = "ignored" // a script that failed, and may
	Failed     State = "failed"
)

// Passed reports whether the part is behind the node.
func (s State) Passed() bool { return s == Done || s == Kept || s == Ignored }

// Change is a step forward on one node. Joining a run that is under way replays its changes so far.
type Change struct {
	Node  string
	Part  software.PartName
	State State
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

package record

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Timer is how a machine meets its deadline. It is the value of cloud.TagTimer.
type Timer string

// The timers.
const (
	// BootTimer came with the launch, and terminates the machine.
	BootTimer Timer = ""
	// NoTimer is that of a machine launched before there was a deadline, and not given one since. It runs on.
	NoTimer Timer = "none"
	// AddedTimer was installed over ssh. It powers off, which stops a machine, but terminates a spot one.
	AddedTimer Timer = "added"
)

// SetTimer only ever goes from NoTimer to AddedTimer, so that a read that lags undoes nothing.
func (n *Node) SetTimer(timer Timer) {
	if n.Timer != AddedTimer && (timer == NoTimer || timer == AddedTimer) {
		n.Timer, n.TagsHidden = timer, timer == AddedTimer
	}
}

// Moves are the deadline's recent changes, which reads may not show yet.
type Moves struct {
	Last time.Time   `json:"last"`
	From []time.Time `json:"from"` // replaced whole, never changed in place
}

func (m Moves) recent() bool { return time.Since(m.Last) < wait.FreshFor }

// MoveDeadline is the one way to change Expires once the record exists.
func (r *Record) MoveDeadline(to time.Time) {
	if r.Expires.IsZero() {
		for i := range r.Nodes {
			r.Nodes[i].SetTimer(NoTimer)
		}
	}
	from := []time.Time{r.Expires}
	if r.Moves.recent() {
		from = append(from, r.Moves.From...)
	}
	r.Expires, r.Moves = to, Moves{time.Now(), from}
}

// Heeds reports whether the latest deadline in the tags of these resources is news, rather than a read that lags.
// In doubt it keeps to the later of the two, so that nothing ends early.
func (r *Record) Heeds(tagged time.Time, resources []cloud.Resource) bool {
	switch {
	case tagged.IsZero() || tagged.Equal(r.Expires):
		return false
	case tagged.After(r.Expires):
		return !r.Moves.recent() || !slices.ContainsFunc(r.Moves.From, tagged.Equal)
	}
	// A machine alone may just have missed an extension.
	anchored := slices.ContainsFunc(resources, func(res cloud.Resource) bool { return res.Kind == r.Anchor() })
	return anchored && r.IsProtected() && !r.Moves.recent()
}

// WithTimer names the live machines that have that timer.
func (r *Record) WithTimer(timer Timer) (names []string) {
	for _, node := range r.LiveNodes() {
		if node.Timer == timer {
			names = append(names, node.Name)
		}
	}
	return names
}

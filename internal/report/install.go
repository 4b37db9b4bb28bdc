package report

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
)

// InstallStep returns the step that installs the software, which has no state if there is none.
func InstallStep(r *record.Record) record.Step {
	if i := slices.IndexFunc(r.Steps, func(s record.Step) bool { return s.Key == record.SoftwareStep }); i >= 0 {
		return r.Steps[i]
	}
	return record.Step{}
}

// Installing reports whether some process is at work on the environment's software.
func Installing(s engine.Snapshot) bool {
	state := InstallStep(&s.Record).State
	return s.Status == record.Creating && (state == record.StepWriting || state == record.StepMade)
}

// InstallingOn is Installing for the node with that ID.
func InstallingOn(s engine.Snapshot, id string) bool {
	node := s.Node(id)
	return node != nil && Installing(s) && AtWork(*node)
}

// InstallFailed reports whether an installation has failed since then, and its machines were kept.
func InstallFailed(s engine.Snapshot, since time.Time) bool {
	step := InstallStep(&s.Record)
	return s.Goal == record.Up && step.State == record.StepFailed && !step.Finished.Before(since)
}

// FailedNode names the first live node whose installation failed, or is empty.
func FailedNode(r *record.Record) string {
	for _, node := range r.LiveNodes() {
		if node.Software.Failed() {
			return node.Name
		}
	}
	return ""
}

// PartsPassed counts the parts of all live nodes: those that are behind them, and all.
func PartsPassed(r *record.Record) (passed, all int) {
	for _, node := range r.LiveNodes() {
		for _, part := range r.Plan.Software.PartsOf(node.Pool, node.Type) {
			all++
			if node.Software.Proven || node.Software.Part(part).State.Passed() {
				passed++
			}
		}
	}
	return passed, all
}

// InstallState words a state briefly: "2m10s" for a part that is done, and else the state's own word.
func InstallState(p record.Progress) string {
	if p.State == software.Done && !p.Started.IsZero() {
		return Took(p.At.Sub(p.Started))
	}
	return string(p.State)
}

// Took words a part's time to the second, so that one under way is seen to move.
func Took(d time.Duration) string { return max(d, 0).Round(time.Second).String() }

// AtWork reports whether a node's installation has yet to end, one way or the other.
func AtWork(node record.Node) bool {
	i := node.Software
	return !node.State.Ending() && !i.Proven && !i.Failed() && i.State != software.Finished
}

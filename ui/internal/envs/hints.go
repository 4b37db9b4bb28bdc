package envs

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

func (c controls) pageHints(name string) []screen.Hint {
	if e := c.fleet.Find(name); e != nil {
		return slices.Concat(screen.Hints(keymap.Back), hintsFor(e), screen.Hints(keymap.Quit))
	}
	return screen.Hints(keymap.Back, keymap.Quit)
}

// hintsFor lists the keys that suit an environment's status.
func hintsFor(e *fleet.Entry) []screen.Hint {
	switch {
	case cancellable(e) && report.Installing(e.Snapshot):
		return append(screen.Hints(keymap.Logs, keymap.SSH), screen.Hint{Action: keymap.Delete, Label: "roll back"})
	case report.Installing(e.Snapshot):
		return screen.Hints(keymap.Logs, keymap.SSH)
	case installFailed(e):
		retry := []screen.Hint{{Action: keymap.Resume, Label: "retry"}}
		return append(retry, screen.Hints(keymap.Logs, keymap.SSH, keymap.Delete, keymap.Provision)...)
	case cancellable(e):
		return []screen.Hint{{Action: keymap.Delete, Label: "roll back"}}
	case e.Busy() || e.Gone():
		return nil
	}
	switch e.Status {
	case record.Ready:
		return readyHints(e)
	case record.Stopped:
		return nextHints(e, keymap.Delete, keymap.Extend)
	case record.Expired:
		return nextHints(e, keymap.Extend)
	case record.Degraded:
		return nextHints(e, keymap.SSH, keymap.Delete, keymap.Console)
	}
	if e.Goal == record.Down { // resume finishes the delete, and does not ask for the name again
		return screen.Hints(keymap.Resume, keymap.Delete, keymap.Forget)
	}
	return nextHints(e, keymap.Delete, keymap.Forget)
}

func readyHints(e *fleet.Entry) []screen.Hint {
	actions := []keymap.Action{keymap.SSH, keymap.Delete, keymap.Extend}
	if e.Expires.IsZero() {
		actions = []keymap.Action{keymap.SSH, keymap.Delete, keymap.Expire}
	}
	if e.Plan.Software.Kubernetes != nil {
		actions = slices.Insert(actions, 1, keymap.Kubeconfig)
	}
	if !hasSpot(e) {
		actions = append(actions, keymap.Stop)
	}
	return screen.Hints(append(actions,
		keymap.Files, keymap.Tunnel, keymap.Scale, keymap.Provision, keymap.Copy, keymap.Console, keymap.AllowMe)...)
}

// nextHints puts the likeliest next action before some others.
func nextHints(e *fleet.Entry, others ...keymap.Action) []screen.Hint {
	next := report.Next(e.Snapshot)
	if len(next) == 0 {
		return screen.Hints(others...)
	}
	first := screen.Hint{Action: actions[next[0].Verb]}
	if first.Action == keymap.Resume && e.Status == record.Degraded {
		first.Label = "repair"
	}
	others = slices.DeleteFunc(others, func(a keymap.Action) bool { return a == first.Action })
	return append([]screen.Hint{first}, screen.Hints(others...)...)
}

func markedHints() []screen.Hint {
	return []screen.Hint{
		{Action: keymap.Delete, Label: "delete the marked"}, {Action: keymap.Mark},
		{Action: keymap.Back, Label: "unmark"},
	}
}

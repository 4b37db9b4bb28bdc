package envs

import (
	"cmp"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// look gives each status a sign as well as a tone.
func look(status record.Status) (paint.Style, string) {
	switch status {
	case record.Ready:
		return paint.Good, "●"
	case record.Stopped:
		return paint.Muted, "■"
	case record.Deleted:
		return paint.Muted, "✓"
	case record.Failed:
		return paint.Bad, "✗"
	default:
		return paint.Warn, "!"
	}
}

func statusBadge(status record.Status) paint.Line {
	tone, sign := look(status)
	return tone.Textf("%s %s", sign, status)
}

func badge(e *fleet.Entry) paint.Line {
	switch {
	case !e.Busy():
		return statusBadge(e.Status)
	case e.Op.Running() && e.Goal != record.Down:
		return paint.Join(widget.Spinner(), paint.Accent.Textf(" %s", e.Op.Verb))
	}
	return paint.Join(widget.Spinner(), paint.Accent.Textf(" %s", e.Phase))
}

func heading(e *fleet.Entry) paint.Line { return paint.Dotted(widget.Title(e.Name), badge(e)) }

// hasProgress reports whether there is a build or a delete to watch, or the story of one that failed.
func hasProgress(e *fleet.Entry) bool {
	building := e.Status == record.Creating || e.Status == record.Deleting
	return e.Gone() || building || installFailed(e) || e.Op.Running() && e.Op.Verb.Stepwise()
}

func nodeState(n record.Node) paint.Line {
	switch n.State {
	case cloud.Ready:
		return paint.Good.Text(string(n.State))
	case cloud.Stopped:
		return paint.Muted.Text(string(n.State))
	case cloud.Terminated:
		return paint.Bad.Text(string(n.State))
	default:
		return paint.Warn.Text(string(n.State))
	}
}

// machines counts the machines, for a cell.
func machines(r *record.Record) string {
	return cmp.Or(widget.Machines(report.Ran(r)), "none")
}

func address(r *record.Record) string {
	for _, n := range r.Nodes {
		if n.PublicIP != "" {
			return n.PublicIP
		}
	}
	return ""
}

func timeLeft(r *record.Record) paint.Line {
	const soon = 30 * time.Minute
	switch left := time.Until(r.Expires); {
	case r.Expires.IsZero() || r.Goal == record.Down:
		return paint.Muted.Text("none")
	case left <= 0:
		return paint.Warn.Text("over")
	case left < soon:
		return paint.Warn.Text(text.Span(left))
	default:
		return paint.Plain.Text(text.Span(left))
	}
}

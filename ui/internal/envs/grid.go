package envs

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// grid lays out an installation as nodes against parts.
type grid struct {
	entry *fleet.Entry
	// parts are the columns in sight. before and after count those that are not.
	parts         []software.PartName
	before, after int

	nameWidth, columnWidth int
}

// newGrid keeps in sight the part that one node is at.
func newGrid(e *fleet.Entry, inSight record.Node, width int) grid {
	const leastColumn, mostColumn, mostName, overhang = 11, 18, 20, 4
	g := grid{entry: e}
	for _, node := range e.LiveNodes() {
		g.nameWidth = min(max(g.nameWidth, len(node.Name)), mostName)
	}
	for _, part := range e.Plan.Software.Parts {
		g.parts = append(g.parts, part.Name)
	}
	room := width - g.nameWidth - 3 - overhang
	g.columnWidth = min(max(room/max(len(g.parts), 1), leastColumn), mostColumn)
	if fitting := max(room/g.columnWidth, 1); fitting < len(g.parts) {
		at := slices.Index(g.parts, currentPart(e, inSight))
		g.before = min(max(at-fitting/2, 0), len(g.parts)-fitting)
		g.after = len(g.parts) - fitting - g.before
		g.parts = g.parts[g.before : g.before+fitting]
	}
	return g
}

// currentPart is the first that a node has yet to pass, or else its last.
func currentPart(e *fleet.Entry, node record.Node) (part software.PartName) {
	for _, part = range e.Plan.Software.PartsOf(node.Pool, node.Type) {
		if !node.Software.Part(part).State.Passed() {
			break
		}
	}
	return part
}

func (g grid) header() paint.Line {
	var more paint.Line
	if g.before > 0 {
		more = paint.Accent.Textf("‹ %d", g.before)
	}
	line := more.Right(g.nameWidth + 1).Left(g.nameWidth + 3)
	for _, part := range g.parts {
		line = paint.Join(line, paint.Muted.Text(part.Short()).Left(g.columnWidth-1), paint.Space(1))
	}
	if g.after > 0 {
		line = paint.Join(line, paint.Accent.Textf("%d ›", g.after))
	}
	return line
}

// row ends with the part that the node is at, whose words may then overhang their column.
func (g grid) row(node record.Node) paint.Line {
	own, current := g.entry.Plan.Software.PartsOf(node.Pool, node.Type), currentPart(g.entry, node)
	line := paint.Plain.Text(node.Name).Left(g.nameWidth).Left(g.nameWidth + 2)
	for _, part := range g.parts {
		progress := node.Software.Part(part)
		var cell paint.Line
		switch {
		case !slices.Contains(own, part):
			cell = paint.Faint.Text("·")
		case progress.State.Passed():
			cell = passedCell(progress)
		case part == current:
			return paint.Join(line, g.currentCell(node, progress))
		default:
			cell = paint.Faint.Text("○")
		}
		line = paint.Join(line, cell.Left(g.columnWidth))
	}
	return line
}

func passedCell(p record.Progress) paint.Line {
	if p.State == software.Ignored {
		return paint.Warn.Text("! ignored")
	}
	return paint.Join(paint.Good.Text("✓ "), paint.Muted.Text(report.InstallState(p)))
}

func (g grid) currentCell(node record.Node, part record.Progress) paint.Line {
	state := cmp.Or(node.Software.State, part.State)
	switch {
	case node.Software.Failed():
		return (paint.Bad | paint.Bold).Text("✗ failed")
	case !g.entry.Busy():
		return paint.Warn.Text("! unfinished")
	case state == "":
		return paint.Faint.Text("○")
	case state == software.Installing && !part.Started.IsZero():
		return paint.Join(widget.Spinner(), paint.Plain.Text(" "+report.Took(time.Since(part.Started))))
	}
	return paint.Join(widget.Spinner(), paint.Plain.Text(" "+string(state)))
}

// installFailure tells what failed, with as many of its last lines as there is room for.
func installFailure(e *fleet.Entry, width, height int) paint.Block {
	headline, lastLines := report.InstallStep(&e.Record).Error, []string(nil)
	if e.Op != nil {
		if failure, ok := errors.AsType[*engine.InstallFailure](e.Op.Err); ok {
			lastLines = failure.LastLines
		}
	}
	headline, _, _ = strings.Cut(headline, "\n")
	block := widget.Marked(paint.Bad, "✗", headline, width).Clip(width, max(height, 1))
	for _, line := range lastLines[max(len(lastLines)-max(height-len(block), 0), 0):] {
		block = append(block, paint.Join(paint.Faint.Text("  │ "), paint.Plain.Text(line)).Clip(width))
	}
	return block
}

package matrix

import (
	"cmp"
	"slices"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
)

// tray keeps the chosen pools in sight under the types, with their sum: the zones that qualify.
func (m *Screen) tray(l layout, mostPools int) paint.Block {
	var title paint.Line
	var pools paint.Block
	if demands := m.verdict.demands; !m.draft.Empty() {
		title = m.trayTitle()
		for _, d := range demands[:min(len(demands), mostPools)] {
			pools = append(pools, m.poolRow(l, d))
		}
		if hidden := len(demands) - len(pools); hidden > 0 {
			title = paint.Dotted(title, paint.Muted.Textf("%d more not shown", hidden))
		}
	}
	label := paint.Muted.Text("qualifies")
	if t, ok := m.rows.Current(); ok && m.draft.Empty() {
		label = paint.Join(label, paint.Muted.Text(" for "), paint.Plain.Text(t.Name))
	}
	if b := m.verdict.borrowing; b != nil {
		label = paint.Join(label, paint.Muted.Text(" in "+cmp.Or(b.VPC.Name, b.VPC.ID)))
	}
	label = paint.Join(paint.Space(gutterWidth), label.Left(l.label+l.figures()))
	return paint.Stack(paint.Block{paint.Rule(title)}, pools, paint.Block{paint.Join(label, l.cells(m.qualifiesCell))})
}

func (m *Screen) trayTitle() paint.Line {
	tone, name, rule := paint.Chosen|paint.Bold, "Chosen", ""
	switch {
	case m.draft.File != nil:
		name, rule = m.draft.Name, "from the file"
	case len(m.draft.Types) > 1 && m.draft.Alternatives:
		rule = "any one will do"
	case len(m.draft.Types) > 1:
		rule = "all must be offered"
	}
	title := paint.Dotted(tone.Text(name), paint.Muted.Text(rule))
	if m.draft.Strategy != spec.Single {
		title = paint.Dotted(title, paint.Muted.Textf("strategy %s", m.draft.Strategy))
	}
	return title
}

func (m *Screen) poolRow(l layout, d placement.Demand) paint.Line {
	label := paint.Plain.Text(text.Or(text.Few(d.Types, 2)))
	if d.Count > 1 {
		label = paint.Join(paint.Muted.Textf("%d × ", d.Count), label)
	}
	if m.draft.File != nil {
		label = paint.Join(paint.Muted.Text(d.Pool+": "), label)
	}
	if d.Spot {
		label = paint.Join(label, paint.Muted.Text(", spot"))
	}
	cells := l.cells(func(c zoneColumn) paint.Line {
		first := max(slices.IndexFunc(d.Types, func(name string) bool { return m.matrix().Offered(name, c.Name) }), 0)
		return m.cell(d.Types[first], c.Zone, c.width)
	})
	return paint.Join(paint.Space(1), chosenMark, label.Left(l.label+l.figures()), cells)
}

func (m *Screen) qualifiesCell(c zoneColumn) paint.Line {
	switch {
	case m.blind():
		return unknownMark
	case len(m.verdict.demands) == 0 || !c.Standard():
		return noValueMark
	case m.qualifies(c.Zone):
		return (paint.Good | paint.Bold).Text("yes")
	}
	return paint.Bad.Text("no ")
}

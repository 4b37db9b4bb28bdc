package matrix

import (
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// View implements screen.Screen.
func (m *Screen) View(width, height int) paint.Block {
	if !m.catalogue.Known {
		const widestText = 68
		body := m.welcome(min(width-paint.Inset, widestText)).Centred(width-paint.Inset, height-2)
		return paint.Box{Title: widget.Title(m.lens.String())}.Draw(body, width, height)
	}
	noteRows := min(2, height/6)
	height -= noteRows
	pane := widget.PaneWidth(width)
	box := paint.Box{
		Title: m.title(width - pane), Note: m.freshness(), Foot: m.legend(), FootNote: m.rows.Position(), Flush: true,
	}
	if m.search.typing {
		box.Border = paint.Accent
	}
	page := box.Draw(m.grid(width-pane-2, height-2), width-pane, height)
	if pane > 0 {
		page = paint.Beside(page, m.pane(pane, height))
	}
	return paint.Stack(page, paint.Hang(paint.Space(1), m.note(width-2).Clip(width-2, noteRows)))
}

func (m *Screen) pane(width, height int) paint.Block {
	t, ok := m.rows.Current()
	if !ok {
		return paint.Box{}.Draw(nil, width, height)
	}
	inner := width - paint.Inset
	body := paint.Stack(paint.Block{nil}, m.detail(t, inner)).Clip(inner, height-2)
	return paint.Box{Title: widget.Title(t.Name)}.Draw(body, width, height)
}

func (m *Screen) title(width int) paint.Line {
	name := widget.Title(m.lens.String())
	switch query := m.search.input.Value(); {
	case m.search.typing:
		return paint.Join(widget.Title("/ "), m.search.input.View(width-10))
	case query != "":
		return paint.Join(name, paint.Chosen.Text(" / "+query))
	case m.onlyChosen:
		return paint.Dotted(name, paint.Chosen.Text("chosen only"))
	}
	return name
}

func (m *Screen) freshness() paint.Line {
	count := widget.Thousands(len(m.sorted)) + " types"
	if shown := len(m.rows.Items()); shown < len(m.sorted) {
		count = widget.Thousands(shown) + " of " + widget.Thousands(len(m.sorted))
	}
	age := paint.Muted.Text(widget.Ago(m.catalogue.Value.ReadAt))
	switch {
	case m.catalogue.Loading:
		age = paint.Join(age, paint.Space(1), widget.Spinner())
	case m.catalogue.Err != nil:
		age = paint.Warn.Text("stale: read " + widget.Ago(m.catalogue.Value.ReadAt))
	}
	var prices paint.Line
	if m.host.Session().Demo {
		prices = paint.Muted.Text("made-up prices")
	}
	return paint.Dotted(paint.Muted.Text(count), prices, age)
}

// note is the lines under the grid: why the zone was chosen, unless something matters more.
func (m *Screen) note(width int) paint.Block {
	brief := func(err error) string { return text.Line(m.host.Explain(err)) }
	switch lensNote := m.lensNote(width); {
	case m.search.err != nil:
		return widget.Marked(paint.Warn, "!", m.host.Explain(m.search.err), width)
	case m.search.typing:
		return widget.Marked(paint.Muted, "/", filterHelp, width)
	case m.catalogue.Err != nil:
		return widget.Marked(paint.Warn, "!", "Could not refresh: "+brief(m.catalogue.Err), width)
	case m.blind() && m.draft.HasPins():
		return widget.Marked(paint.Bad, "✗", "A pin will be refused, as "+brief(m.catalogue.Value.Denied), width)
	case m.blind():
		return widget.Marked(paint.Warn, "?", "AWS will choose, as "+brief(m.catalogue.Value.Denied), width)
	case lensNote != nil:
		return lensNote
	case m.verdict.err != nil:
		return widget.Marked(paint.Bad, "✗", brief(m.verdict.err), width)
	case m.verdict.choice.Reason == "":
		return nil
	case m.verdict.choice.Pinned:
		return paint.Hang(paint.Chosen.Text("◆ "), paint.Plain.Wrap(m.verdict.choice.Reason, width-2))
	}
	return paint.Hang(paint.Warn.Text("★ "), paint.Plain.Wrap(m.verdict.choice.Reason, width-2))
}

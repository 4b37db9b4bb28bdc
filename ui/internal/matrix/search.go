package matrix

import (
	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

const filterHelp = "Part of a name, a glob such as g6*, or terms: " +
	"gpu>=1 gpumem=24 accel=L4 vcpu<=8 mem>=32 arch=arm64 efa. All must hold."

// search is the filter, and the state of typing it.
type search struct {
	input  *widget.Input
	typing bool
	// filter is the last text that parsed, so that the rows hold still in the middle of a term.
	filter placement.Filter
	err    error
}

// Typing implements screen.Typist.
func (m *Screen) Typing() bool { return m.search.typing }

// Type implements screen.Typist.
func (m *Screen) Type(msg tea.Msg) tea.Cmd {
	before := m.search.input.Value()
	m.search.input.Type(msg)
	if m.search.input.Value() == before {
		return nil
	}
	filter, err := placement.ParseFilter(m.search.input.Value())
	m.search.err = err
	if err == nil {
		m.search.filter = filter
		m.narrow()
		m.move(keymap.Top)
	}
	return nil
}

func (m *Screen) actWhileTyping(a keymap.Action) {
	switch a {
	case keymap.Confirm:
		m.search.typing = m.search.err != nil
	case keymap.Back:
		m.clearFilter()
	default:
		m.move(a)
	}
}

func (m *Screen) clearFilter() {
	m.search = search{input: widget.NewInput("")}
	m.narrow()
}

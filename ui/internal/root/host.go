package root

import (
	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// Session implements screen.Host.
func (m *Model) Session() screen.Session { return m.session }

// Key implements screen.Host.
func (m *Model) Key(a keymap.Action) string { return m.keys.Key(a) }

// Page implements screen.Host.
func (m *Model) Page() screen.Screen { return m.pages[len(m.pages)-1] }

// Push implements screen.Host.
func (m *Model) Push(page screen.Screen) { m.pages = append(m.pages, page) }

// Pop implements screen.Host.
func (m *Model) Pop() {
	if len(m.pages) > 1 {
		release(m.Page())
		m.pages = m.pages[:len(m.pages)-1]
	}
}

// show goes to one of the two tabs.
func (m *Model) show(tab screen.Screen) {
	for len(m.pages) > 1 {
		m.Pop()
	}
	m.pages[0] = tab
}

// Ask implements screen.Host.
func (m *Model) Ask(dialog screen.Screen) {
	release(m.dialog)
	m.dialog = dialog
}

// Dismiss implements screen.Host.
func (m *Model) Dismiss() { m.Ask(nil) }

func release(s screen.Screen) {
	if closer, ok := s.(screen.Closer); ok {
		closer.Close()
	}
}

// Create implements screen.Host.
func (m *Model) Create(plan *engine.Plan, options engine.CreateOptions) tea.Cmd {
	m.show(m.envs)
	return m.envs.Create(plan, options)
}

package root

import (
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// Explain implements screen.Host.
func (m *Model) Explain(err error) string {
	return screen.InKeys(m, outcome.Explain(err, m.Voice))
}

// Voice implements screen.Host.
func (m *Model) Voice(c outcome.Command) string {
	if a, ok := m.actionFor(c); ok {
		return fmt.Sprintf("%s (%s)", m.Key(a), m.keys.Binding(a).Hint)
	}
	if c.Verb == outcome.VerbMatrix && slices.Contains(c.Args, "--all-regions") {
		return m.Key(keymap.World) + " (world), on the matrix"
	}
	return m.session.Typed(c)
}

func (m *Model) actionFor(c outcome.Command) (keymap.Action, bool) {
	page, performs := m.Page().(screen.Performer)
	switch {
	case m.dialog != nil || m.typist() != nil: // the key would not reach the page
		return "", false
	case c.Verb == outcome.VerbDoctor:
		return keymap.Doctor, true
	case c.Verb == outcome.VerbPolicy:
		return keymap.Permissions, true
	case !performs:
		return "", false
	}
	wanted, ok := page.ActionFor(c)
	if !ok {
		return "", false
	}
	bound, _ := m.keys.Lookup(m.scope(), m.Key(wanted))
	return wanted, bound == wanted
}

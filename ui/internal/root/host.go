package root

import (
	"fmt"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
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

// notice is a message in place of the footer, until the next key.
type notice struct {
	tone       paint.Style
	sign, text string
	// failures has the first line of each error that the user has yet to see.
	failures []string
}

// Say implements screen.Host.
func (m *Model) Say(format string, args ...any) tea.Cmd {
	return m.flash(&notice{tone: paint.Good, sign: "✓", text: fmt.Sprintf(format, args...)})
}

// Warn implements screen.Host.
func (m *Model) Warn(format string, args ...any) tea.Cmd {
	return m.flash(&notice{tone: paint.Warn, sign: "!", text: fmt.Sprintf(format, args...)})
}

// Fail implements screen.Host. A failure neither fades nor gives way to other news, since the user may be away.
func (m *Model) Fail(err error) tea.Cmd {
	var earlier []string
	if m.notice != nil {
		earlier = m.notice.failures
	}
	err = m.session.Reword(err)
	cause, _, _ := strings.Cut(err.Error(), "\n")
	message := strings.Join(append(slices.Clip(earlier), err.Error()), "\n")
	m.notice = &notice{tone: paint.Bad, sign: "✗", text: message, failures: append(earlier, cause)}
	return nil
}

// Decline implements screen.Host.
func (m *Model) Decline(a keymap.Action) tea.Cmd {
	switch {
	case a == keymap.Left || a == keymap.Right:
		return nil
	case m.dialog != nil:
		return m.Warn("%s (%s) does nothing here. %s closes this first.", m.Key(a), m.keys.Binding(a).Hint, m.Key(keymap.Back))
	}
	return m.Warn("%s (%s) does nothing on this screen.", m.Key(a), m.keys.Binding(a).Hint)
}

// flash shows a notice for as long as it takes to read.
func (m *Model) flash(n *notice) tea.Cmd {
	const leastTime, timePerLetter = 3 * time.Second, 50 * time.Millisecond
	if m.notice != nil && len(m.notice.failures) > 0 {
		return nil
	}
	m.notice = n
	return after(leastTime+time.Duration(len(n.text))*timePerLetter, func() tea.Cmd {
		if m.notice == n {
			m.notice = nil
		}
		return nil
	})
}

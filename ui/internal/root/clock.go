package root

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

const (
	// slowTick keeps ages true and notices what other processes have made. It is all that an idle program does.
	slowTick = 20 * time.Second
	// followTick follows an operation of another process.
	followTick = time.Second
)

// clock records which timers are pending, so that there is never more than one of each.
type clock struct{ animating, following, idling bool }

// keepTime starts the timers that the present state needs.
func (m *Model) keepTime() tea.Cmd {
	return tea.Batch(
		timer(&m.clock.animating, busy(m.Page()) || busy(m.dialog), widget.Frame, func() tea.Cmd { return nil }),
		timer(&m.clock.following, m.fleet.Elsewhere(), followTick, m.fleet.Reload),
		timer(&m.clock.idling, true, slowTick, func() tea.Cmd {
			return tea.Batch(m.fleet.Reload(), m.matrix.Recall())
		}),
	)
}

func timer(pending *bool, needed bool, delay time.Duration, fire screen.Reply) tea.Cmd {
	if *pending || !needed {
		return nil
	}
	*pending = true
	return after(delay, func() tea.Cmd {
		*pending = false
		return fire()
	})
}

func after(delay time.Duration, fire screen.Reply) tea.Cmd {
	return tea.Tick(delay, func(time.Time) tea.Msg { return fire })
}

func busy(s screen.Screen) bool {
	animated, ok := s.(screen.Animated)
	return ok && animated.Busy()
}

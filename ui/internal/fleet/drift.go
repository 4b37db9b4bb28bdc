package fleet

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

const (
	driftEvery = 2 * time.Minute
	// driftAtOnce keeps a long list inside EC2's request rate.
	driftAtOnce = 4
)

// drift is the state of the comparison of the environments with AWS.
type drift struct {
	checking bool
	checked  time.Time
	failures map[string]error // by environment ID
}

// Checking reports whether the environments are being compared with AWS.
func (f *Fleet) Checking() bool { return f.drift.checking }

// Refresh is Reload with a comparison with AWS, whether or not one is due.
func (f *Fleet) Refresh() tea.Cmd {
	f.drift.checked = time.Time{}
	return f.Reload()
}

func (f *Fleet) checkDrift() tea.Cmd {
	if f.drift.checking || time.Since(f.drift.checked) < driftEvery {
		return nil
	}
	var living []*Entry
	for _, e := range f.entries {
		if e.Goal == record.Up && !e.Busy() && !e.Gone() {
			living = append(living, e)
		}
	}
	f.drift.checked = time.Now()
	if len(living) == 0 {
		return nil
	}
	f.drift.checking = true
	session, lanes := f.host.Session(), make(chan struct{}, driftAtOnce)
	waiting, checks := len(living), make([]tea.Cmd, len(living))
	for i, e := range living {
		checks[i] = screen.Do(func() (string, error) {
			lanes <- struct{}{}
			defer func() { <-lanes }()
			_, err := session.Engine.Refresh(session.Context, session.ProfileFor(e.Account), e.Name)
			return e.ID, err
		}, func(id string, err error) tea.Cmd {
			f.drift.failures[id] = err
			waiting--
			if waiting > 0 {
				return nil
			}
			f.drift.checking = false
			return f.Reload()
		})
	}
	return tea.Batch(checks...)
}

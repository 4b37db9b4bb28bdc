package root

import (
	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/ui/internal/envs"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

const demoRegion = "us-west-2"

// connect fills in the target, which needs no network, and then asks AWS for everything at once.
func (m *Model) connect() tea.Cmd {
	s := m.session
	return m.resolved.Ask(func() (engine.Target, error) {
		// The matrix meets the same error, and explains it.
		t, _ := s.Engine.Resolve(s.Context, s.Target)
		return t, nil
	}, func() tea.Cmd {
		m.session.Target.Region = m.resolved.Value.Region
		return tea.Batch(m.identify(), m.matrix.Open())
	})
}

func (m *Model) identify() tea.Cmd {
	s := m.session
	ask := func() (cloud.Identity, error) { return s.Engine.Identity(s.Context, s.Target) }
	return m.identity.Ask(ask, func() tea.Cmd {
		if account := m.identity.Value.Account; account == "" || account != m.session.Account {
			m.session.Account = account
			return m.fleet.Refresh() // only now is it known which profile reaches each environment
		}
		return nil
	})
}

func (m *Model) retarget(t engine.Target) tea.Cmd {
	var notice tea.Cmd
	if from := m.session.Target.Region; from != "" && from != t.Region && m.matrix.Unpin() {
		notice = m.Warn("The pins in %s were dropped, so the zone is automatic here.", from)
	}
	if t.Profile != m.session.Target.Profile {
		m.forgetAccount()
	}
	m.session.Target = t
	m.matrix.Leave()
	m.show(m.matrix)
	return tea.Batch(notice, m.connect())
}

func (m *Model) forgetAccount() {
	m.session.Account = ""
	m.identity.Reset()
	m.resolved.Reset()
}

// GoTo implements screen.Host.
func (m *Model) GoTo(region string) tea.Cmd {
	return m.retarget(engine.Target{Profile: m.session.Target.Profile, Region: region})
}

// OpenDemo implements screen.Host.
func (m *Model) OpenDemo() tea.Cmd {
	switch {
	case m.openDemo == nil:
		return m.Warn("To see the demo, quit and run: zonedeck --demo")
	case len(m.fleet.Running()) > 0:
		return m.Warn("Wait for the work on your environments to finish first.")
	}
	open := func() (*engine.Engine, error) { return m.openDemo(), nil }
	return screen.Do(open, func(demo *engine.Engine, _ error) tea.Cmd {
		if m.session.Demo || len(m.fleet.Running()) > 0 {
			return nil
		}
		m.Dismiss()
		m.forgetAccount()
		m.session.Engine, m.session.Demo = demo, true
		m.fleet = fleet.New(m)
		m.envs = envs.New(m, m.fleet)
		return tea.Batch(m.retarget(engine.Target{Region: demoRegion}), m.fleet.Reload())
	})
}

func (m *Model) pickRegion() tea.Cmd {
	s := m.session
	option := func(region, note string) widget.Option {
		return widget.Option{Name: region, Note: note, Pick: func() tea.Cmd { return m.GoTo(region) }}
	}
	return widget.Pick(m, widget.Choices{
		Title: "Region", Current: s.Target.Region, Advice: "Type a region's full name, such as us-west-2.",
		Load: func() ([]widget.Option, error) {
			regions, err := s.Engine.Regions(s.Context, s.Target)
			var enabled, disabled []widget.Option
			for _, r := range regions {
				if r.Enabled {
					enabled = append(enabled, option(r.Name, widget.Place(r.Name)))
					continue
				}
				disabled = append(disabled, widget.Option{
					Name: r.Name, Note: widget.Place(r.Name) + " (not enabled)",
					Pick: func() tea.Cmd { return widget.RefuseRegion(m, r.Name) },
				})
			}
			return append(enabled, disabled...), err
		},
		Typed: func(name string) (widget.Option, bool) {
			return option(name, widget.Place(name)), spec.IsRegion(name)
		},
	})
}

func (m *Model) pickProfile() tea.Cmd {
	if m.session.Demo {
		return m.Warn("The demo has one account, and no profiles.")
	}
	core := m.session.Engine
	return widget.Pick(m, widget.Choices{
		Title: "Profile", Current: m.resolved.Value.Profile,
		Advice: "Profiles come from ~/.aws/config; aws configure adds one.",
		Load: func() (options []widget.Option, _ error) {
			for _, name := range core.Profiles() {
				options = append(options, widget.Option{Name: name, Pick: func() tea.Cmd {
					return m.retarget(engine.Target{Profile: name, Region: m.session.Target.Region})
				}})
			}
			return options, nil
		},
	})
}

package root

import (
	"cmp"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// Below this size no screen can be read, so none is drawn.
const leastWidth, leastHeight = 30, 8

// View implements tea.Model.
func (m *Model) View() tea.View {
	view := tea.NewView(m.theme.Render(m.frame(), m.width, m.height))
	view.AltScreen, view.WindowTitle = true, "zonedeck"
	return view
}

func (m *Model) frame() paint.Block {
	if m.width < leastWidth || m.height < leastHeight {
		return paint.Muted.Wrap(fmt.Sprintf("zonedeck needs %d×%d or more", leastWidth, leastHeight), m.width)
	}
	height := m.height - 2
	body := m.Page().View(m.width, height).Tall(height)
	if m.dialog != nil {
		body = m.dialog.View(m.width-2, height).Over(body, m.width)
	}
	if m.signIn != nil {
		body = m.signIn.prompt.View(m.width-2, height).Over(body, m.width)
	}
	footer := m.footer()
	return paint.Stack(paint.Block{m.header()}, body[:height+1-len(footer)], footer)
}

// header gives up the cost, then the name, then the tabs' words, rather than any of the account, profile and region.
func (m *Model) header() paint.Line {
	var count, cost paint.Line
	if n := len(m.fleet.Names()); n > 0 {
		count = paint.Muted.Textf(" (%d)", n)
		if m.fleet.Troubled() > 0 {
			count = paint.Join(count, (paint.Warn|paint.Bold).Textf(" !%d", m.fleet.Troubled()))
		}
		if perHour, _ := m.fleet.Cost(); perHour.Dollars > 0 {
			cost = paint.Muted.Textf(" %s/h", perHour)
		}
	}
	brand, whereabouts := (paint.Accent | paint.Bold).Text(" zonedeck "), m.whereabouts()
	tabs := func(matrix, environments string) paint.Line {
		return paint.Join(
			m.tab(keymap.ShowMatrix, m.matrix, matrix, nil),
			m.tab(keymap.ShowEnvironments, m.envs, environments, count))
	}
	long, short := tabs("Matrix", "Environments"), tabs("Matrix", "Envs")
	for _, left := range []paint.Line{
		paint.Join(brand, long, cost), paint.Join(brand, long), paint.Join(brand, short), short,
	} {
		if left.Width()+whereabouts.Width() < m.width {
			return paint.Spread(left, whereabouts, m.width)
		}
	}
	return whereabouts.Slice(max(whereabouts.Width()-m.width, 0), whereabouts.Width()).Right(m.width)
}

func (m *Model) tab(a keymap.Action, page screen.Screen, name string, count paint.Line) paint.Line {
	label := paint.Join(paint.Accent.Text(" "+m.Key(a)), paint.Muted.Text(" "+name), count, paint.Space(1))
	if m.pages[0] == page {
		return label.In(paint.Accent | paint.Inverse | paint.Bold)
	}
	return label
}

func (m *Model) whereabouts() paint.Line {
	const longestProfile = 24
	account := paint.Muted.Text(cmp.Or(m.session.Account, m.matrix.Account(), "…"))
	if m.identity.Err != nil && m.matrix.Account() == "" {
		account = paint.Warn.Text("no account")
	}
	region := (paint.Plain | paint.Bold).Text(m.session.Target.Region)
	if region == nil && m.resolved.Known {
		region = paint.Warn.Text("no region")
	}
	if m.session.Demo {
		badge := (paint.Warn | paint.Inverse | paint.Bold).Text(" DEMO ")
		return paint.Join(badge, paint.Space(1), paint.Dotted(account, region), paint.Space(1))
	}
	name := cmp.Or(m.session.Target.Profile, m.resolved.Value.Profile, "default")
	profile := paint.Plain.Text(name).Clip(longestProfile)
	return paint.Join(paint.Dotted(profile, account, region), paint.Space(1))
}

// footer is the notice, if there is one, or else as many hints as fit whole.
func (m *Model) footer() paint.Block {
	if n, width := m.notice, m.width-2; n != nil {
		return paint.Hang(paint.Space(1), widget.Marked(n.tone, n.sign, m.words(n), width).Clip(width, m.height/3))
	}
	var help, line paint.Line
	if m.dialog == nil && m.typist() == nil {
		help = m.hint(screen.Hint{Action: keymap.Help})
	}
	for _, h := range m.focus().Hints() {
		longer := paint.Join(line, m.hint(h))
		if longer.Width()+help.Width() > m.width {
			break
		}
		line = longer
	}
	return paint.Block{paint.Join(line.Left(m.width-help.Width()), help)}
}

func (m *Model) hint(h screen.Hint) paint.Line {
	tone := paint.Accent
	if h.Action != "" {
		b := m.keys.Binding(h.Action)
		h.Key, h.Label = b.Keys[0], cmp.Or(h.Label, b.Hint)
		if b.Dangerous {
			tone = paint.Bad
		}
	}
	return paint.Join((tone | paint.Bold).Text(" "+h.Key), paint.Muted.Text(" "+h.Label+" "))
}

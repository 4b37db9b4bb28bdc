package paint

import (
	"image/color"
	"strings"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"
)

// Theme turns styles into escape sequences for one terminal. They are worked
// out once, since a frame has thousands of spans and is due in a millisecond.
type Theme struct{ sequences [styleCount]string }

type palette struct {
	tones [toneMask + 1]color.Color
	// The selected row sets both of its colours, so that it reads even if the background was guessed wrong.
	rowText, row color.Color
}

func paletteFor(profile colorprofile.Profile, dark bool) palette {
	switch {
	case profile < colorprofile.ANSI:
		return palette{}
	case profile == colorprofile.ANSI:
		return palette{tones: [...]color.Color{
			Faint: lipgloss.BrightBlack, Accent: lipgloss.Cyan, Chosen: lipgloss.Magenta,
			Good: lipgloss.Green, Warn: lipgloss.Yellow, Bad: lipgloss.Red,
		}}
	}
	pick := func(onLight, onDark string) color.Color {
		return lipgloss.LightDark(dark)(lipgloss.Color(onLight), lipgloss.Color(onDark))
	}
	return palette{
		tones: [...]color.Color{
			Muted:  pick("#5c6370", "#939bb0"),
			Faint:  pick("#9aa0ac", "#586074"),
			Accent: pick("#0b5fcc", "#7aa9ff"),
			Chosen: pick("#8236c9", "#c9a0ff"),
			Good:   pick("#17753a", "#7fd18b"),
			Warn:   pick("#9a5b00", "#f0b95e"),
			Bad:    pick("#c4222f", "#ff7b86"),
		},
		rowText: pick("#14171f", "#f2f4fa"),
		row:     pick("#e4e8f0", "#2f3442"),
	}
}

// NewTheme suits a terminal's colours and background.
func NewTheme(profile colorprofile.Profile, dark bool) *Theme {
	var t Theme
	p := paletteFor(profile, dark)
	for i := range t.sequences {
		t.sequences[i] = p.sequence(Style(i))
	}
	return &t
}

func (p palette) sequence(s Style) string {
	sgr, tone := ansi.Style{}.Reset(), s&toneMask
	switch {
	case p.tones[tone] != nil:
		sgr = sgr.ForegroundColor(p.tones[tone])
	case tone == Muted || tone == Faint:
		sgr = sgr.Faint()
	case s&Selected != 0 && p.row != nil:
		sgr = sgr.ForegroundColor(p.rowText)
	}
	if s&Selected != 0 && p.row != nil {
		sgr = sgr.BackgroundColor(p.row)
	}
	if s&Bold != 0 || s&Selected != 0 && p.row == nil {
		sgr = sgr.Bold()
	}
	if s&Inverse != 0 {
		sgr = sgr.Reverse(true)
	}
	return sgr.String()
}

// Render writes a block for a terminal of the given size, cutting whatever does not fit.
func (t *Theme) Render(b Block, width, height int) string {
	var out strings.Builder
	out.Grow(max(width*height, 0) * 4)
	for y, line := range b.Tall(height) {
		if y > 0 {
			out.WriteByte('\n')
		}
		current := Plain
		for _, s := range line.Clip(width) {
			if s.style != current {
				current = s.style
				out.WriteString(t.sequences[current])
			}
			out.WriteString(s.text)
		}
		if current != Plain {
			out.WriteString(ansi.ResetStyle)
		}
	}
	return out.String()
}

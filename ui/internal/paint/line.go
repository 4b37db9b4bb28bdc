package paint

import (
	"slices"

	"github.com/charmbracelet/x/ansi"
)

type span struct {
	text  string
	width int
	style Style
	rule  bool // the line is a divider, which a Box joins to its sides
}

// Line is one row of styled text. Its methods return new lines.
type Line []span

// Join puts lines end to end.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Separated puts the lines that are not empty end to end, with sep between them.
func Separated(sep Line, parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = append(line, sep...)
		}
		line = append(line, part...)
	}
	return line
}

// Dotted separates the parts with a middle dot.
func Dotted(parts ...Line) Line { return Separated(Faint.Text(" · "), parts...) }

// Space is n blank cells.
func Space(n int) Line { return Plain.Repeat(" ", n) }

// Spread puts left and right at the two ends of width cells. The left gives way.
func Spread(left, right Line, width int) Line {
	return Join(left.Clip(width-right.Width()-1).Left(width-right.Width()), right).Clip(width)
}

// Width counts the cells.
func (l Line) Width() int {
	width := 0
	for i := range l {
		width += l[i].width
	}
	return width
}

// Clip shortens the line to at most width cells, marking the cut.
func (l Line) Clip(width int) Line {
	switch {
	case l.Width() <= width:
		return l
	case width <= 0:
		return nil
	}
	kept := l.Slice(0, width-1)
	return append(kept, Muted.Text("…")...)
}

// Slice returns the cells from one column up to another.
func (l Line) Slice(from, to int) Line {
	var part Line
	at := 0
	for _, s := range l {
		start, end := max(from-at, 0), min(to-at, s.width)
		at += s.width
		if start >= end {
			continue
		}
		if end-start < s.width {
			s.text = ansi.Cut(s.text, start, end)
			if s.width = ansi.StringWidth(s.text); s.width != end-start { // the cut fell inside a wide character
				s = Space(end - start)[0]
			}
		}
		part = append(part, s)
	}
	return part
}

// Left makes the line exactly width cells, aligned left.
func (l Line) Left(width int) Line { return Join(l.Clip(width), Space(width-l.Width())) }

// Right makes the line exactly width cells, aligned right.
func (l Line) Right(width int) Line { return Join(Space(width-l.Width()), l.Clip(width)) }

// Centre makes the line exactly width cells, centred.
func (l Line) Centre(width int) Line { return Join(Space((width-l.Width())/2), l).Left(width) }

// With adds attributes to the whole line.
func (l Line) With(attributes Style) Line {
	return l.restyled(func(s Style) Style { return s | attributes })
}

// In replaces the style of the whole line.
func (l Line) In(style Style) Line { return l.restyled(func(Style) Style { return style }) }

func (l Line) restyled(change func(Style) Style) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].style = change(l[i].style)
	}
	return l
}

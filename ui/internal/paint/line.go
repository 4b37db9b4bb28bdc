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

// Line is one row of styled text. Nothing changes a line in place, so lines may be shared.
type Line []span

// Join puts lines end to end. It is the hottest function of a frame, and quicker than slices.Concat.
func Join(parts ...Line) Line {
	n := 0
	for _, part := range parts {
		n += len(part)
	}
	if n == 0 {
		return nil
	}
	line := make(Line, 0, n)
	for _, part := range parts {
		line = append(line, part...)
	}
	return line
}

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
func Space(n int) Line {
	if n >= 0 && n < len(gaps) {
		return gaps[n]
	}
	return Plain.Repeat(" ", n)
}

// gaps spares an allocation for each of the small spaces that a table is full of.
var gaps = func() (gaps [48]Line) {
	for n := range gaps {
		gaps[n] = Plain.Repeat(" ", n)
	}
	return gaps
}()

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
			s.width = ansi.StringWidth(s.text)
			if s.width != end-start { // the cut fell inside a wide character
				s = Space(end - start)[0]
			}
		}
		part = append(part, s)
	}
	return part
}

// Left makes the line exactly width cells, aligned left.
func (l Line) Left(width int) Line { return l.placed(0, width) }

// Right makes the line exactly width cells, aligned right.
func (l Line) Right(width int) Line { return l.placed(width-l.Width(), width) }

// Centre makes the line exactly width cells, centred.
func (l Line) Centre(width int) Line { return l.placed((width-l.Width())/2, width) }

func (l Line) placed(indent, width int) Line {
	spare := width - l.Width()
	if spare <= 0 {
		return slices.Clip(l.Clip(width))
	}
	return Join(Space(indent), l, Space(spare-indent))
}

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

package widget

import "github.com/zonedeck/zonedeck/ui/internal/paint"

// Column is one column of a Table.
type Column[T any] struct {
	Title string
	Cell  func(T) paint.Line
	Right bool
	// Spare orders the columns that go when room is short, the highest first. Zero never goes.
	Spare int
	// Shrink, if set, is the width that the column can be cut to before any column goes.
	Shrink int
	// KeepsEnd cuts a cell in its middle, for names that differ only in how they end.
	KeepsEnd bool
	// Least is a width to keep in reserve, so that the columns hold still while their cells fill in.
	Least int
}

// Table lines up the cells of some items in a given width.
type Table[T any] struct {
	columns []Column[T]
	widths  []int
	gap     int
}

// NewTable sizes the columns to fit the items, and leaves out those that are empty.
func NewTable[T any](columns []Column[T], items []T, width int) Table[T] {
	const leastGap, mostGap = 2, 4
	t := Table[T]{columns: columns, widths: make([]int, len(columns)), gap: leastGap}
	for i, c := range columns {
		t.widths[i] = c.Least
		for _, item := range items {
			t.widths[i] = max(t.widths[i], c.Cell(item).Width())
		}
		if t.widths[i] > 0 {
			t.widths[i] = max(t.widths[i], paint.Plain.Text(c.Title).Width())
		}
	}
	for t.width(true) > width {
		if !t.dropSpare() {
			break
		}
	}
	for i, c := range columns {
		if over := t.width(false) - width; over > 0 && c.Shrink > 0 {
			t.widths[i] = max(t.widths[i]-over, min(c.Shrink, t.widths[i]))
		}
	}
	for t.gap < mostGap && t.width(false)+len(columns) <= width {
		t.gap++
	}
	return t
}

func (t *Table[T]) width(shrunk bool) int {
	total := -t.gap
	for i, w := range t.widths {
		if least := t.columns[i].Shrink; shrunk && least > 0 {
			w = min(w, least)
		}
		if w > 0 {
			total += w + t.gap
		}
	}
	return total
}

func (t *Table[T]) dropSpare() bool {
	sparest, spare := 0, 0
	for i, c := range t.columns {
		if t.widths[i] > 0 && c.Spare > spare {
			sparest, spare = i, c.Spare
		}
	}
	if spare > 0 {
		t.widths[sparest] = 0
	}
	return spare > 0
}

// Header is the row of titles.
func (t Table[T]) Header() paint.Line {
	return t.line(func(c Column[T]) paint.Line { return paint.Muted.Text(c.Title) })
}

// Row is one item's cells.
func (t Table[T]) Row(item T) paint.Line {
	return t.line(func(c Column[T]) paint.Line { return c.Cell(item) })
}

// Rows is a row for each item.
func (t Table[T]) Rows(items []T) paint.Block {
	rows := make(paint.Block, len(items))
	for i, item := range items {
		rows[i] = t.Row(item)
	}
	return rows
}

func (t Table[T]) line(cell func(Column[T]) paint.Line) paint.Line {
	cells := make([]paint.Line, len(t.columns))
	for i, c := range t.columns {
		switch content, width := cell(c), t.widths[i]; {
		case c.Right:
			cells[i] = content.Right(width)
		case c.KeepsEnd && content.Width() > width:
			end := content.Slice(content.Width()-width/2, content.Width())
			cells[i] = paint.Join(content.Clip(width-end.Width()), end).Left(width)
		default:
			cells[i] = content.Left(width)
		}
	}
	return paint.Separated(paint.Space(t.gap), cells...)
}

// Table draws the list under a header, for the body of a flush box.
func (l *List[T]) Table(columns []Column[T], width, height int) paint.Block {
	table := NewTable(columns, l.items, width-3)
	rows := l.View(width, height-1, func(item T, _ bool) paint.Line {
		return paint.Join(paint.Space(1), table.Row(item))
	})
	return paint.Stack(paint.Block{paint.Join(paint.Space(2), table.Header())}, rows)
}

package envs

import (
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// roster is a table of environments that can be filtered, sorted and marked. Every list of them is one.
type roster[T any] struct {
	rows     widget.List[T]
	all      []T // by name
	key      func(T) string
	snapshot func(T) *engine.Snapshot

	filter *widget.Input
	typing bool
	order  report.Order
	marks  map[string]bool // by the environment's ID, so that none passes to a namesake
}

func newRoster[T any](key func(T) string, snapshot func(T) *engine.Snapshot) roster[T] {
	return roster[T]{
		rows: widget.NewList(key), key: key, snapshot: snapshot,
		filter: widget.NewInput(""), order: report.ByName, marks: map[string]bool{},
	}
}

func (r *roster[T]) set(items []T) {
	now := time.Now()
	r.all = items
	shown := slices.DeleteFunc(slices.Clone(items), func(item T) bool {
		return !report.Matches(r.snapshot(item), r.filter.Value())
	})
	slices.SortStableFunc(shown, func(a, b T) int {
		return r.order.Compare(&r.snapshot(a).Record, &r.snapshot(b).Record, now)
	})
	r.rows.Set(shown)
}

// Typing implements screen.Typist.
func (r *roster[T]) Typing() bool { return r.typing }

// Type implements screen.Typist.
func (r *roster[T]) Type(msg tea.Msg) tea.Cmd {
	r.filter.Type(msg)
	r.set(r.all)
	return nil
}

// Narrowed implements screen.Narrower.
func (r *roster[T]) Narrowed() bool { return r.typing || r.filter.Value() != "" || len(r.marked()) > 0 }

// arrange reports whether the action moves, filters or sorts, and carries it out.
func (r *roster[T]) arrange(a keymap.Action) bool {
	switch {
	case r.rows.Move(a):
		return true
	case a == keymap.Back && !r.typing && len(r.marked()) > 0:
		clear(r.marks)
	case a == keymap.Back:
		r.filter, r.typing = widget.NewInput(""), false
	case a == keymap.Filter || r.typing:
		r.typing = !r.typing
	case a == keymap.Order:
		orders := report.Orders()
		r.order = orders[(slices.Index(orders, r.order)+1)%len(orders)]
	default:
		return false
	}
	r.set(r.all)
	return true
}

// mark marks or unmarks the row under the cursor, and goes on to the next.
func (r *roster[T]) mark() {
	if item, found := r.rows.Current(); found && r.snapshot(item).ID != "" {
		id := r.snapshot(item).ID
		r.marks[id] = !r.marks[id]
		r.rows.Move(keymap.Down)
	}
}

// marked has those that the filter hides too.
func (r *roster[T]) marked() []T {
	return slices.DeleteFunc(slices.Clone(r.all), func(item T) bool { return !r.marks[r.snapshot(item).ID] })
}

func (r *roster[T]) title(name paint.Line, width int) paint.Line {
	switch {
	case r.typing:
		return paint.Join(widget.Title("/ "), r.filter.View(width/2))
	case r.filter.Value() != "":
		return paint.Join(name, paint.Chosen.Text(" / "+r.filter.Value()))
	}
	return name
}

func (r *roster[T]) position() paint.Line {
	var marks paint.Line
	if n := len(r.marked()); n > 0 {
		marks = paint.Chosen.Textf("%d marked", n)
	}
	return paint.Dotted(marks, r.rows.Position())
}

// bill sums the rows that the filter shows.
func (r *roster[T]) bill() (bill report.Bill) {
	now := time.Now()
	for _, item := range r.rows.Items() {
		if s := r.snapshot(item); s.ID != "" {
			bill.Add(report.CostOf(&s.Record, now))
		}
	}
	return bill
}

// table draws the rows behind their names. sorted has the title of the column that shows each order.
func (r *roster[T]) table(columns []widget.Column[T], sorted map[report.Order]string, width, height int) paint.Block {
	for i, c := range columns {
		if c.Title == sorted[r.order] {
			columns[i].Title, columns[i].Spare = c.Title+sortSigns[r.order], 0
		}
	}
	anyMarked := len(r.marked()) > 0
	name := widget.Column[T]{Title: "NAME", Shrink: 20, KeepsEnd: true, Cell: func(item T) paint.Line {
		switch s := r.snapshot(item); {
		case r.marks[s.ID]:
			return (paint.Chosen | paint.Bold).Text("◆ " + s.Name)
		case anyMarked:
			return (paint.Plain | paint.Bold).Text("  " + s.Name)
		default:
			return (paint.Plain | paint.Bold).Text(s.Name)
		}
	}}
	return r.rows.Table(slices.Insert(columns, 0, name), width, height)
}

var sortSigns = map[report.Order]string{report.ByCost: "↓", report.ByAge: "↓", report.ByTTL: "↑"}

// liveOrders are the sorted columns of a list of living environments.
var liveOrders = map[report.Order]string{report.ByCost: "$/h", report.ByAge: "AGE", report.ByTTL: "TTL"}

func hourlyTotal(perHour report.Total) paint.Line {
	if perHour.Dollars == 0 && perHour.Unknown > 0 {
		return paint.Muted.Text("cost unknown")
	}
	return paint.Join((paint.Plain | paint.Bold).Text(perHour.String()), paint.Muted.Text(" an hour"))
}

// madeUp adds to a sum of money that the demo's prices are not real.
func (c controls) madeUp(total paint.Line) paint.Line {
	if c.host.Session().Demo && total != nil {
		return paint.Dotted(total, paint.Muted.Text("made up"))
	}
	return total
}

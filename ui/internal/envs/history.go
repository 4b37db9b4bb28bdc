package envs

import (
	"fmt"
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/create"
	"github.com/zonedeck/zonedeck/ui/internal/draft"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// history is the page of the deleted environments, with what each cost.
type history struct {
	controls
	roster[*engine.Snapshot]
	past screen.Query[[]engine.Snapshot]
}

func (c controls) showHistory() tea.Cmd {
	id := func(s *engine.Snapshot) string { return s.ID }
	h := &history{controls: c, roster: newRoster(id, func(s *engine.Snapshot) *engine.Snapshot { return s })}
	c.host.Push(h)
	return h.read()
}

func (h *history) read() tea.Cmd {
	core := h.core()
	var unreadable error
	return h.past.Ask(func() (past []engine.Snapshot, err error) {
		past, err = core.History()
		unreadable, err = record.SplitUnreadable(err)
		return past, err
	}, func() tea.Cmd {
		rows := make([]*engine.Snapshot, len(h.past.Value))
		for i := range rows {
			rows[i] = &h.past.Value[i]
		}
		h.set(rows)
		if unreadable != nil {
			return h.host.Warn("Not listed: %s", h.host.Explain(unreadable))
		}
		return nil
	})
}

func (h *history) Close() { h.past.Reset() }

func (h *history) Act(a keymap.Action) tea.Cmd {
	switch s, found := h.rows.Current(); {
	case h.arrange(a):
		if h.order == report.ByTTL { // none has one left
			h.arrange(keymap.Order)
		}
		return nil
	case a == keymap.Refresh:
		return h.read()
	case a == keymap.History:
		h.host.Pop()
		return nil
	case a != keymap.Confirm && a != keymap.Again:
		return h.host.Decline(a)
	case !found:
		return h.host.Warn("There is no environment under the cursor.")
	default:
		return h.again(*s)
	}
}

func (h *history) Hints() []screen.Hint {
	if h.typing {
		return widget.FilterHints()
	}
	general := screen.Hints(keymap.Order, keymap.Filter, keymap.Back, keymap.Quit)
	return slices.Insert(general, 0, screen.Hint{Action: keymap.Confirm, Label: "run again"})
}

func (h *history) View(width, height int) paint.Block {
	box := paint.Box{Title: h.title(widget.Title("History"), width), FootNote: h.position(), Flush: true}
	orders := map[report.Order]string{report.ByCost: "COST", report.ByAge: "MADE"}
	body := h.table(pastColumns(), orders, width-2, height-2)
	say := func(words string) paint.Block {
		return paint.Plain.Wrap(words, width-paint.Inset).Centred(width-2, height-2)
	}
	switch {
	case h.past.Err != nil:
		body = widget.Problem(h.host, h.past.Err, width-paint.Inset).Centred(width-2, height-2)
	case !h.past.Known:
		body = say("Reading the database…")
	case len(h.all) == 0:
		body = say("No environment has been deleted on this computer yet.")
	case len(h.rows.Items()) == 0:
		body = say("No environment matches this filter.")
	default:
		spent := (paint.Plain | paint.Bold).Text(h.bill().SoFar.String())
		box.Note = h.madeUp(paint.Join(spent, paint.Muted.Text(" in all")))
	}
	return box.Draw(body, width, height)
}

func pastColumns() []widget.Column[*engine.Snapshot] {
	return []widget.Column[*engine.Snapshot]{
		{Title: "REGION", Spare: 2, Cell: func(s *engine.Snapshot) paint.Line { return paint.Muted.Text(s.Region) }},
		{Title: "MACHINES", Shrink: 10, Spare: 1, Cell: func(s *engine.Snapshot) paint.Line {
			return paint.Plain.Text(machines(&s.Record))
		}},
		{Title: "MADE", Right: true, Cell: func(s *engine.Snapshot) paint.Line {
			return paint.Muted.Text(widget.Ago(s.Created))
		}},
		{Title: "LIVED", Right: true, Spare: 3, Cell: func(s *engine.Snapshot) paint.Line {
			return paint.Plain.Text(text.Span(s.Ended.Sub(s.Created)))
		}},
		{Title: "COST", Right: true, Cell: func(s *engine.Snapshot) paint.Line {
			return paint.Plain.Text(text.Bill(s.SoFar(s.Ended)))
		}},
	}
}

// again opens the review of another environment like this one, in its region.
func (c controls) again(s engine.Snapshot) tea.Cmd {
	core := c.core()
	return screen.Do(func() (spec.Environment, error) { return core.Like(s.Ref()) },
		func(env spec.Environment, err error) tea.Cmd {
			if err != nil {
				return c.host.Fail(err)
			}
			var moved tea.Cmd
			if env.Region != c.host.Session().Target.Region {
				moved = c.host.GoTo(env.Region)
			}
			taken, name := c.fleet.Names(), env.Name
			for n := 2; slices.Contains(taken, env.Name); n++ {
				env.Name = fmt.Sprintf("%s-%d", name, n)
			}
			d := draft.New(&spec.File{Environment: env, Format: spec.Zonedeck})
			return tea.Batch(moved, create.Start(c.host, d, taken, func(draft.Settings) {}))
		})
}

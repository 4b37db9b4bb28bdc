package envs

import (
	"fmt"
	"maps"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// discovery is the page of the environments that AWS's tags tell of, wherever they were made.
type discovery struct {
	controls
	roster[engine.Found]
	allRegions bool
	result     screen.Query[engine.Discovery]
}

// discover opens the page. With collect, it goes on to offer to delete those that have expired.
func (c controls) discover(allRegions, collect bool) tea.Cmd {
	id := func(f engine.Found) string { return f.ID }
	rows := newRoster(id, func(f engine.Found) *engine.Snapshot { return &f.Snapshot })
	d := &discovery{controls: c, allRegions: allRegions, roster: rows}
	c.host.Push(d)
	return d.search(collect)
}

func (d *discovery) search(collect bool) tea.Cmd {
	s, allRegions := d.host.Session(), d.allRegions
	d.result.Reset() // what was found before is out of sight, and may be of other regions
	search := func() (engine.Discovery, error) { return s.Engine.DiscoverPriced(s.Context, s.Target, allRegions) }
	return d.result.Ask(search, func() tea.Cmd {
		d.set(d.result.Value.Found)
		if collect && d.result.Err == nil {
			return d.collect()
		}
		return nil
	})
}

func (d *discovery) Busy() bool { return d.result.Loading }
func (d *discovery) Close()     { d.result.Reset() }

func (d *discovery) Act(a keymap.Action) tea.Cmd {
	switch f, found := d.rows.Current(); {
	case d.arrange(a):
		return nil
	case a == keymap.AllRegions:
		d.allRegions = !d.allRegions
		return d.search(false)
	case a == keymap.Refresh || a == keymap.Collect:
		return d.search(a == keymap.Collect)
	case a != keymap.Confirm && a != keymap.Delete && a != keymap.Mark:
		return d.host.Decline(a)
	case !found || !d.result.Known:
		return d.host.Warn("There is no environment under the cursor.")
	case a == keymap.Mark:
		d.mark()
		return nil
	case a == keymap.Delete:
		return d.deleteFound(f)
	case f.LocalName != "":
		return d.host.Warn("It is already on this computer, as %s.", f.LocalName)
	default:
		return d.adopt(f)
	}
}

func (d *discovery) Hints() []screen.Hint {
	if d.typing {
		return widget.FilterHints()
	}
	if len(d.marked()) > 0 {
		return markedHints()
	}
	reach := screen.Hint{Action: keymap.AllRegions}
	if d.allRegions {
		reach.Label = "this region"
	}
	general := screen.Hints(
		keymap.Delete, keymap.Collect, keymap.Order, keymap.Back, keymap.Mark, keymap.Filter, keymap.Refresh,
		keymap.Quit)
	return append([]screen.Hint{{Action: keymap.Confirm, Label: "adopt"}, reach}, general...)
}

func (d *discovery) adopt(f engine.Found) tea.Cmd {
	s := d.host.Session()
	return widget.Prompt(d.host, widget.Question{
		Title: "Adopt " + f.Name, Label: "Name here", Proposal: f.Name, Verb: "adopt",
		Text: "This rebuilds its record from the tags, so that it can be managed and deleted from here. " +
			"It was made by " + f.Owner + ".",
		Check: func(name string) error {
			if slices.Contains(d.fleet.Names(), name) {
				return fmt.Errorf("the name %s is taken on this computer", name)
			}
			return spec.CheckName(name)
		},
		Answer: func(name string) tea.Cmd {
			return screen.Do(func() (engine.Snapshot, error) {
				return s.Engine.Adopt(s.Context, engine.Target{Profile: s.Target.Profile, Region: f.Region}, f.ID, name)
			}, func(adopted engine.Snapshot, err error) tea.Cmd {
				if err != nil {
					return d.host.Fail(err)
				}
				if d.host.Page() == d {
					d.host.Pop()
				}
				return tea.Batch(d.fleet.Refresh(), d.host.Say("Adopted %s.", adopted.Name))
			})
		},
	})
}

func (d *discovery) View(width, height int) paint.Block {
	reach, inner := d.host.Session().Target.Region, width-paint.Inset
	if d.allRegions {
		reach = "every region"
	}
	title := paint.Dotted(widget.Title("Found by tag"), paint.Plain.Text(reach))
	box := paint.Box{Title: d.title(title, width), FootNote: d.position(), Flush: true}
	if d.result.Known && len(d.rows.Items()) > 0 {
		box.Note = d.madeUp(hourlyTotal(d.bill().PerHour))
	}
	var silent paint.Block
	if unanswered := d.result.Value.Unanswered; len(unanswered) > 0 {
		regions := slices.Sorted(maps.Keys(unanswered))
		warning := fmt.Sprintf("%s did not answer, and may hold more: %s",
			text.And(text.Few(regions, 4)), d.host.Explain(unanswered[regions[0]]))
		lines := widget.Marked(paint.Warn, "?", warning, inner).Clip(inner, 4)
		silent = paint.Stack(paint.Block{paint.Rule(nil)}, paint.Hang(paint.Space(1), lines))
	}
	room := height - 2 - len(silent)
	body := d.table(foundColumns(), liveOrders, width-2, room)
	switch {
	case d.result.Loading:
		body = paint.Block{widget.Working("Searching " + reach + "…")}.Centred(width-2, room)
	case d.result.Err != nil:
		body = widget.Problem(d.host, d.result.Err, inner).Centred(width-2, room)
	case len(d.rows.Items()) == 0 && len(d.all) > 0:
		body = paint.Plain.Wrap("No environment matches this filter.", inner).Centred(width-2, room)
	case len(d.rows.Items()) == 0 && silent != nil:
		body = paint.Plain.Wrap("Nothing was found, but the search is not complete.", inner).Centred(width-2, room)
	case len(d.rows.Items()) == 0:
		body = paint.Plain.Wrap("Nothing in "+reach+" bears zonedeck's tags.", inner).Centred(width-2, room)
	}
	return box.Draw(paint.Stack(body.Tall(room), silent), width, height)
}

func foundColumns() []widget.Column[engine.Found] {
	now := time.Now()
	return []widget.Column[engine.Found]{
		{Title: "ID", Spare: 6, Cell: func(f engine.Found) paint.Line { return paint.Muted.Text(f.ID) }},
		{Title: "STATUS", Spare: 2, Cell: func(f engine.Found) paint.Line { return statusBadge(f.Status) }},
		{Title: "REGION", Spare: 3, Cell: func(f engine.Found) paint.Line { return paint.Muted.Text(f.Region) }},
		{Title: "MACHINES", Shrink: 10, Spare: 5, Cell: func(f engine.Found) paint.Line {
			return paint.Plain.Text(machines(&f.Record))
		}},
		{Title: "OWNER", Shrink: 10, Cell: func(f engine.Found) paint.Line {
			return paint.Plain.Text(report.OwnerName(f.Owner))
		}},
		{Title: "AGE", Right: true, Spare: 1, Cell: func(f engine.Found) paint.Line {
			if !f.Dated() {
				return paint.Muted.Text("?")
			}
			return paint.Muted.Text(widget.Age(f.Created))
		}},
		{Title: "TTL", Right: true, Cell: func(f engine.Found) paint.Line { return timeLeft(&f.Record) }},
		{Title: "$/h", Right: true, Cell: func(f engine.Found) paint.Line {
			return paint.Plain.Text(report.CostOf(&f.Record, now).Rate())
		}},
		{Title: "RECORD", Spare: 4, Cell: func(f engine.Found) paint.Line {
			if f.LocalName != "" {
				return paint.Muted.Text("here")
			}
			return paint.Warn.Text("not here")
		}},
	}
}

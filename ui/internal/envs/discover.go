package envs

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// discovery is the page of the environments that AWS's tags tell of, wherever they were made.
type discovery struct {
	controls
	allRegions bool
	result     screen.Query[engine.Discovery]
	rows       widget.List[engine.Found]
}

// discover opens the page. With collect, it goes on to offer to delete those that have expired.
func (c controls) discover(allRegions, collect bool) tea.Cmd {
	rows := widget.NewList(func(f engine.Found) string { return f.ID })
	d := &discovery{controls: c, allRegions: allRegions, rows: rows}
	c.host.Push(d)
	return d.search(collect)
}

func (d *discovery) search(collect bool) tea.Cmd {
	s, allRegions := d.host.Session(), d.allRegions
	d.result.Reset() // what was found before is out of sight, and may be of other regions
	search := func() (engine.Discovery, error) { return s.Engine.Discover(s.Context, s.Target, allRegions) }
	return d.result.Ask(search, func() tea.Cmd {
		d.rows.Set(d.result.Value.Found)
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
	case d.rows.Move(a):
		return nil
	case a == keymap.AllRegions:
		d.allRegions = !d.allRegions
		return d.search(false)
	case a == keymap.Refresh || a == keymap.Collect:
		return d.search(a == keymap.Collect)
	case a != keymap.Confirm:
		return d.host.Decline(a)
	case !found || !d.result.Known:
		return d.host.Warn("There is nothing to adopt.")
	case f.LocalName != "":
		return d.host.Warn("It is already on this computer, as %s.", f.LocalName)
	default:
		return d.adopt(f)
	}
}

func (d *discovery) Hints() []screen.Hint {
	reach := screen.Hint{Action: keymap.AllRegions}
	if d.allRegions {
		reach.Label = "this region"
	}
	general := screen.Hints(keymap.Collect, keymap.Back, keymap.Refresh, keymap.Quit)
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

func (d *discovery) collect() tea.Cmd {
	expired := d.result.Value.Expired(false)
	switch {
	case len(expired) > 0:
	case len(d.result.Value.Unanswered) > 0:
		return d.host.Warn("Nothing of yours has expired in the regions that answered.")
	case !d.allRegions:
		return d.host.Say("Nothing of yours has expired in %s. %s, then %s, looks in every region.",
			d.host.Session().Target.Region, d.host.Key(keymap.AllRegions), d.host.Key(keymap.Collect))
	default:
		return d.host.Say("Nothing of yours has expired.")
	}
	lines := make([]string, len(expired))
	for i, f := range expired {
		lines[i] = fmt.Sprintf("  %s in %s: %s", f.Name, f.Region, f.Reason)
	}
	title := "Delete " + text.Count(len(expired), "expired environment") + "?"
	consequence := "This destroys all that is left of:\n" + strings.Join(lines, "\n")
	return d.confirm(title, consequence, "delete", "gc", func() tea.Cmd {
		d.host.Pop()
		deletes := make([]tea.Cmd, len(expired))
		for i, f := range expired {
			deletes[i] = d.collectOne(f)
		}
		return tea.Batch(deletes...)
	})
}

func (d *discovery) collectOne(f engine.Found) tea.Cmd {
	core, shown := d.core(), f.Snapshot
	// A record here may have the same name, and be another environment.
	shown.Name = cmp.Or(f.LocalName, f.Name+"@"+f.ID)
	collect := func(ctx context.Context, profile, _ string, observe engine.Observer) (engine.Snapshot, error) {
		return core.Collect(ctx, profile, f, observe)
	}
	return d.run(fleet.Deleting, shown, collect, nowIs)
}

func (d *discovery) View(width, height int) paint.Block {
	reach, inner := d.host.Session().Target.Region, width-paint.Inset
	if d.allRegions {
		reach = "every region"
	}
	title := paint.Dotted(widget.Title("Found by tag"), paint.Plain.Text(reach))
	box := paint.Box{Title: title, FootNote: d.rows.Position(), Flush: true}
	var silent paint.Block
	if unanswered := d.result.Value.Unanswered; len(unanswered) > 0 {
		regions := slices.Sorted(maps.Keys(unanswered))
		warning := fmt.Sprintf("%s did not answer, and may hold more: %s",
			text.And(text.Few(regions, 4)), d.host.Explain(unanswered[regions[0]]))
		lines := widget.Marked(paint.Warn, "?", warning, inner).Clip(inner, 4)
		silent = paint.Stack(paint.Block{paint.Rule(nil)}, paint.Hang(paint.Space(1), lines))
	}
	room := height - 2 - len(silent)
	body := d.rows.Table(foundColumns, width-2, room)
	switch {
	case d.result.Loading:
		body = paint.Block{widget.Working("Searching " + reach + "…")}.Centred(width-2, room)
	case d.result.Err != nil:
		body = widget.Problem(d.host, d.result.Err, inner).Centred(width-2, room)
	case len(d.rows.Items()) == 0 && silent != nil:
		body = paint.Plain.Wrap("Nothing was found, but the search is not complete.", inner).Centred(width-2, room)
	case len(d.rows.Items()) == 0:
		body = paint.Plain.Wrap("Nothing in "+reach+" bears zonedeck's tags.", inner).Centred(width-2, room)
	}
	return box.Draw(paint.Stack(body.Tall(room), silent), width, height)
}

var foundColumns = []widget.Column[engine.Found]{
	{Title: "NAME", Shrink: 12, Cell: func(f engine.Found) paint.Line {
		return (paint.Plain | paint.Bold).Text(f.Name)
	}},
	{Title: "ID", Spare: 2, Cell: func(f engine.Found) paint.Line { return paint.Muted.Text(f.ID) }},
	{Title: "STATUS", Cell: func(f engine.Found) paint.Line { return statusBadge(f.Status) }},
	{Title: "REGION", Cell: func(f engine.Found) paint.Line { return paint.Muted.Text(f.Region) }},
	{Title: "MACHINES", Shrink: 10, Spare: 1, Cell: func(f engine.Found) paint.Line {
		return paint.Plain.Text(machines(&f.Record))
	}},
	{Title: "OWNER", Shrink: 10, Cell: func(f engine.Found) paint.Line {
		return paint.Plain.Text(f.Owner[strings.LastIndex(f.Owner, "/")+1:])
	}},
	{Title: "RECORD", Cell: func(f engine.Found) paint.Line {
		if f.LocalName != "" {
			return paint.Muted.Text("here")
		}
		return paint.Warn.Text("not here")
	}},
}

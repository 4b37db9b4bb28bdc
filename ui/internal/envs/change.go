package envs

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// operation is the shape of the engine's methods that change an environment.
type operation func(ctx context.Context, profile, name string, observe engine.Observer) (engine.Snapshot, error)

func (c controls) core() *engine.Engine { return c.host.Session().Engine }

// run starts an operation. success words its result.
func (c controls) run(verb fleet.Verb, s engine.Snapshot, op operation, success func(engine.Snapshot) string) tea.Cmd {
	session := c.host.Session()
	work := func(ctx context.Context, observe engine.Observer) (engine.Snapshot, error) {
		if err := checkSame(session.Engine, s); err != nil {
			return engine.Snapshot{}, err
		}
		result, err := op(ctx, session.ProfileFor(s.Account), s.Name, observe)
		return result, session.Reword(err)
	}
	if c.following(s.Name) && !verb.Stepwise() { // that page would go on telling of the create
		c.host.Pop()
		c.host.Push(&detail{controls: c, name: s.Name})
	}
	return c.fleet.Start(verb, s, work, func(result engine.Snapshot, err error) tea.Cmd {
		switch {
		case verb.Stepwise() && c.following(s.Name) && result.ID != "" && c.fleet.Find(s.Name) != nil:
			return nil // the page tells it better
		case err != nil:
			return c.host.Fail(fmt.Errorf("%s: %w", s.Name, err))
		}
		return c.host.Say("%s", success(result))
	})
}

// checkSame refuses if the name has passed to another environment, as it can while a question is open. It reads the database.
func checkSame(core *engine.Engine, seen engine.Snapshot) error {
	if now, err := core.Get(seen.Name); err == nil && seen.ID != "" && now.ID != seen.ID {
		return errors.New("another environment has taken this name meanwhile, so nothing was changed")
	}
	return nil // the operation meets any other error itself
}

func (c controls) following(name string) bool {
	p, isProgress := c.host.Page().(*progress)
	return isProgress && p.name == name
}

// watch is run for an operation that has a progress page.
func (c controls) watch(verb fleet.Verb, s engine.Snapshot, op operation) tea.Cmd {
	cmd := c.run(verb, s, op, nowIs)
	if _, isDetail := c.host.Page().(*detail); isDetail {
		c.host.Pop() // after a delete there would be nothing to come back to
	}
	if !c.following(s.Name) {
		c.follow(s.Name)
	}
	return cmd
}

func nowIs(s engine.Snapshot) string { return fmt.Sprintf("%s is %s.", s.Name, s.Status) }

// Create starts a plan, and opens its progress.
func (l *List) Create(plan *engine.Plan, options engine.CreateOptions) tea.Cmd {
	core := l.core()
	intended := engine.Snapshot{Status: record.Creating, Record: record.Record{
		Name: plan.Spec.Name, Region: plan.Target.Region, Goal: record.Up, Phase: record.Creating, Created: time.Now(), Plan: plan.Plan, Zones: plan.Choice.Zones,
	}}
	cmd := l.watch(fleet.Creating, intended, func(ctx context.Context, _, _ string, observe engine.Observer) (engine.Snapshot, error) {
		return core.Create(ctx, plan, options, observe)
	})
	l.filter = widget.NewInput("")
	l.sync()
	l.rows.Select(intended.Name)
	return cmd
}

func (c controls) resume(e *fleet.Entry) tea.Cmd {
	core, verb := c.core(), fleet.Resuming
	switch {
	case e.Status == record.Ready || e.Status == record.Stopped:
		return c.host.Warn("%s is %s, so there is nothing to resume.", e.Name, e.Status)
	case e.Goal == record.Down:
		verb = fleet.Deleting
	case e.EverReady():
		verb = fleet.Repairing
	}
	return c.watch(verb, e.Snapshot, func(ctx context.Context, profile, name string, observe engine.Observer) (engine.Snapshot, error) {
		return core.Resume(ctx, profile, name, engine.CreateOptions{}, observe)
	})
}

// confirm asks for a word to be typed before something that cannot be undone.
func (c controls) confirm(title, consequence, verb, word string, do func() tea.Cmd) tea.Cmd {
	return widget.Prompt(c.host, widget.Question{
		Title: title, Text: consequence, Label: "Type " + word, Verb: verb, Dangerous: true,
		Check: func(answer string) error {
			if answer != word {
				return fmt.Errorf("type %s exactly, or press esc", word)
			}
			return nil
		},
		Answer: func(string) tea.Cmd { return do() },
	})
}

func (c controls) delete(e *fleet.Entry) tea.Cmd {
	consequence := fmt.Sprintf("This destroys its machines (%s), their disks and its network, in %s of account %s. It cannot be undone.",
		machines(&e.Record), e.Region, e.Account)
	return c.confirm("Delete "+e.Name+"?", consequence, "delete", e.Name, func() tea.Cmd { return c.watch(fleet.Deleting, e.Snapshot, c.core().Delete) })
}

func (c controls) rollBack(e *fleet.Entry) tea.Cmd {
	return c.confirm("Roll back "+e.Name+"?", "This stops the create, and removes all that it has made.", "roll back", e.Name, func() tea.Cmd {
		if !e.Op.Running() {
			return c.host.Warn("The create of %s has ended meanwhile. %s deletes it.", e.Name, c.host.Key(keymap.Delete))
		}
		e.Op.Cancel()
		return c.host.Say("Rolling back %s.", e.Name)
	})
}

func (c controls) forget(e *fleet.Entry) tea.Cmd {
	core := c.core()
	consequence := fmt.Sprintf("This drops the record and deletes nothing. In %s, these may go on billing:\n%s", e.Region, e.Remaining())
	return c.confirm("Forget "+e.Name+"?", consequence, "forget", e.Name, func() tea.Cmd {
		return screen.Do(func() (string, error) {
			if err := checkSame(core, e.Snapshot); err != nil {
				return e.Name, err
			}
			return e.Name, core.Forget(e.Name)
		}, func(name string, err error) tea.Cmd {
			if err != nil {
				return c.host.Fail(err)
			}
			return tea.Batch(c.fleet.Reload(), c.host.Say("Forgot %s. %s finds it again.", name, c.host.Key(keymap.Discover)))
		})
	})
}

func (c controls) extend(e *fleet.Entry) tea.Cmd {
	if e.Expires.IsZero() {
		return c.host.Warn("%s has no ttl to extend: it runs until it is deleted.", e.Name)
	}
	core := c.core()
	var more spec.Duration
	return widget.Prompt(c.host, widget.Question{
		Title: "Extend " + e.Name, Text: "Expiry: " + expiry(&e.Record) + ".", Label: "Add", Proposal: "2h", Verb: "extend",
		Check: func(answer string) (err error) {
			more, err = spec.ParseDuration(answer)
			return err
		},
		Answer: func(string) tea.Cmd {
			return c.run(fleet.Extending, e.Snapshot, func(ctx context.Context, profile, name string, _ engine.Observer) (engine.Snapshot, error) {
				return core.Extend(ctx, profile, name, more)
			}, func(s engine.Snapshot) string { return fmt.Sprintf("%s now expires %s.", s.Name, expiry(&s.Record)) })
		},
	})
}

func (c controls) stop(e *fleet.Entry) tea.Cmd {
	if e.Status == record.Stopped {
		return c.host.Warn("%s is already stopped. %s starts it.", e.Name, c.host.Key(keymap.Start))
	}
	return widget.Menu(c.host, "Stop "+e.Name+"?", e.StopNotice(),
		widget.Option{Name: "Keep it running"},
		widget.Option{Name: "Stop the machines", Pick: func() tea.Cmd { return c.run(fleet.Stopping, e.Snapshot, c.core().Stop, nowIs) }})
}

func (c controls) start(e *fleet.Entry) tea.Cmd {
	if e.Status == record.Ready {
		return c.host.Warn("%s is already running.", e.Name)
	}
	return c.run(fleet.Starting, e.Snapshot, c.core().Start, func(s engine.Snapshot) string {
		var addresses []string
		for _, n := range s.Nodes {
			if n.PublicIP != "" {
				addresses = append(addresses, n.PublicIP)
			}
		}
		if len(addresses) == 0 {
			return nowIs(s)
		}
		return strings.TrimSuffix(nowIs(s), ".") + ", now at " + text.And(text.Few(addresses, 3)) + "."
	})
}

func (c controls) allowMe(e *fleet.Entry) tea.Cmd {
	core := c.core()
	return c.run(fleet.Allowing, e.Snapshot, func(ctx context.Context, profile, name string, _ engine.Observer) (engine.Snapshot, error) {
		return core.AllowMe(ctx, profile, name)
	}, func(s engine.Snapshot) string { return fmt.Sprintf("SSH to %s is open to %s.", s.Name, s.CallerCIDR) })
}

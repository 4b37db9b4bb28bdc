package envs

import (
	"context"
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
)

// operation is the shape of the engine's methods that change an environment.
type operation func(ctx context.Context, profile, name string, observe engine.Observer) (engine.Snapshot, error)

func (c controls) core() *engine.Engine { return c.host.Session().Engine }

// run starts an operation. success words its result.
func (c controls) run(verb fleet.Verb, s engine.Snapshot, op operation, success func(engine.Snapshot) string) tea.Cmd {
	session := c.host.Session()
	work := func(ctx context.Context, observe engine.Observer) (engine.Snapshot, error) {
		// The name may have passed to another environment while a question was open.
		return op(ctx, session.ProfileFor(s.Account), s.Ref(), observe)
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
			return c.host.Fail(fleet.About(s.Name, err))
		}
		return c.host.Say("%s", success(result))
	})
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

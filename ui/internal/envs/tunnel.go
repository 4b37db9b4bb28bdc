package envs

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// tunnel opens one or, if there are some, offers to copy or close them too.
func (c controls) tunnel(e *fleet.Entry) tea.Cmd {
	open := c.fleet.Tunnels(e.ID)
	if len(open) == 0 {
		return c.askTunnel(e)
	}
	options := []widget.Option{{Name: "Open another", Pick: func() tea.Cmd { return c.askTunnel(e) }}}
	for _, t := range open {
		where := fmt.Sprintf("port %d of %s", t.Remote, t.Node.Name)
		closeIt := func() tea.Cmd {
			c.fleet.CloseTunnel(t)
			return c.host.Say("Closed the tunnel to %s.", where)
		}
		copyURL := func() tea.Cmd { return widget.Copy(c.host, t.URL()) }
		options = append(options,
			widget.Option{Name: "Copy " + t.URL(), Note: where, Pick: copyURL},
			widget.Option{Name: "Close " + t.URL(), Note: where, Pick: closeIt})
	}
	return widget.Menu(c.host, "Tunnels to "+e.Name, "They close when zonedeck does.", options...)
}

func (c controls) askTunnel(e *fleet.Entry) tea.Cmd {
	return c.onRunningNode(e, "Tunnel to which machine?", func(node record.Node) tea.Cmd {
		var ports remote.Tunnel
		return widget.Prompt(c.host, widget.Question{
			Title: "Tunnel to " + node.Name, Label: "Port", Proposal: "8888", Verb: "open",
			Text: "Its port, such as Jupyter's 8888, or LOCAL:PORT. The tunnel stays open in the background.",
			Check: func(answer string) (err error) {
				ports, err = remote.ParseTunnel(answer)
				return err
			},
			Answer: func(string) tea.Cmd { return c.fleet.OpenTunnel(e.Snapshot, node, ports) },
		})
	})
}

// onRunningNode is onNode for what needs the machine to answer.
func (c controls) onRunningNode(e *fleet.Entry, title string, do func(record.Node) tea.Cmd) tea.Cmd {
	return c.onNode(e, title, func(id string) tea.Cmd {
		node, err := remote.PickNode(&e.Record, id)
		switch {
		case err != nil:
			return c.host.Fail(err)
		case node.State == cloud.Stopped:
			return c.host.Warn("%s is stopped. %s starts it.", node.Name, c.host.Key(keymap.Start))
		case node.State != cloud.Ready:
			return c.host.Warn("%s is %s.", node.Name, node.State)
		}
		return do(node)
	})
}

func (c controls) tunnelFacts(e *fleet.Entry) (facts []string) {
	for _, t := range c.fleet.Tunnels(e.ID) {
		fact := fmt.Sprintf("connecting to port %d of %s…", t.Remote, t.Node.Name)
		if t.Open {
			fact = report.Tunnel(t.Tunnel, t.Node.Name)
		}
		if t.Open && c.host.Session().Demo {
			fact += " (simulated)"
		}
		facts = append(facts, fact)
	}
	return facts
}

// tunnelSign marks the row of an environment that has tunnels.
func (c controls) tunnelSign(e *fleet.Entry) paint.Line {
	if len(c.fleet.Tunnels(e.ID)) == 0 {
		return nil
	}
	return paint.Accent.Text(" ⇄")
}

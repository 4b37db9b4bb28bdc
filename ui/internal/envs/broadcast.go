package envs

import (
	"context"
	"errors"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/fleet"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

func (c controls) broadcast(e *fleet.Entry) tea.Cmd {
	title := "Run on " + text.Count(len(e.LiveNodes()), "machine") + " of " + e.Name
	return widget.Prompt(c.host, widget.Question{
		Title: title, Text: "It runs on all at once, with no input.", Label: "Command", Verb: "run",
		Check: needed("a command"),
		Answer: func(command string) tea.Cmd {
			return runErrand(c.host, title, broadcasting(c.host, e.Snapshot, command))
		},
	})
}

func broadcasting(host screen.Host, s engine.Snapshot, command string) errandWork {
	const widest = 140
	session := host.Session()
	return func(ctx context.Context, tell func(string)) (func() tea.Cmd, error) {
		shells, err := session.Engine.Shells(ctx, session.ProfileFor(s.Account), s.Ref())
		if err != nil {
			return nil, err
		}
		output := &transcript{tell: tell}
		var failed error
		if session.Demo {
			output.lines = []string{"The demo's machines are not real. Outside it, this would run:"}
			for _, shell := range shells {
				output.lines = append(output.lines, "", shell.CommandLine([]string{command}))
			}
		} else {
			tell("Running…")
			run := remote.Broadcast{Command: command, Stdout: output, Stderr: output, Waiting: func(remote.Route) {}}
			failed = errors.Join(run.Run(ctx, session.Engine.Dialer, shells)...)
		}
		document := func(width int) paint.Block {
			verdict := widget.Marked(paint.Good, "✓", "It succeeded on every machine.", width)
			if failed != nil {
				verdict = widget.Marked(paint.Bad, "✗", host.Explain(failed), width)
			} else if session.Demo {
				verdict = nil
			}
			return paint.Paragraphs(verdict, paint.Plain.Wrap(output.String(), width))
		}
		return func() tea.Cmd { return widget.Show(host, command, widest, document) }, nil
	}
}

// transcript keeps the last lines of a broadcast, which writes one at a time.
type transcript struct {
	lines   []string
	dropped int
	tell    func(string)
}

func (t *transcript) Write(line []byte) (int, error) {
	const mostLines, longestLine = 2000, 2000
	kept := text.Clean(strings.TrimSuffix(string(line[:min(len(line), longestLine)]), "\n"))
	t.tell(text.Line(kept))
	t.lines = append(t.lines, kept)
	if len(t.lines) > mostLines {
		t.lines, t.dropped = t.lines[1:], t.dropped+1
	}
	return len(line), nil
}

func (t *transcript) String() string {
	whole := strings.Join(t.lines, "\n")
	if t.dropped > 0 {
		return fmt.Sprintf("(%s left out)\n%s", text.Count(t.dropped, "earlier line"), whole)
	}
	return whole
}

package cli

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/term"
	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/report"
)

func (p *Program) copyCommand() *cobra.Command {
	c := &cobra.Command{
		Use:   "cp [-r] SOURCE... TARGET",
		Short: "Copy files to or from a machine; a remote path is NAME:PATH or NAME/NODE:PATH",
		Example: "  zonedeck cp train.py lab:\n  zonedeck cp -r data lab/workers-2:/mnt/\n" +
			"  zonedeck cp lab:out/model.pt .",
		SuggestFor: []string{"copy", "scp", "upload", "download"},
		Args:       takes(2, -1),
	}
	recursive := c.Flags().BoolP("recursive", "r", false, "copy folders, with all that is in them")
	c.RunE = func(c *cobra.Command, args []string) error {
		last := len(args) - 1
		place, transfer, err := remote.ParseCopy(args[:last], args[last])
		if err != nil {
			return err
		}
		transfer.Recursive = *recursive
		return p.copyFiles(c.Context(), place, transfer)
	}
	return c
}

func (p *Program) copyFiles(ctx context.Context, place remote.Place, transfer remote.Transfer) error {
	shell, err := p.engine().Shell(ctx, p.target.Profile, place.Env, place.Node)
	if err != nil {
		return err
	}
	machine, err := p.engine().Connect(ctx, shell, func() { p.sayWaiting(shell) })
	if err != nil {
		return err
	}
	// A log gets a line now and then; a terminal has one line, redrawn.
	pause, draw := 10*time.Second, func(line string) { p.say("%s", line) }
	if isTerminal(p.stderr) {
		pause, draw = 100*time.Millisecond, p.drawLine
	}
	var latest remote.Progress
	began, drawn := time.Now(), time.Now()
	transfer.Progress = func(now remote.Progress) {
		latest = now
		if time.Since(drawn) >= pause {
			drawn = time.Now()
			draw("  " + report.Copying(now, time.Since(began)))
		}
	}
	err = machine.Copy(ctx, transfer)
	p.drawLine("")
	switch {
	case err != nil && ctx.Err() != nil:
		return fmt.Errorf("%w, so the copy is incomplete; run it again", outcome.ErrInterrupted)
	case err != nil:
		return err
	}
	p.say("%s", report.Copied(latest, transfer.Direction, shell.Node.Name))
	return nil
}

// drawLine rewrites the line that the cursor is on, if stderr is a terminal.
func (p *Program) drawLine(line string) {
	terminal, ok := p.stderr.(*os.File)
	if !ok {
		return
	}
	if width, _, err := term.GetSize(terminal.Fd()); err == nil {
		fmt.Fprint(terminal, "\r", ansi.Truncate(line, width-1, "…"), ansi.EraseLineRight)
	}
}

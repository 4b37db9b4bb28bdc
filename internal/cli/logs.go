package cli

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/software/install"
)

func (p *Program) logsCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "logs NAME [NODE]", Short: "Print what the installation printed on a machine",
		Example: "  zonedeck logs lab\n  zonedeck logs lab workers-2 --follow",
		Args:    takes(1, 2), ValidArgsFunction: p.nameThenNode, SuggestFor: []string{"log"},
	}
	follow := c.Flags().BoolP("follow", "f", false, "go on printing until the installation ends")
	c.RunE = func(c *cobra.Command, args []string) error {
		e, err := p.engine().Get(args[0])
		if err == nil && *follow {
			e, err = p.awaitInstall(c.Context(), e)
		}
		if err != nil {
			return err
		}
		log, err := p.engine().Log(e.Ref(), optionalNode(args))
		if err != nil {
			return err
		}
		if len(args) == 1 && len(e.Nodes) > 1 {
			p.say("This is the log of %s. Name a node for another's.", log.Node.Name)
		}
		var goOn func() bool
		if *follow {
			goOn = func() bool {
				now, _ := p.engine().Get(e.Ref())
				return report.InstallingOn(now, log.Node.ID)
			}
		}
		return p.printLog(c.Context(), log, goOn)
	}
	return c
}

// awaitInstall waits while a create is still on its way to the software.
func (p *Program) awaitInstall(ctx context.Context, e engine.Snapshot) (_ engine.Snapshot, err error) {
	isEarly := func() bool {
		begun := !report.InstallStep(&e.Record).Started.IsZero()
		return e.Status == record.Creating && e.Plan.Software.NeedsSSH() && !begun
	}
	if isEarly() {
		p.say("Waiting for the machines of %s…", e.Name)
	}
	for err == nil && isEarly() {
		select {
		case <-ctx.Done():
			return e, outcome.ErrInterrupted
		case <-time.After(time.Second):
			e, err = p.engine().Get(e.Ref())
		}
	}
	return e, err
}

// printLog makes do with the saved copy, since a log is wanted most when its machine is in trouble.
func (p *Program) printLog(ctx context.Context, log engine.Log, follow func() bool) error {
	err := log.Whole(ctx, p.stdout, follow)
	_, isLocal := errors.AsType[*fs.PathError](err)
	switch {
	case ctx.Err() != nil:
		return outcome.ErrInterrupted
	case isLocal:
		return quietIfClosed(err)
	case errors.Is(err, install.ErrNothingInstalled):
		p.say("Nothing has been installed on %s yet.", log.Node.Name)
	case err != nil:
		p.say("Warning: this is the saved copy, since %s could not be asked for more: %s",
			log.Node.Name, p.explain(err))
	case log.Node.State != cloud.Ready:
		p.say("Warning: this is the saved copy, since %s is %s.", log.Node.Name, log.Node.State)
	}
	return nil
}

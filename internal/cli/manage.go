package cli

import (
	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func (p *Program) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "console NAME [NODE]", Short: "Print a machine's boot log",
		Args: takes(1, 2), ValidArgsFunction: p.nameThenNode,
		RunE: func(c *cobra.Command, args []string) error {
			log, err := p.engine().Console(c.Context(), p.target.Profile, args[0], optionalNode(args))
			if err != nil {
				return err
			}
			if log == "" {
				p.say("AWS has no boot log for it yet; one can take a few minutes to appear.")
			}
			return p.write(log)
		},
	}
}

func (p *Program) allowMeCommand() *cobra.Command {
	c := p.onEnvironment("allow-me NAME", "Open SSH to today's address, in place of your earlier one")
	c.RunE = func(c *cobra.Command, args []string) error {
		e, err := p.engine().AllowMe(c.Context(), p.target.Profile, args[0])
		if err != nil {
			return err
		}
		p.showChange(e, func(s *sheet) { s.row(report.AllowNotice(e)) })
		return nil
	}
	return c
}

func (p *Program) extendCommand() *cobra.Command {
	c := p.onEnvironment("extend NAME DURATION", "Add to an environment's deadline, or to now if that has passed")
	c.Args, c.Example = takes(2, 2), "  zonedeck extend lab 4h"
	c.RunE = func(c *cobra.Command, args []string) error {
		more, err := spec.ParseDuration(args[1])
		if err != nil {
			return outcome.Usagef("%w", err)
		}
		e, err := p.engine().Extend(c.Context(), p.target.Profile, args[0], more)
		if err != nil {
			return err
		}
		p.showDeadline(e)
		return nil
	}
	return c
}

func (p *Program) stopCommand() *cobra.Command {
	c := p.onEnvironment("stop NAME", "Stop the machines and keep their disks")
	c.RunE = func(c *cobra.Command, args []string) error {
		progress := p.startProgress(c.Context(), false)
		e, err := p.engine().Stop(c.Context(), p.target.Profile, args[0], progress.observe)
		progress.stop()
		if err != nil {
			return err
		}
		p.showChange(e, func(s *sheet) { p.summary(s, e) })
		p.say("\n%s", report.StopNotice(e))
		return nil
	}
	return c
}

func (p *Program) startCommand() *cobra.Command {
	c := p.onEnvironment("start NAME", "Start stopped machines, which get new addresses")
	c.RunE = func(c *cobra.Command, args []string) error {
		return p.bringUp(c.Context(), func(observe engine.Observer) (engine.Snapshot, error) {
			return p.engine().Start(c.Context(), p.target.Profile, args[0], observe)
		})
	}
	return c
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func (p *Program) sshCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "ssh NAME [NODE] [-- COMMAND]", Short: "Open a shell on a machine, or run a command there, with your own ssh",
		Example:           "  zonedeck ssh lab\n  zonedeck ssh lab workers-2 -- nvidia-smi",
		ValidArgsFunction: p.nameThenNode,
		Args: func(c *cobra.Command, args []string) error {
			names, _ := splitAtDash(c, args)
			return takes(1, 2)(c, names)
		},
		RunE: func(c *cobra.Command, args []string) error {
			names, command := splitAtDash(c, args)
			shell, err := p.engine().Shell(c.Context(), p.target.Profile, names[0], optionalNode(names))
			if errors.Is(err, engine.ErrNoSuchNode) && len(command) == 0 {
				return fmt.Errorf("%w. A command goes after --", err)
			} else if err != nil {
				return err
			}
			if shell.Notice != "" {
				p.say("%s", shell.Notice)
			}
			if p.demo {
				p.say("The demo's machines are not real. This is what would run:")
				return p.write(shell.CommandLine(command) + "\n")
			}
			if err := shell.AwaitSSHD(c.Context(), func() { p.say("Waiting for sshd on %s, which has only just started…", shell.Node.Name) }); err != nil {
				return err
			}
			// Becoming ssh hands it the terminal, the signals and the exit code.
			ssh := shell.Command(command)
			return fmt.Errorf("cannot run ssh: %w", syscall.Exec(ssh.Path, ssh.Args, os.Environ()))
		},
	}
	c.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return fmt.Errorf("%w\nA command and its flags go after --. For ssh's own, such as -L, run ssh -F on the output of: zonedeck export NAME --format ssh-config", err)
	})
	return c
}

func splitAtDash(c *cobra.Command, args []string) (before, after []string) {
	if at := c.ArgsLenAtDash(); at >= 0 {
		return args[:at], args[at:]
	}
	return args, nil
}

func optionalNode(args []string) string {
	if len(args) > 1 {
		return args[1]
	}
	return ""
}

func (p *Program) consoleCommand() *cobra.Command {
	return &cobra.Command{
		Use: "console NAME [NODE]", Short: "Print a machine's boot log", Args: takes(1, 2), ValidArgsFunction: p.nameThenNode,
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
		return show(p, viewEnvironment(e), func(s *sheet) { s.row(fmt.Sprintf("SSH to %s is open to %s.", e.Name, e.CallerCIDR)) })
	}
	return c
}

func (p *Program) extendCommand() *cobra.Command {
	c := p.onEnvironment("extend NAME DURATION", "Add to an environment's deadline, or to now if that has passed")
	c.Args, c.Example = takes(2, 2), "  zonedeck extend lab 4h"
	c.RunE = func(c *cobra.Command, args []string) error {
		more, err := spec.ParseDuration(args[1])
		if err != nil {
			return usage("%w", err)
		}
		e, err := p.engine().Extend(c.Context(), p.target.Profile, args[0], more)
		if err != nil {
			return err
		}
		if e.Reason != "" {
			p.say("Warning: it is %s: %s\nNext: %s", e.Status, e.Reason, nextStep(e))
		}
		return show(p, viewEnvironment(e), func(s *sheet) {
			s.row(fmt.Sprintf("%s now expires %s, at %s.", e.Name, expiresIn(e), e.Expires.Local().Format("2006-01-02 15:04 MST")))
		})
	}
	return c
}

func (p *Program) stopCommand() *cobra.Command {
	c := p.onEnvironment("stop NAME", "Stop the machines and keep their disks")
	c.RunE = func(c *cobra.Command, args []string) error {
		progress := p.startProgress(c.Context(), false)
		e, err := p.engine().Stop(c.Context(), p.target.Profile, args[0], progress.observe)
		if progress.stop(); err != nil {
			return err
		}
		defer p.say("\n%s", e.StopNotice())
		return show(p, viewEnvironment(e), func(s *sheet) { p.summary(s, e) })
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

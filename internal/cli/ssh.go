package cli

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
)

func (p *Program) sshCommand() *cobra.Command {
	c := &cobra.Command{
		Use:               "ssh NAME [NODE] [-- COMMAND]",
		Short:             "Open a shell on a machine, or run a command there, with your own ssh",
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
			waiting := func() { p.say("Waiting for sshd on %s, which has only just started…", shell.Node.Name) }
			if err := shell.AwaitSSHD(c.Context(), waiting); err != nil {
				return err
			}
			// Becoming ssh hands it the terminal, the signals and the exit code.
			ssh := shell.Command(command)
			return fmt.Errorf("cannot run ssh: %w", syscall.Exec(ssh.Path, ssh.Args, os.Environ()))
		},
	}
	c.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		return outcome.With(err,
			"A command and its flags go after --. For ssh's own, such as -L, run ssh -F on the output of: %s",
			outcome.Run(outcome.VerbExport, "NAME", "--format", "ssh-config"))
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

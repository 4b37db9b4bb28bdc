package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/prompt"
)

// attend lets a command's calls to AWS ask for what the credentials need. The shell's completion asks nothing.
func (p *Program) attend(c *cobra.Command) {
	if c.Name() != cobra.ShellCompRequestCmd {
		user := &prompt.Lines{In: p.stdin, Out: p.stderr, Terminal: p.canAsk(), Interrupt: c.Context()}
		c.SetContext(prompt.With(c.Context(), user))
	}
}

// userOf returns whom attend put behind a command's context.
func userOf(ctx context.Context) *prompt.Lines {
	user, _ := prompt.From(ctx)
	if lines, ok := user.(*prompt.Lines); ok {
		return lines
	}
	return &prompt.Lines{}
}

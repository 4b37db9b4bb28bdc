package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (p *Program) describeCommand() *cobra.Command {
	c := p.onEnvironment("describe NAME", "Show an environment, compared with what AWS has now")
	c.SuggestFor = []string{"status", "show", "get", "info"}
	c.RunE = func(c *cobra.Command, args []string) error {
		e, err := p.refresh(c.Context(), args[0])
		if e.ID == "" {
			return err
		}
		if err != nil {
			p.say("Warning: this is the record as of %s ago, since AWS could not be asked: %s",
				text.Span(time.Since(e.Observed)), p.explain(err))
		}
		return show(p, viewEnvironment(e), func(s *sheet) {
			p.summary(s, e)
			s.row()
			s.row("RESOURCE", "ID")
			for _, res := range report.Resources(e) {
				if note := res.Note(); note != "" {
					res.ID += " (" + note + ")"
				}
				if res.Kind != cloud.Instance {
					s.row(res.Kind.Label(), res.ID)
				}
			}
			s.row()
			s.row(fmt.Sprintf("ID %s, made %s ago by %s", e.ID, text.Span(time.Since(e.Created)), e.Owner))
		})
	}
	return c
}

// refresh gives AWS 15 seconds, and as long again if they ran out while the user was signing in.
func (p *Program) refresh(ctx context.Context, name string) (engine.Snapshot, error) {
	try := func() (engine.Snapshot, error) {
		ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
		defer cancel()
		return p.engine().Refresh(ctx, p.target.Profile, name)
	}
	e, err := try()
	if errors.Is(err, context.DeadlineExceeded) && userOf(ctx).Used() {
		return try()
	}
	return e, err
}

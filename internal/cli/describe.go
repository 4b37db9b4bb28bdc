package cli

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (p *Program) describeCommand() *cobra.Command {
	c := p.onEnvironment("describe NAME", "Show an environment, compared with what AWS has now")
	c.SuggestFor = []string{"status", "show", "get", "info"}
	c.RunE = func(c *cobra.Command, args []string) error {
		ctx, cancel := context.WithTimeout(c.Context(), 15*time.Second)
		defer cancel()
		e, err := p.engine().Refresh(ctx, p.target.Profile, args[0])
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
				if res.Gone {
					res.ID += " (gone)"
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

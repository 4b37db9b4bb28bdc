package cli

import (
	"cmp"
	"context"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/report"
)

type foundView struct {
	environmentView
	// Recorded says whether this computer's database has it.
	Recorded bool `json:"recorded"`
}

func (p *Program) showFound(found []engine.Found) error {
	views := []foundView{}
	for _, f := range found {
		views = append(views, foundView{viewEnvironment(f.Snapshot), f.LocalName != ""})
	}
	return show(p, views, func(s *sheet) {
		if len(found) > 0 {
			s.row("NAME", "ID", "STATUS", "REGION", "MACHINES", "EXPIRES", "RECORDED", "OWNER")
		}
		for _, f := range found {
			expires, recorded := report.ExpiresIn(&f.Record, time.Now()), either(f.LocalName != "", "yes", "no")
			s.row(f.Name, f.ID, string(f.Status), f.Region, machines(f.Snapshot), expires, recorded, f.Owner)
		}
	})
}

func (p *Program) discover(ctx context.Context, allRegions bool) error {
	discovery, err := p.engine().Discover(ctx, p.target, allRegions)
	if err != nil {
		return err
	}
	if len(discovery.Found) == 0 {
		if err := discovery.Err(); err != nil { // an empty list would pass for an answer
			return err
		}
		p.say("Nothing there bears zonedeck's tags.")
	}
	return cmp.Or(p.showFound(discovery.Found), discovery.Err())
}

func (p *Program) adoptCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "adopt NAME|ID", Args: takes(1, 1), Short: "Rebuild the record of an environment from its tags",
	}
	as := c.Flags().String("as", "", "record it under this name")
	c.RunE = func(c *cobra.Command, args []string) error {
		e, err := p.engine().Adopt(c.Context(), p.target, args[0], *as)
		if err != nil {
			return err
		}
		if e.Adopted {
			p.say("Adopted %s. ssh needs its private key on this computer; "+
				"exporting it as a file, and replacing a lost machine, need its original file.", e.Name)
		} else {
			p.say("%s is already recorded here.", e.Name)
		}
		p.showChange(e, func(s *sheet) { p.summary(s, e) })
		return nil
	}
	return c
}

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
			p.foundTable(s, found)
		}
	})
}

func (p *Program) foundTable(s *sheet, found []engine.Found) {
	now := time.Now()
	var total report.Total
	rows := [][]string{
		{"NAME", "ID", "STATUS", "REGION", "MACHINES", "AGE", "EXPIRES", "PER HOUR", "RECORDED", "OWNER"},
	}
	for _, f := range found {
		cost := report.CostOf(&f.Record, now)
		total.Add(cost.PerHour)
		rows = append(rows, []string{
			f.Name, f.ID, string(f.Status), f.Region, machines(f.Snapshot), report.Age(f, now),
			report.ExpiresIn(&f.Record, now), cost.Rate(), either(f.LocalName != "", "yes", "no"), f.Owner,
		})
	}
	s.table(rows, "PER HOUR")
	s.row("Total: " + hourly(total, len(found)) + p.demoNote())
}

func (p *Program) discover(ctx context.Context, allRegions bool, by selection) error {
	discovery, err := p.engine().DiscoverPriced(ctx, p.target, allRegions)
	if err != nil {
		return err
	}
	tagged := len(discovery.Found)
	found := selected(discovery.Found, by, func(f *engine.Found) *engine.Snapshot { return &f.Snapshot })
	switch {
	case len(found) == 0 && discovery.Err() != nil: // an empty list would pass for an answer
		return discovery.Err()
	case tagged == 0:
		p.say("Nothing there bears zonedeck's tags.")
	case len(found) == 0:
		p.say("No environment matches %q.", by.filter)
	}
	return cmp.Or(p.showFound(found), discovery.Err())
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

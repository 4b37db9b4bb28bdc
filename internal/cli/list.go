package cli

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
)

// onEnvironment starts a command whose one argument is an environment's name.
func (p *Program) onEnvironment(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: takes(1, 1), ValidArgsFunction: p.oneName}
}

func (p *Program) listCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "list", Aliases: []string{"ls"}, Args: takes(0, 0),
		Short: "List environments: this computer's, or with --discover all that AWS has",
	}
	discover := c.Flags().Bool("discover", false, "search AWS by tag, to find those made elsewhere too")
	allRegions := c.Flags().Bool("all-regions", false, "with --discover, search every enabled region")
	c.RunE = func(c *cobra.Command, _ []string) error {
		if *discover {
			return p.discover(c.Context(), *allRegions)
		}
		if *allRegions {
			return outcome.Usagef("list already shows every region's records; --all-regions goes with --discover")
		}
		environments, err := p.engine().List()
		unreadable, err := record.SplitUnreadable(err)
		if err != nil {
			return err
		}
		if unreadable != nil {
			p.say("Warning: %s", p.explain(unreadable))
		}
		views := make([]environmentView, 0, len(environments))
		for i := 0; i < len(environments) && p.output != tableFormat; i++ {
			views = append(views, viewEnvironment(environments[i]))
		}
		if len(environments) == 0 && p.output == tableFormat {
			discover := outcome.Run(outcome.VerbList, "--discover")
			p.say("No environments. %s finds any that were made elsewhere.", p.voice(discover))
			return nil
		}
		return show(p, views, func(s *sheet) { p.listTable(s, environments) })
	}
	return c
}

func shortZones(e engine.Snapshot) string {
	zones := knownZones(e.Zones)
	for i, zone := range zones {
		zones[i] = text.ShortZone(zone)
	}
	return cmp.Or(strings.Join(zones, ","), "-")
}

func (p *Program) listTable(s *sheet, environments []engine.Snapshot) {
	now := time.Now()
	var total report.Total
	s.row("NAME", "STATUS", "REGION", "ZONE", "MACHINES", "AGE", "EXPIRES", "PER HOUR", "SO FAR")
	for _, e := range environments {
		cost := report.CostOf(&e.Record, now)
		total.Add(cost.PerHour)
		s.row(e.Name, string(e.Status), e.Region, shortZones(e), machines(e),
			text.Span(now.Sub(e.Created)), report.ExpiresIn(&e.Record, now), cost.Rate(), cost.Spent())
	}
	switch line := "Total: about " + text.Dollars(&total.Dollars) + " an hour"; total.Unknown {
	case 0:
		s.row(line + p.demoNote())
	case len(environments):
		s.row("Total: unknown")
	default:
		s.row(fmt.Sprintf("%s, and %d of unknown price%s", line, total.Unknown, p.demoNote()))
	}
}

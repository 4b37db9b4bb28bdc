package cli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// onEnvironment starts a command whose one argument is an environment's name.
func (p *Program) onEnvironment(use, short string) *cobra.Command {
	return &cobra.Command{Use: use, Short: short, Args: takes(1, 1), ValidArgsFunction: p.oneName}
}

func (p *Program) listCommand() *cobra.Command {
	c := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Args: takes(0, 0), Short: "List environments: this computer's, or with --discover all that AWS has"}
	discover := c.Flags().Bool("discover", false, "search AWS by tag, to find those made elsewhere too")
	allRegions := c.Flags().Bool("all-regions", false, "with --discover, search every enabled region")
	c.RunE = func(c *cobra.Command, _ []string) error {
		if *discover {
			return p.discover(c.Context(), *allRegions)
		}
		if *allRegions {
			return usage("list already shows every region's records; --all-regions goes with --discover")
		}
		environments, err := p.engine().List()
		unreadable, err := record.SplitUnreadable(err)
		if err != nil {
			return err
		}
		if unreadable != nil {
			p.say("Warning: %s", outcome.Explain(unreadable, outcome.Typed))
		}
		views := make([]environmentView, 0, len(environments))
		for i := 0; i < len(environments) && p.output != tableFormat; i++ {
			views = append(views, viewEnvironment(environments[i]))
		}
		if len(environments) == 0 && p.output == tableFormat {
			p.say("No environments. zonedeck list --discover finds any that were made elsewhere.")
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
	now, total, unknown := time.Now(), 0.0, 0
	s.row("NAME", "STATUS", "REGION", "ZONE", "MACHINES", "AGE", "EXPIRES", "PER HOUR", "SO FAR")
	for _, e := range environments {
		rate := e.PerHour(now)
		if rate == nil {
			unknown++
		} else {
			total += *rate
		}
		s.row(e.Name, string(e.Status), e.Region, shortZones(e), machines(e), text.Span(now.Sub(e.Created)), expiresIn(e), text.Dollars(rate), text.Bill(e.SoFar(now)))
	}
	switch line := "Total: about " + text.Dollars(&total) + " an hour"; unknown {
	case 0:
		s.row(line + p.demoNote())
	case len(environments):
		s.row("Total: unknown")
	default:
		s.row(fmt.Sprintf("%s, and %d of unknown price%s", line, unknown, p.demoNote()))
	}
}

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
			recorded := "no"
			if f.LocalName != "" {
				recorded = "yes"
			}
			s.row(f.Name, f.ID, string(f.Status), f.Region, machines(f.Snapshot), expiresIn(f.Snapshot), recorded, f.Owner)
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
			p.say("Warning: this is the record as of %s ago, since AWS could not be asked: %v", text.Span(time.Since(e.Observed)), err)
		}
		return show(p, viewEnvironment(e), func(s *sheet) {
			p.summary(s, e)
			s.row()
			s.row("RESOURCE", "ID")
			for _, res := range resources(e) {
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

func (p *Program) adoptCommand() *cobra.Command {
	c := &cobra.Command{Use: "adopt NAME|ID", Args: takes(1, 1), Short: "Rebuild the record of an environment from its tags"}
	as := c.Flags().String("as", "", "record it under this name")
	c.RunE = func(c *cobra.Command, args []string) error {
		e, err := p.engine().Adopt(c.Context(), p.target, args[0], *as)
		if err != nil {
			return err
		}
		if e.Adopted {
			p.say("Adopted %s. ssh needs its private key on this computer; exporting it as a file, and replacing a lost machine, need its original file.", e.Name)
		} else {
			p.say("%s is already recorded here.", e.Name)
		}
		return show(p, viewEnvironment(e), func(s *sheet) { p.summary(s, e) })
	}
	return c
}

package cli

import (
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/report"
)

func (p *Program) scaleCommand() *cobra.Command {
	c := p.onEnvironment("scale NAME [POOL] COUNT", "Grow a pool in its own zone, or shrink it, newest first")
	c.Args, c.SuggestFor = takes(2, 3), []string{"resize", "grow", "shrink"}
	c.Example = "  zonedeck scale lab 4\n  zonedeck scale lab workers 1 --yes"
	yes := c.Flags().BoolP("yes", "y", false, "do not ask before destroying machines")
	var wait durationFlag
	c.Flags().Var(&wait, "wait-for-capacity", "keep trying to grow for this long, such as 30m")
	c.RunE = func(c *cobra.Command, args []string) error {
		var count countFlag
		last, pool := args[len(args)-1], ""
		if count.Set(last) != nil || strings.HasPrefix(last, "+") { // +2 would read as two more
			return outcome.Usagef("%q is not a count; give how many machines the pool should have in all", last)
		}
		if len(args) == 3 {
			pool = args[1]
		}
		seen, err := p.engine().Refresh(c.Context(), p.target.Profile, args[0])
		if err != nil {
			return err
		}
		change, err := engine.PlanScale(seen, pool, int(count))
		if err != nil {
			return err
		}
		words := report.Scale(&seen.Record, change)
		if *yes || len(report.Destroys(change)) == 0 {
			p.say("%s", words)
		} else if err := p.agree(c.Context(), words); err != nil {
			return err
		}
		options := engine.CreateOptions{WaitForCapacity: time.Duration(wait.Duration)}
		return p.bringUp(c.Context(), func(observe engine.Observer) (engine.Snapshot, error) {
			return p.engine().Scale(c.Context(), p.target.Profile, seen.Ref(), change, options, observe)
		})
	}
	return c
}

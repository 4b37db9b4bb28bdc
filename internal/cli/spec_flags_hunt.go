package cli

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// addHuntFlags adds the flags that say how machines are found and bought, and returns the function that reads them.
func addHuntFlags(c *cobra.Command, o *formats.Overrides) (read func() error) {
	flags := c.Flags()
	flags.StringVar(&o.Where, "where", "", "a filter in place of --type, such as 'gpu=1 gpumem>=24'; cheapest first")
	flags.StringSliceVar(&o.Regions, "regions", nil, "where else it may go, such as us-east-2,'eu-*'")
	flags.StringVar(&o.Prefer, "prefer", "", "order (the default), or price: the cheapest region, zone and type")
	maxPrice := flags.String("max-price", "", "the most that one machine may cost, in `USD` an hour")
	efa := flags.Bool("efa", false, "put an EFA on every network card, in a cluster placement group")
	complete(c, "prefer", fixed(spec.InOrder, spec.Cheapest))
	return func() error {
		if err := refuseEmpty(c, "where", "regions", "prefer", "max-price"); err != nil {
			return err
		}
		if flags.Changed("efa") {
			o.EFA = efa
		}
		if *maxPrice == "" {
			return nil
		}
		dollars, err := strconv.ParseFloat(strings.TrimPrefix(strings.TrimSpace(*maxPrice), "$"), 64)
		if err != nil {
			return outcome.Usagef("--max-price: %q is not a number; give US dollars an hour, such as 2.5", *maxPrice)
		}
		o.MaxPrice = &dollars
		return nil
	}
}

package cli

import (
	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// addSpecFlags gives a command the flags that describe an environment, and returns the function that reads them.
func (p *Program) addSpecFlags(c *cobra.Command) (load func() (*spec.File, error)) {
	var (
		path      string
		count     int
		spot      bool
		overrides spec.Overrides
	)
	flags := c.Flags()
	flags.SortFlags = false
	flags.StringVarP(&path, "file", "f", "", "a zonedeck, Holodeck or eksctl file; - is stdin. Flags win over it")
	flags.StringVar(&overrides.Name, "name", "", "the environment's name")
	flags.StringSliceVar(&overrides.Types, "type", nil, "instance type; several are alternatives, in order of preference")
	flags.IntVar(&count, "count", 1, "how many machines")
	flags.StringSliceVar(&overrides.Zones, "zone", nil, "pin a zone, by name or ID; a pin never moves")
	flags.BoolVar(&spot, "spot", false, "use spot capacity")
	flags.StringVar(&overrides.OS, "os", "", "ubuntu-24.04 (the default), gpu (with the NVIDIA driver), another system, or an AMI ID")
	flags.StringVar(&overrides.TTL, "ttl", "", "the machines end themselves after this long, such as 8h or 2d")
	flags.StringVar(&overrides.Strategy, "strategy", "", "single (the default), cover or all")
	complete(c, "type", p.typeNames)
	complete(c, "zone", p.zoneNames)
	complete(c, "os", fixed(spec.Systems()...))
	complete(c, "strategy", fixed(spec.Single, spec.Cover, spec.All))
	return func() (*spec.File, error) {
		overrides.Region = p.target.Region
		if flags.Changed("count") {
			overrides.Count = &count
		}
		if flags.Changed("spot") {
			overrides.Spot = &spot
		}
		return spec.Load(path, p.stdin, overrides)
	}
}

// durationFlag takes what a file's ttl takes.
type durationFlag struct{ spec.Duration }

func (d *durationFlag) Type() string { return "duration" }

func (d *durationFlag) String() string {
	if d.Duration == 0 {
		return ""
	}
	return d.Duration.String()
}

func (d *durationFlag) Set(value string) (err error) {
	d.Duration, err = spec.ParseDuration(value)
	return err
}

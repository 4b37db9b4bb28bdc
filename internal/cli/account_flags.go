package cli

import (
	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// addAccountFlags adds the flags that fit an environment to an account's rules, and returns what finishes reading them.
func addAccountFlags(c *cobra.Command, o *formats.Overrides) (read func() error) {
	var disk countFlag
	flags := c.Flags()
	flags.StringVar(&o.VPC, "vpc", "", "an existing VPC's ID, default, or new")
	flags.StringSliceVar(&o.Subnets, "subnet", nil, "existing subnets to choose among, by ID")
	flags.StringVar(&o.Via, "via", "", "how ssh gets in: public (the default), or ssm, which opens no port")
	flags.Var(&disk, "disk", "the root volume's size, in GiB")
	flags.StringArrayVar(&o.Tags, "tag", nil, "KEY=VALUE, for every resource; repeat it for more")
	flags.StringVar(&o.UserData, "user-data", "", "a file with a script or cloud-config for the first boot")
	flags.BoolVar(&o.NoDefaults, "no-defaults", false, "ignore the profile's defaults in config.yaml")
	complete(c, "vpc", fixed(spec.DefaultVPC, spec.NewVPC))
	complete(c, "via", fixed(spec.ViaPublic, spec.ViaSSM))
	return func() error {
		if flags.Changed("disk") && disk < 1 {
			return outcome.Usagef("--disk is %d; give a size in GiB, such as 200", disk)
		}
		if flags.Changed("disk") {
			o.Disk = new(int(disk))
		}
		return refuseEmpty(c, "vpc", "subnet", "via", "user-data")
	}
}

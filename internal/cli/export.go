package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// sshConfig is the one export that is not a description of an environment.
const sshConfig spec.Format = "ssh-config"

func (p *Program) exportCommand() *cobra.Command {
	known := []spec.Format{spec.Zonedeck, spec.Holodeck, spec.Eksctl, sshConfig}
	c := p.onEnvironment("export (-f FILE | NAME)",
		"Print a file with zones that work filled in, or an environment as a file or ssh config")
	c.Args = takes(0, 1)
	c.Example = "  zonedeck export -f cluster.yaml --format eksctl\n" +
		"  zonedeck export lab --format ssh-config >> ~/.ssh/config"
	var path string
	c.Flags().VarP((*fileFlag)(&path), "file", "f", "a zonedeck, Holodeck or eksctl file; - is stdin")
	name := c.Flags().String("format", "",
		"zonedeck, holodeck, eksctl or ssh-config (default: the file's own, or zonedeck)")
	provision := c.Flags().Bool("provision", false, "in a conversion, keep a Holodeck file's software")
	complete(c, "format", fixed(known...))
	c.RunE = func(c *cobra.Command, args []string) error {
		var exported []byte
		var err error
		switch wanted := spec.Format(strings.ToLower(*name)); {
		case wanted != "" && !slices.Contains(known, wanted):
			return outcome.Usagef("there is no format %q; use zonedeck, holodeck, eksctl or ssh-config", *name)
		case (path == "") == (len(args) == 0):
			return outcome.Usagef("export takes either -f FILE or an environment's NAME")
		case wanted == sshConfig && path != "":
			return outcome.Usagef("ssh-config needs a running environment's NAME, not a file")
		case wanted == sshConfig:
			config, err := p.engine().SSHConfig(c.Context(), p.target.Profile, args[0])
			if err != nil {
				return err
			}
			return p.write(config)
		case path != "":
			exported, err = p.exportFile(c.Context(), path, wanted, *provision)
		default:
			exported, err = p.exportEnvironment(args[0], cmp.Or(wanted, spec.Zonedeck))
		}
		if err != nil {
			return err
		}
		p.warn(formats.Objections(exported))
		return p.write(string(exported))
	}
	return c
}

func (p *Program) exportEnvironment(name string, format spec.Format) ([]byte, error) {
	e, err := p.engine().Get(name)
	if err != nil {
		return nil, err
	}
	if e.Adopted {
		return nil, fmt.Errorf("%s was adopted, and its tags do not hold the file that it was made from; "+
			"export it where it was created", name)
	}
	env := e.Plan.Spec
	if format != spec.Zonedeck {
		env = withZoneNames(env, e.Plan.Sites)
	}
	data, warnings, err := formats.Marshal(env, format)
	p.warn(warnings)
	if err != nil || format != spec.Holodeck {
		return data, err
	}
	status, err := holodeckStatus(&e.Record).Marshal()
	return append(data, status...), err
}

// holodeckStatus names the first live machine of the pool that leads.
func holodeckStatus(r *record.Record) formats.HolodeckStatus {
	status := formats.HolodeckStatus{
		Region:          r.Region,
		VPC:             cmp.Or(r.IDs(cloud.VPC)...),
		InternetGateway: cmp.Or(r.IDs(cloud.InternetGateway)...),
		SecurityGroup:   cmp.Or(r.IDs(cloud.SecurityGroup)...),
	}
	pools := r.Plan.Spec.Pools
	leading := max(slices.IndexFunc(pools, func(p spec.Pool) bool { return p.Role == spec.ControlPlane }), 0)
	for _, node := range r.LiveNodes() {
		if node.Pool == pools[leading].Name {
			status.Instance = node.ID
			status.PublicIP = node.PublicIP
			break
		}
	}
	return status
}

// withZoneNames spells pins by name, since the other tools take no zone IDs.
func withZoneNames(env spec.Environment, sites []record.Site) spec.Environment {
	named := func(zones []string) []string {
		zones = slices.Clone(zones)
		for _, site := range sites {
			if i := slices.Index(zones, site.ZoneID); i >= 0 {
				zones[i] = site.Zone
			}
		}
		return zones
	}
	env.Placement.Zones, env.Pools = named(env.Placement.Zones), slices.Clone(env.Pools)
	for i := range env.Pools {
		env.Pools[i].Zones = named(env.Pools[i].Zones)
	}
	return env
}

package formats

import (
	"fmt"
	"net/netip"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// The rules in this file are those of eksctl 0.215: its config's validation, and its checks in create cluster.

const (
	eksctlLeastZones    = 2
	eksctlSmallestRange = 24
)

func eksctlZones(d *draft, choice ZoneChoice) ([]yamldoc.Setting, *fault.Error) {
	if err := zonesAreFixed(d); err != nil {
		return nil, err
	}
	cluster := choice.Zones
	var groups []yamldoc.Setting
	for i, p := range d.Pools {
		group := d.origins.of(spec.PoolPath(i))
		zones := choice.Pools[p.Name]
		if len(zones) == 0 || d.sets(group, "subnets", "localZones", "outpostARN") {
			continue
		}
		if d.hasEFA(group, p) {
			zones = zones[:1]
		}
		at := group.Key("availabilityZones")
		groups = append(groups, yamldoc.Setting{At: at, Values: zones, IsList: true, Implied: cluster})
	}
	return slices.Insert(groups, 0, yamldoc.Setting{At: "availabilityZones", Values: cluster, IsList: true}), nil
}

// zonesAreFixed reports a kind of cluster that may not have availabilityZones.
func zonesAreFixed(d *draft) *fault.Error {
	switch {
	case d.sets("vpc", "subnets"):
		return &fault.Error{
			Line:   d.Line("vpc"),
			Field:  "vpc.subnets",
			Cause:  "eksctl takes the zones from these subnets",
			Advice: "remove them to have zones chosen",
		}
	case d.sets("", "outpost"):
		return &fault.Error{
			Field:  "outpost",
			Cause:  "eksctl takes the zone from the Outpost",
			Advice: "give eksctl the file as it is",
		}
	}
	return nil
}

// sets reports whether the mapping at a path has any of the keys, which no field takes.
func (d *draft) sets(in fault.Path, keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool {
		_, set := d.unread(in, key)
		return set
	})
}

// groupEFA gives a pool its group's EFA, or else notes that only --provision would.
func (d *draft) groupEFA(group fault.Path, g nodeGroup, p *spec.Pool) {
	at := group.Key("efaEnabled")
	d.origins[spec.PoolPath(len(d.Pools)).Key("efa")] = at
	p.EFA = g.EFAEnabled && d.provision
	if !d.provision {
		d.Forget(at) // a placeholder there is no mistake while the key is not applied
	}
	if g.EFAEnabled && !d.provision {
		d.withheld = append(d.withheld, at)
	}
}

// hasEFA reports whether the file gives a pool EFA, applied or not.
func (d *draft) hasEFA(group fault.Path, p spec.Pool) bool {
	return p.EFA || slices.Contains(d.withheld, group.Key("efaEnabled"))
}

func eksctlTakesRange(cidr string) bool {
	prefix, err := netip.ParsePrefix(cidr)
	return err == nil && prefix.Bits() <= eksctlSmallestRange
}

// eksctlObjections covers the keys that zonedeck reads. The others are eksctl's own business.
func eksctlObjections(d *draft) []string {
	var found []string
	object := func(format string, args ...any) {
		found = append(found, "eksctl will refuse "+fmt.Sprintf(format, args...))
	}
	if d.Name == "" || d.Name != eksctlNamer.Replace(d.Name) {
		object("the file until metadata.name is set, with only letters, digits and -")
	}
	if !eksctlTakesRange(d.Network.CIDR) {
		object("vpc.cidr, which must be /16 to /%d", eksctlSmallestRange)
	}
	for i, p := range d.Pools {
		group := d.origins.of(spec.PoolPath(i))
		if p.Name == "" {
			object("%s until it has a name", group)
		}
		if d.hasEFA(group, p) && len(p.Zones) > 1 {
			object("%s until it has one zone, since it has EFA", group)
		}
		switch outside := withAll(d.Placement.Zones, p.Zones)[len(d.Placement.Zones):]; {
		case len(outside) == 0:
		case d.Placement.Zones == nil:
			object("%s unless the zones that it picks for the cluster include %s; "+
				"zonedeck export -f FILE adds the cluster's", group, text.And(outside))
		default:
			object("%s until the cluster's availabilityZones include %s", group, text.And(outside))
		}
	}
	return found
}

// withAll returns the zones, and then those of more that they lack.
func withAll(zones, more []string) []string {
	zones = slices.Clone(zones)
	for _, zone := range more {
		if !slices.Contains(zones, zone) {
			zones = append(zones, zone)
		}
	}
	return zones
}

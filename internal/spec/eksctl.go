package spec

import (
	"cmp"
	"maps"
	"slices"
)

// eksctl's identity, and its defaults.
const (
	eksctlAPIVersion = "eksctl.io/v1alpha5"
	eksctlKind       = "ClusterConfig"

	eksctlCIDR      = "192.168.0.0/16"
	eksctlType      = "m5.large"
	eksctlCount     = 2
	eksctlVolumeGiB = 80
)

// zonesThatEKSRefuses are IDs, since a zone's name differs between accounts.
var zonesThatEKSRefuses = []string{"use1-az3", "usw1-az2", "cac1-az3"}

var eksctlGateways = map[NAT]string{NoNAT: "Disable", SingleNAT: "Single", PerZoneNAT: "HighlyAvailable"}

// eksctlFile is the part of eksctl's schema that is applied.
type eksctlFile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name   string            `json:"name"`
		Region string            `json:"region,omitempty"`
		Tags   map[string]string `json:"tags,omitempty"`
	} `json:"metadata"`
	AvailabilityZones []string `json:"availabilityZones,omitempty"`
	VPC               struct {
		CIDR string `json:"cidr,omitempty"`
		NAT  struct {
			Gateway string `json:"gateway"`
		} `json:"nat,omitzero"`
	} `json:"vpc,omitzero"`
	NodeGroups        []nodeGroup `json:"nodeGroups,omitempty"`
	ManagedNodeGroups []nodeGroup `json:"managedNodeGroups,omitempty"`
}

type nodeGroup struct {
	Name                  string                 `json:"name"`
	InstanceType          string                 `json:"instanceType,omitempty"`
	InstanceTypes         []string               `json:"instanceTypes,omitempty"`
	InstancesDistribution *instancesDistribution `json:"instancesDistribution,omitempty"`
	InstanceSelector      instanceSelector       `json:"instanceSelector,omitzero"`
	LaunchTemplate        *LaunchTemplate        `json:"launchTemplate,omitempty"`
	Spot                  bool                   `json:"spot,omitempty"`
	DesiredCapacity       *int                   `json:"desiredCapacity,omitempty"`
	MinSize               *int                   `json:"minSize,omitempty"`
	MaxSize               *int                   `json:"maxSize,omitempty"`
	AvailabilityZones     []string               `json:"availabilityZones,omitempty"`
	PrivateNetworking     bool                   `json:"privateNetworking,omitempty"`
	VolumeSize            int                    `json:"volumeSize,omitempty"`
	CapacityReservation   struct {
		Target struct {
			ID string `json:"capacityReservationID"`
		} `json:"capacityReservationTarget"`
	} `json:"capacityReservation,omitzero"`
	Tags map[string]string `json:"tags,omitempty"`
}

type instancesDistribution struct {
	InstanceTypes   []string `json:"instanceTypes"`
	OnDemandBase    int      `json:"onDemandBaseCapacity"`
	OnDemandPercent *int     `json:"onDemandPercentageAboveBaseCapacity"`
}

func readEksctl(d *draft, t *tree) {
	var file eksctlFile
	d.decode(t.root, &file)
	d.report("kind", wrongKind(file.Kind, eksctlKind))
	d.warn("not applied: Kubernetes; zonedeck builds the network and the machines, but no EKS cluster")

	d.Name, d.Region, d.Tags = file.Metadata.Name, file.Metadata.Region, file.Metadata.Tags
	d.Placement = Placement{Strategy: Cover, Zones: file.AvailabilityZones, ExcludeZones: zonesThatEKSRefuses}
	d.Network = Network{CIDR: cmp.Or(file.VPC.CIDR, eksctlCIDR), NAT: d.eksctlNAT(file.VPC.NAT.Gateway)}
	maps.Copy(d.origins, origins{
		"name": "metadata.name", "region": "metadata.region", "tags": "metadata.tags",
		"placement.zones": "availabilityZones", "network.cidr": "vpc.cidr", "pools": "managedNodeGroups",
	})
	if len(file.NodeGroups) > 0 {
		d.origins["pools"] = "nodeGroups"
	}
	if n := len(file.NodeGroups) + len(file.ManagedNodeGroups); n > maxPools {
		d.report(d.origins.of("pools"), tooManyPools(n))
		return
	}
	for i, group := range file.NodeGroups {
		d.nodeGroup(path("nodeGroups").index(i), group)
	}
	for i, group := range file.ManagedNodeGroups {
		d.nodeGroup(path("managedNodeGroups").index(i), group)
	}
	if len(d.Pools) == 0 {
		d.fail("", "there are no node groups, so nothing to launch", "add one under managedNodeGroups or nodeGroups")
	}
	d.warnUnapplied()
}

func (d *draft) eksctlNAT(gateway string) NAT {
	for nat, name := range eksctlGateways {
		if fold(name) == fold(gateway) {
			return nat
		}
	}
	if gateway != "" {
		d.fail("vpc.nat.gateway", "unknown value "+quote(gateway), choices(gateway, slices.Sorted(maps.Values(eksctlGateways))))
	}
	return ""
}

func (d *draft) nodeGroup(at path, g nodeGroup) {
	pool := poolPath(len(d.Pools))
	d.origins[pool] = at
	d.origins[pool.key("zones")] = at.key("availabilityZones")
	d.origins[pool.key("rootVolumeGiB")] = at.key("volumeSize")
	d.origins[pool.key("capacityType")] = at.key("spot")
	d.origins[pool.key("instanceRequirements")] = at.key("instanceSelector")
	d.origins[pool.key("architecture")] = at.key("instanceSelector.cpuArchitecture")
	d.origins[pool.key("capacityReservation")] = at.key("capacityReservation.capacityReservationTarget.capacityReservationID")
	p := Pool{
		Name:                g.Name,
		Count:               d.groupCount(at, pool, g),
		InstanceTypes:       d.groupTypes(at, pool, g),
		LaunchTemplate:      g.LaunchTemplate,
		Zones:               g.AvailabilityZones,
		Private:             g.PrivateNetworking,
		RootVolumeGiB:       g.VolumeSize,
		CapacityReservation: g.CapacityReservation.Target.ID,
		Tags:                g.Tags,
	}
	switch {
	case p.InstanceTypes != nil:
		d.skip(at.key("instanceSelector"))
	case g.InstanceSelector != instanceSelector{}:
		p.InstanceRequirements = d.selectorRequirements(at.key("instanceSelector"), g.InstanceSelector)
		p.Architecture = g.InstanceSelector.CPUArchitecture // x86_64 if empty, as for any requirements
	case p.LaunchTemplate == nil:
		p.InstanceTypes = []string{eksctlType}
	}
	if p.LaunchTemplate == nil {
		p.RootVolumeGiB = cmp.Or(p.RootVolumeGiB, eksctlVolumeGiB)
	}
	if g.Spot || d.distributesToSpot(p, g.InstancesDistribution) {
		p.CapacityType = Spot
	}
	d.Pools = append(d.Pools, p)
}

// groupCount is the size that the group would start at.
func (d *draft) groupCount(at, pool path, g nodeGroup) int {
	source, count := at.key("desiredCapacity"), cmp.Or(g.DesiredCapacity, g.MinSize)
	switch {
	case d.has(source):
	case d.has(at.key("minSize")):
		source = at.key("minSize")
	case g.MaxSize != nil && *g.MaxSize < eksctlCount:
		source, count = at.key("maxSize"), g.MaxSize
	}
	d.origins[pool.key("count")] = source
	start := *cmp.Or(count, new(eksctlCount))
	skipBound := func(key string, bound *int) {
		if at.key(key) != source && (bound == nil || *bound != start) {
			d.skip(at.key(key))
		}
	}
	skipBound("minSize", g.MinSize)
	skipBound("maxSize", g.MaxSize)
	return start
}

// groupTypes returns the types that the group lists, if it lists any.
func (d *draft) groupTypes(at, pool path, g nodeGroup) []string {
	types := pool.key("instanceTypes")
	// "mixed" is how eksctl itself says that the types are listed elsewhere.
	hasType := g.InstanceType != "" && fold(g.InstanceType) != "mixed"
	var listed []string
	switch {
	case g.InstancesDistribution != nil && d.has(at.key("instancesDistribution.instanceTypes")):
		listed, d.origins[types] = g.InstancesDistribution.InstanceTypes, at.key("instancesDistribution.instanceTypes")
		d.skip(at.key("instanceTypes"))
	case d.has(at.key("instanceTypes")):
		listed, d.origins[types] = g.InstanceTypes, at.key("instanceTypes")
	default:
		d.origins[types] = at.key("instanceType")
	}
	switch {
	case len(listed) > 0:
		if hasType {
			d.skip(at.key("instanceType"))
		}
		return listed
	case hasType:
		d.origins.single(types, at.key("instanceType"))
		return []string{g.InstanceType}
	}
	return nil
}

// distributesToSpot reports whether every machine is spot. A pool buys in one
// market, so a mix is all on-demand: that costs more, but is never interrupted.
func (d *draft) distributesToSpot(p Pool, mix *instancesDistribution) bool {
	if mix == nil {
		return false
	}
	percent := *cmp.Or(mix.OnDemandPercent, new(100))
	if mix.OnDemandBase <= 0 && percent <= 0 {
		return true
	}
	if percent < 100 && p.Count > mix.OnDemandBase {
		d.warn("not applied to pool %s: the mix of spot and on-demand in instancesDistribution; all are on-demand, unless you pass --spot", shorten(p.Name))
	}
	return false
}

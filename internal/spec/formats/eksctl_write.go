package formats

import (
	"regexp"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

var eksctlName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9-]*$`)

func eksctlZones(d *draft, choice ZoneChoice) ([]yamldoc.Setting, *fault.Error) {
	// eksctl refuses availabilityZones beside these keys, which fix the zones already.
	isPlaced := func(in fault.Path) bool {
		return slices.ContainsFunc(d.Unknown, func(k yamldoc.UnknownKey) bool {
			return k.In == in && slices.Contains([]string{"subnets", "localzones"},
				text.Fold(k.Name)) && !k.Value.IsEmpty()
		})
	}
	if isPlaced("vpc") {
		return nil, &fault.Error{
			Line:   d.Line("vpc"),
			Field:  "vpc.subnets",
			Cause:  "eksctl takes the zones from these subnets",
			Advice: "remove them to have zones chosen",
		}
	}
	settings := []yamldoc.Setting{{At: "availabilityZones", Values: choice.Zones, IsList: true}}
	for i, p := range d.Pools {
		if zones := choice.Pools[p.Name]; len(zones) > 0 && !isPlaced(d.origins.of(spec.PoolPath(i))) {
			settings = append(settings, yamldoc.Setting{
				At:      d.origins.of(spec.PoolPath(i).Key("zones")),
				Values:  zones,
				IsList:  true,
				Implied: choice.Zones,
			})
		}
	}
	return settings, nil
}

func writeEksctl(e *spec.Environment) (document any, warnings []string, err *fault.Error) {
	file := eksctlFile{APIVersion: eksctlAPIVersion, Kind: eksctlKind}
	file.Metadata.Name, file.Metadata.Region, file.Metadata.Tags = e.Name, e.Region, e.Tags
	file.VPC.CIDR, file.VPC.NAT.Gateway = e.Network.CIDR, eksctlGateways[e.Network.NAT]
	if !eksctlName.MatchString(e.Name) {
		warnings = append(warnings,
			"eksctl takes only letters, digits and - in metadata.name: change it before eksctl reads the file")
	}
	if len(e.Placement.Zones) == 1 {
		warnings = append(warnings, "eksctl needs 2 zones or more, so "+e.Placement.Zones[0]+
			" is set on the node groups only; zonedeck export -f FILE --format eksctl adds the cluster's")
		for i := range e.Pools {
			if e.Pools[i].Zones == nil {
				e.Pools[i].Zones = e.Placement.Zones
			}
		}
		e.Placement.Zones = nil
	}
	if e.Placement.ExcludeZones == nil {
		e.Placement.ExcludeZones = zonesThatEKSRefuses
	}
	file.AvailabilityZones = e.Placement.Zones
	for i := range e.Pools {
		p := &e.Pools[i]
		if p.CapacityType == spec.OnDemand {
			p.CapacityType = ""
		}
		group := nodeGroupOf(*p)
		if p.InstanceTypes == nil && p.InstanceRequirements == nil && group.LaunchTemplate == nil {
			return nil, nil, fault.New(
				"eksctl finds a launch template only by its id, and pool "+p.Name+" gives a name",
				"set launchTemplate.id, or "+useOwnFormat)
		}
		if p.InstanceRequirements != nil && group.InstanceSelector == (instanceSelector{}) {
			return nil, nil, fault.New("an eksctl instanceSelector has no key for any requirement of pool "+p.Name,
				useOwnFormat)
		}
		file.ManagedNodeGroups = append(file.ManagedNodeGroups, group)
	}
	return file, warnings, nil
}

func nodeGroupOf(p spec.Pool) nodeGroup {
	g := nodeGroup{
		Name:              p.Name,
		InstanceTypes:     p.InstanceTypes,
		Spot:              p.CapacityType == spec.Spot,
		DesiredCapacity:   &p.Count,
		AvailabilityZones: p.Zones,
		PrivateNetworking: p.Private,
		VolumeSize:        p.RootVolumeGiB,
		Tags:              p.Tags,
	}
	g.CapacityReservation.Target.ID = p.CapacityReservation
	if len(p.InstanceTypes) == 1 {
		g.InstanceType, g.InstanceTypes = p.InstanceTypes[0], nil
	}
	if p.InstanceRequirements != nil {
		g.InstanceSelector = selectorOf(p)
	}
	if p.LaunchTemplate != nil && p.LaunchTemplate.ID != "" {
		g.LaunchTemplate = p.LaunchTemplate
	}
	if p.Count == 0 {
		g.MaxSize = new(1) // EKS refuses a group that can never grow
	}
	return g
}

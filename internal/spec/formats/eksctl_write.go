package formats

import (
	"fmt"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// eksctl takes neither of these in the name of a cluster or a group.
var eksctlNamer = strings.NewReplacer("_", "-", ".", "-")

func writeEksctl(e *spec.Environment) (document any, warnings []string, err *fault.Error) {
	file := eksctlFile{APIVersion: eksctlAPIVersion, Kind: eksctlKind}
	file.Metadata.Name = eksctlNamer.Replace(e.Name)
	file.Metadata.Region = e.Region
	file.Metadata.Tags = e.Tags
	file.VPC.NAT.Gateway = eksctlGateways[e.Network.NAT]
	if eksctlTakesRange(e.Network.CIDR) {
		file.VPC.CIDR = e.Network.CIDR
	}
	restateZones(e)
	file.AvailabilityZones = e.Placement.Zones
	named := map[string]string{}
	for i := range e.Pools {
		p := &e.Pools[i]
		restatePool(p)
		group := nodeGroupOf(*p)
		if err := unwritable(*p, group); err != nil {
			return nil, nil, err
		}
		if other, taken := named[text.Fold(group.Name)]; taken {
			cause := fmt.Sprintf("pools %s and %s would both be %s to eksctl", other, p.Name, group.Name)
			return nil, nil, fault.New(cause, "rename one, or "+useOwnFormat)
		}
		named[text.Fold(group.Name)] = p.Name
		file.ManagedNodeGroups = append(file.ManagedNodeGroups, group)
	}
	return file, nil, nil
}

// restateZones follows eksctl: a cluster has 2 zones or more, and its groups' zones are among them.
func restateZones(e *spec.Environment) {
	if e.Placement.ExcludeZones == nil {
		e.Placement.ExcludeZones = spec.ZonesThatEKSRefuses
	}
	zones := e.Placement.Zones
	for i, p := range e.Pools {
		if len(e.Placement.Zones) == 1 && p.Zones == nil {
			e.Pools[i].Zones = e.Placement.Zones
		}
		zones = withAll(zones, p.Zones)
	}
	if len(zones) < eksctlLeastZones {
		zones = nil
	}
	e.Placement.Zones = zones
}

// restatePool leaves unsaid what eksctl has no word for, but does by default.
func restatePool(p *spec.Pool) {
	if p.CapacityType == spec.OnDemand {
		p.CapacityType = ""
	}
	if p.LaunchTemplate != nil && p.LaunchTemplate.Version == "$Default" {
		p.LaunchTemplate.Version = ""
	}
}

func unwritable(p spec.Pool, g nodeGroup) *fault.Error {
	switch {
	case p.Where != "":
		return fault.New("eksctl has no filter like the where of pool "+p.Name, "list the types, or "+useOwnFormat)
	case p.InstanceTypes == nil && p.InstanceRequirements == nil && g.LaunchTemplate == nil:
		return fault.New("eksctl finds a launch template only by its id, and pool "+p.Name+" gives a name",
			"set launchTemplate.id, or "+useOwnFormat)
	case p.InstanceRequirements != nil && g.InstanceSelector == instanceSelector{}:
		return fault.New("an eksctl instanceSelector has no key for any requirement of pool "+p.Name, useOwnFormat)
	}
	return nil
}

func nodeGroupOf(p spec.Pool) nodeGroup {
	g := nodeGroup{
		Name:              eksctlNamer.Replace(p.Name),
		InstanceTypes:     p.InstanceTypes,
		Spot:              p.CapacityType == spec.Spot,
		DesiredCapacity:   &p.Count,
		AvailabilityZones: p.Zones,
		PrivateNetworking: p.Private,
		VolumeSize:        p.RootVolumeGiB,
		EFAEnabled:        p.EFA,
		Tags:              p.Tags,
	}
	g.CapacityReservation.Target.ID = p.CapacityReservation
	if p.InstanceRequirements != nil {
		g.InstanceSelector = selectorOf(p)
	}
	switch template := p.LaunchTemplate; {
	case template != nil && template.ID != "":
		// Beside a template, eksctl refuses instanceType, volumeSize and a version that is no number.
		g.LaunchTemplate = &spec.LaunchTemplate{ID: template.ID}
		g.VolumeSize = 0
		if !strings.HasPrefix(template.Version, "$") {
			g.LaunchTemplate.Version = template.Version
		}
	case len(p.InstanceTypes) == 1:
		g.InstanceType = p.InstanceTypes[0]
		g.InstanceTypes = nil
	}
	if p.Count == 0 {
		g.MaxSize = new(1) // EKS refuses a group that can never grow
	}
	return g
}

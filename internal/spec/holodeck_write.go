package spec

import (
	"cmp"
	"fmt"
	"slices"
)

// holodeckSystems are the systems that Holodeck also finds an image for.
var holodeckSystems = []OS{Ubuntu2204, Ubuntu2404, Ubuntu2604, AmazonLinux2023, Rocky9}

func holodeckZones(d *draft, choice ZoneChoice) ([]setting, *Error) {
	if len(choice.Zones) != 1 {
		return nil, &Error{Cause: fmt.Sprintf("a Holodeck file holds one zone, not %d", len(choice.Zones))}
	}
	return []setting{{at: d.origins.of("placement.zones"), values: choice.Zones}}, nil
}

func writeHolodeck(e *Environment) (document any, warnings []string, err *Error) {
	if len(e.Pools) > 2 {
		return nil, nil, &Error{Cause: fmt.Sprintf("a Holodeck file holds at most 2 pools, not %d", len(e.Pools)), Advice: useOwnFormat}
	}
	for i, p := range e.Pools {
		if len(p.InstanceTypes) == 0 {
			return nil, nil, &Error{Cause: "Holodeck needs an instance type, and pool " + p.Name + " names none", Advice: useOwnFormat}
		}
		if p.Image == "" {
			e.Pools[i].OS = cmp.Or(p.OS, DefaultOS)
		}
	}
	if first := e.Pools[0]; len(e.Pools) == 1 && first.Count > 1 {
		warnings = append(warnings, fmt.Sprintf("pool %s becomes one control-plane node and %d workers", first.Name, first.Count-1))
		e.Pools = []Pool{first, first}
		e.Pools[0].Name, e.Pools[0].Count = controlPlanePool, 1
		e.Pools[1].Name, e.Pools[1].Count = workerPool, first.Count-1
	}
	if e.Pools[0].Count == 0 {
		return nil, nil, &Error{Cause: "Holodeck needs a machine in the first pool, and " + e.Pools[0].Name + " has none", Advice: useOwnFormat}
	}
	if e.SSH.KeyName == "" || e.SSH.PrivateKey == "" {
		warnings = append(warnings, "Holodeck makes no key: set spec.auth.keyName and spec.auth.privateKey before it reads the file")
	}
	return holodeckDocument(*e), warnings, nil
}

func holodeckDocument(e Environment) holodeckFile {
	file := holodeckFile{APIVersion: holodeckAPIVersion, Kind: holodeckKind}
	file.Metadata.Name = e.Name
	file.Spec.Provider = holodeckProvider
	file.Spec.Auth = holodeckAuth{KeyName: e.SSH.KeyName, PrivateKey: e.SSH.PrivateKey, Username: e.SSH.User}
	location := holodeckLocation{Region: e.Region}
	if zones := slices.Concat(e.Pools[0].Zones, e.Placement.Zones); len(zones) > 0 {
		location.AvailabilityZone = zones[0]
	}
	first := holodeckNodesOf(e.Pools[0])
	if len(e.Pools) == 1 && e.Pools[0].Name != controlPlanePool {
		file.Spec.Instance = &holodeckInstance{first.InstanceType, location, first.holodeckDisk, e.Network.Ingress}
		return file
	}
	file.Spec.Cluster = &holodeckCluster{holodeckLocation: location, ControlPlane: first}
	if len(e.Pools) > 1 {
		file.Spec.Cluster.Workers = new(holodeckNodesOf(e.Pools[1]))
	}
	return file
}

func holodeckNodesOf(p Pool) holodeckNodes {
	nodes := holodeckNodes{Count: &p.Count, InstanceType: p.InstanceTypes[0]}
	if slices.Contains(holodeckSystems, p.OS) {
		nodes.OS = p.OS
	}
	nodes.Image.ImageID, nodes.Image.Architecture = p.Image, p.Architecture
	nodes.RootVolumeSizeGB = p.RootVolumeGiB
	return nodes
}

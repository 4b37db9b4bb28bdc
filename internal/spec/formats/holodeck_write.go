package formats

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// holodeckSystems are the systems that Holodeck also finds an image for.
var holodeckSystems = []spec.OS{
	spec.Ubuntu2004, spec.Ubuntu2204, spec.Ubuntu2404, spec.Ubuntu2604,
	spec.AmazonLinux2023, spec.Rocky9, spec.Fedora42,
}

func holodeckZones(d *draft, choice ZoneChoice) ([]yamldoc.Setting, *fault.Error) {
	if len(choice.Zones) != 1 {
		return nil, &fault.Error{Cause: fmt.Sprintf("a Holodeck file holds one zone, not %d", len(choice.Zones))}
	}
	return []yamldoc.Setting{{At: d.origins.of("placement.zones"), Values: choice.Zones}}, nil
}

func holodeckObjections(d *draft) []string {
	if len(d.Placement.Zones) == 0 {
		return nil
	}
	return []string{"Holodeck's releases have no availabilityZone yet: they drop it, and choose a zone of their own. " +
		"zonedeck create -f FILE keeps to it"}
}

func writeHolodeck(e *spec.Environment) (document any, warnings []string, err *fault.Error) {
	if len(e.Pools) > 2 {
		return nil, nil, fault.New(fmt.Sprintf("a Holodeck file holds at most 2 pools, not %d", len(e.Pools)),
			useOwnFormat)
	}
	for i, p := range e.Pools {
		if len(p.InstanceTypes) == 0 {
			return nil, nil, fault.New("Holodeck needs an instance type, and pool "+p.Name+" names none",
				useOwnFormat)
		}
		if p.Image == "" {
			e.Pools[i].OS = cmp.Or(p.OS, spec.DefaultOS)
		}
	}
	if k := e.Software.Kubernetes; k != nil && k.Provider == spec.EKS {
		return nil, nil, fault.New("Holodeck builds no EKS cluster", useOwnFormat)
	}
	if len(e.Pools) == 2 && e.Pools[1].Role == spec.ControlPlane {
		slices.Reverse(e.Pools)
	}
	if first := e.Pools[0]; len(e.Pools) == 1 && first.Count > 1 {
		warnings = append(warnings,
			fmt.Sprintf("pool %s becomes one control-plane node and %d workers", first.Name, first.Count-1))
		e.Pools = []spec.Pool{first, first}
		e.Pools[0].Name, e.Pools[0].Count = controlPlanePool, 1
		e.Pools[1].Name, e.Pools[1].Count = workerPool, first.Count-1
	}
	if e.Pools[0].Count == 0 {
		return nil, nil, fault.New("Holodeck needs a machine in the first pool, and "+e.Pools[0].Name+" has none",
			useOwnFormat)
	}
	if e.Software.Kubernetes != nil && e.Pools[0].Count > 1 {
		cause := "Holodeck would make a control plane of every machine in pool " + e.Pools[0].Name
		return nil, nil, fault.New(cause, useOwnFormat)
	}
	restateSoftware(e)
	if e.SSH.KeyName == "" || e.SSH.PrivateKey == "" {
		warnings = append(warnings,
			"Holodeck makes no key: set spec.auth.keyName and spec.auth.privateKey before it reads the file")
	}
	return holodeckDocument(*e), warnings, nil
}

func isHolodeckCluster(pools []spec.Pool) bool {
	return len(pools) > 1 || pools[0].Name == controlPlanePool
}

func holodeckDocument(e spec.Environment) holodeckFile {
	file := holodeckFile{APIVersion: holodeckAPIVersion, Kind: holodeckKind}
	file.Metadata.Name = e.Name
	file.Spec.Provider = holodeckProvider
	file.Spec.Auth = holodeckAuth{KeyName: e.SSH.KeyName, PrivateKey: e.SSH.PrivateKey, Username: e.SSH.User}
	file.Spec.holodeckSoftware = holodeckSoftwareOf(e.Software)
	location := holodeckLocation{Region: e.Region}
	if zones := slices.Concat(e.Pools[0].Zones, e.Placement.Zones); len(zones) > 0 {
		location.AvailabilityZone = zones[0]
	}
	first := holodeckNodesOf(e.Pools[0])
	if !isHolodeckCluster(e.Pools) {
		file.Spec.Instance = &holodeckInstance{first.InstanceType, location, first.holodeckDisk, e.Network.Ingress}
		return file
	}
	file.Spec.Cluster = &holodeckCluster{holodeckLocation: location, ControlPlane: holodeckLeaders{
		holodeckNodes: first,
		Dedicated:     e.Software.Kubernetes != nil && e.Software.Kubernetes.DedicatedControlPlane,
	}}
	if len(e.Pools) > 1 {
		file.Spec.Cluster.Workers = new(holodeckNodesOf(e.Pools[1]))
	}
	return file
}

func holodeckNodesOf(p spec.Pool) holodeckNodes {
	nodes := holodeckNodes{Count: &p.Count, InstanceType: p.InstanceTypes[0], Labels: p.Labels}
	if slices.Contains(holodeckSystems, p.OS) {
		nodes.OS = p.OS
	}
	nodes.Image.ImageID, nodes.Image.Architecture = p.Image, p.Architecture
	nodes.RootVolumeSizeGB = p.RootVolumeGiB
	return nodes
}

package record

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// EKS is the plan for a control plane. It is replaced whole, never changed in place.
// An adopted environment's has only the name and the price.
type EKS struct {
	Name    string  `json:"name"`
	PerHour float64 `json:"perHour"`
	// Zones hold the control plane for good, wherever the machines go. Subnets are theirs, in a borrowed VPC.
	Zones   []string `json:"zones,omitempty"`
	Subnets []string `json:"subnets,omitempty"`
	// Ranges are those that the user opened the API to, and Caller is the address of our own that it is open to.
	Ranges []string `json:"ranges,omitempty"`
	Caller string   `json:"caller,omitempty"`
	// Devices has the accelerator of each type that has one.
	Devices map[string]cloud.Device `json:"devices,omitempty"`
	// BorrowedRoles are the ARNs of those in the instance profiles that the pools name.
	BorrowedRoles []string `json:"borrowedRoles,omitempty"`
	// AddonVersions are the exact ones, by name, where the file names a version.
	AddonVersions map[string]string `json:"addonVersions,omitempty"`
}

// Ingress lists all the ranges that may reach the API from outside the VPC.
func (e *EKS) Ingress() []string {
	if e.Caller == "" {
		return e.Ranges
	}
	return union(e.Ranges, []string{e.Caller})
}

// DevicesOf lists what a machine of that pool and type needs device plugins for.
func (p *Plan) DevicesOf(pool, instanceType string) (devices []cloud.Device) {
	if device := p.EKS.Devices[instanceType]; device != "" {
		devices = append(devices, device)
	}
	if p.Pool(pool).HasEFA() {
		devices = append(devices, cloud.EFA)
	}
	return devices
}

// DevicePlugins lists the devices whose plugins an EKS cluster gets: those of every type that a pool may launch.
func (p *Plan) DevicePlugins() (devices []cloud.Device) {
	wish := p.Spec.Software.Kubernetes
	if p.EKS == nil || wish == nil || wish.DevicePlugin != nil && !*wish.DevicePlugin {
		return nil
	}
	for _, pool := range p.Choice.Pools {
		for _, offer := range pool.Offers {
			devices = union(devices, p.DevicesOf(pool.Name, offer.Type))
		}
	}
	return devices
}

// HasCluster reports whether EKS has accepted a cluster that is not known to have gone.
func (r *Record) HasCluster() bool {
	stands := func(id string) bool { return !slices.Contains(r.Missing, id) && !r.Removed(id) }
	return r.Plan.EKS != nil && slices.ContainsFunc(r.IDs(cloud.Cluster), stands)
}

// Unjoined lists the live machines that have yet to be seen as Ready nodes of the EKS cluster.
func (r *Record) Unjoined() []Node {
	if r.Plan.EKS == nil || r.Adopted {
		return nil
	}
	return slices.DeleteFunc(r.LiveNodes(), func(n Node) bool { return n.Joined })
}

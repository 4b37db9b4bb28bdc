package placement

import (
	"cmp"
	"slices"
)

// ZoneType tells standard zones from Local and Wavelength Zones.
type ZoneType string

// The zone types.
const (
	StandardZone   ZoneType = "availability-zone"
	LocalZone      ZoneType = "local-zone"
	WavelengthZone ZoneType = "wavelength-zone"
)

// ZoneState is a zone's health, as EC2 reports it.
type ZoneState string

// Available is the one state in which a zone can be used.
const Available ZoneState = "available"

// Zone is one zone of a region.
type Zone struct {
	Name  string    `json:"name"`
	ID    string    `json:"id"`
	Type  ZoneType  `json:"type"`
	State ZoneState `json:"state"`
}

// Standard reports whether this is an ordinary availability zone.
func (z Zone) Standard() bool { return z.Type == StandardZone }

// Usable reports whether an environment may be placed here.
func (z Zone) Usable() bool { return z.Standard() && z.State == Available }

// SortZones puts the standard zones first, each group by name.
func SortZones(zones []Zone) {
	slices.SortFunc(zones, func(a, b Zone) int {
		return cmp.Or(trueFirst(a.Standard(), b.Standard()), cmp.Compare(a.Name, b.Name))
	})
}

// Offerings lists, by type, the names of the zones of any kind where EC2 offers it.
type Offerings map[string][]string

// Matrix is a region's zones against some or all of its instance types.
type Matrix struct {
	Region    string         `json:"region"`
	Zones     []Zone         `json:"zones"` // in the order of SortZones
	Types     []InstanceType `json:"types"`
	Offerings Offerings      `json:"offerings"`
}

// Offered reports whether EC2 lists the type in the zone. It says nothing of capacity.
func (m *Matrix) Offered(instanceType, zone string) bool {
	return slices.Contains(m.Offerings[instanceType], zone)
}

// Zone finds a zone by name or ID.
func (m *Matrix) Zone(nameOrID string) (Zone, bool) {
	for _, z := range m.Zones {
		if z.Name == nameOrID || z.ID == nameOrID {
			return z, true
		}
	}
	return Zone{}, false
}

// Type finds a type by name.
func (m *Matrix) Type(name string) (InstanceType, bool) {
	for i := range m.Types {
		if m.Types[i].Name == name {
			return m.Types[i], true
		}
	}
	return InstanceType{}, false
}

// ZonesOffering names the standard zones that offer any of the types, whatever their state.
func (m *Matrix) ZonesOffering(types ...string) []string {
	return m.zoneNames(func(z Zone) bool { return z.Standard() && m.offersAny(types, z.Name) })
}

// Qualifying names the usable zones that offer every one of the types.
func (m *Matrix) Qualifying(types []string) []string {
	return m.zoneNames(func(z Zone) bool {
		return z.Usable() && !slices.ContainsFunc(types, func(t string) bool { return !m.Offered(t, z.Name) })
	})
}

func (m *Matrix) offersAny(types []string, zone string) bool {
	return slices.ContainsFunc(types, func(t string) bool { return m.Offered(t, zone) })
}

func (m *Matrix) zoneNames(keep func(Zone) bool) []string {
	names := []string{}
	for _, z := range m.Zones {
		if keep(z) {
			names = append(names, z.Name)
		}
	}
	return names
}

// Names lists the types' names, in order.
func Names(types []InstanceType) []string {
	names := make([]string, len(types))
	for i := range types {
		names[i] = types[i].Name
	}
	return names
}

// where returns the items that pass, leaving the original alone.
func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Package catalog holds what is the same for every simulated account: regions,
// zones, instance types, images and prices. README.md says where it comes from.
package catalog

import (
	"bytes"
	"compress/gzip"
	_ "embed"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"sync"
)

//go:embed snapshot.json.gz
var compressed []byte

// Snapshot is the format of the embedded file.
type Snapshot struct {
	Source  string
	Date    string
	Types   []*InstanceType // sorted by name
	Regions []*Region       // sorted by name
}

// Region is a region that every account has enabled.
type Region struct {
	Name  string
	Zones []*Zone // standard zones first, by name

	types []*InstanceType
}

// Zone is an Availability Zone or a Local Zone.
type Zone struct {
	Name string
	ID   string
	// Offered has one bit for each of the snapshot's types, lowest bit first.
	Offered []byte
	// Parent is the zone that a Local Zone extends, and nil for a standard zone.
	Parent *Zone `json:"-"`
}

// DisabledRegions exist, but no account has opted in to them.
var DisabledRegions = []string{"af-south-1", "me-south-1"}

var snapshot = sync.OnceValue(func() *Snapshot {
	s, err := decode(compressed)
	if err != nil {
		panic(fmt.Sprintf("catalog: the embedded snapshot is damaged: %v", err))
	}
	for i, t := range s.Types {
		t.index = i
	}
	for _, r := range s.Regions {
		if r.Name == "us-west-2" {
			r.Zones = append(r.Zones, losAngeles(s, r.Zones[0]))
		}
		for _, t := range s.Types {
			if r.Offers(t) {
				r.types = append(r.types, t)
			}
		}
	}
	return s
})

func decode(data []byte) (*Snapshot, error) {
	r, err := gzip.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	var s Snapshot
	return &s, json.NewDecoder(r).Decode(&s)
}

// losAngeles is made up, since the recordings hold no Local Zone.
func losAngeles(s *Snapshot, parent *Zone) *Zone {
	names := []string{"c5.2xlarge", "g4dn.2xlarge", "m5.xlarge", "r5.xlarge", "t3.medium"}
	return &Zone{Name: "us-west-2-lax-1a", ID: "usw2-lax1-az1", Offered: s.Bitmap(names), Parent: parent}
}

// Bitmap encodes the named types for [Zone.Offered].
func (s *Snapshot) Bitmap(names []string) []byte {
	bits := make([]byte, (len(s.Types)+7)/8)
	for _, name := range names {
		if i, ok := s.search(name); ok {
			bits[i/8] |= 1 << (i % 8)
		}
	}
	return bits
}

func (s *Snapshot) search(name string) (int, bool) {
	return slices.BinarySearchFunc(s.Types, name, func(t *InstanceType, name string) int {
		return strings.Compare(t.InstanceType, name)
	})
}

// Types returns every instance type, sorted by name.
func Types() []*InstanceType { return snapshot().Types }

// Type returns the named instance type, or nil.
func Type(name string) *InstanceType {
	if i, ok := snapshot().search(name); ok {
		return Types()[i]
	}
	return nil
}

// Regions returns the enabled regions, sorted by name.
func Regions() []*Region { return snapshot().Regions }

// RegionNamed returns an enabled region, or nil.
func RegionNamed(name string) *Region {
	return first(Regions(), func(r *Region) bool { return r.Name == name })
}

// RegionOf returns the region that has the zone, or nil.
func RegionOf(zone string) *Region {
	return first(Regions(), func(r *Region) bool { return r.Zone(zone) != nil })
}

// Zone returns the zone with this name or ID, or nil.
func (r *Region) Zone(nameOrID string) *Zone {
	return first(r.Zones, func(z *Zone) bool { return z.Name == nameOrID || z.ID == nameOrID })
}

// StandardZones returns the zones that are not Local Zones.
func (r *Region) StandardZones() []*Zone {
	return slices.DeleteFunc(slices.Clone(r.Zones), func(z *Zone) bool { return z.Parent != nil })
}

// Types returns the types that the region offers, sorted by name.
func (r *Region) Types() []*InstanceType { return r.types }

// Offers reports whether any zone of the region lists the type.
func (r *Region) Offers(t *InstanceType) bool {
	return slices.ContainsFunc(r.Zones, func(z *Zone) bool { return z.Offers(t) })
}

// Offers reports whether the zone lists the type.
func (z *Zone) Offers(t *InstanceType) bool {
	return z.Offered[t.index/8]&(1<<(t.index%8)) != 0
}

func first[T any](items []*T, match func(*T) bool) *T {
	if i := slices.IndexFunc(items, match); i >= 0 {
		return items[i]
	}
	return nil
}

package placement

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/text"
)

// VPC is a network that exists already.
type VPC struct {
	ID, Name, CIDR string
	Default        bool
	// Transient is set if it is one of zonedeck's own, which goes with its environment.
	Transient bool
	Subnets   []Subnet
}

// Subnet is one of a VPC's subnets.
type Subnet struct {
	ID, Zone, CIDR string
	Free           int // addresses
	Exit           Exit
	// Unfit says why it can take no ordinary machine, if it cannot.
	Unfit string
}

// Exit is where a subnet's traffic for the internet goes. A greater one is the surer way out.
type Exit int

// The exits.
const (
	NoExit    Exit = iota
	OtherExit      // a transit gateway, a firewall or the like, which may or may not lead out
	NATExit
	InternetExit
)

// Public reports whether the subnet routes straight to an internet gateway.
func (s Subnet) Public() bool { return s.Exit == InternetExit }

// Title names the VPC for a person.
func (v VPC) Title() string {
	switch {
	case v.Name != "":
		return fmt.Sprintf("%s (%s)", v.ID, v.Name)
	case v.Default:
		return v.ID + " (default)"
	}
	return v.ID
}

// Narrowed keeps only the named subnets, or all if none is named.
func (v VPC) Narrowed(subnets []string) VPC {
	v.Subnets = where(v.Subnets, func(s Subnet) bool { return allows(subnets, s.ID) })
	return v
}

// Zones lists those that have a usable subnet of one sort.
func (v VPC) Zones(private bool) (zones []string) {
	for _, s := range v.Subnets {
		if s.Unfit == "" && s.Public() != private {
			zones = append(zones, s.Zone)
		}
	}
	slices.Sort(zones)
	return slices.Compact(zones)
}

const noSubnet = "no subnet"

// Fit picks the subnet of a zone for so many machines: of those with room, the one with the
// surest way out, and then the emptiest. If there is none, lack says why in a few words.
func (v VPC) Fit(zone string, private bool, machines int) (best Subnet, lack string) {
	candidates := where(v.Subnets, func(s Subnet) bool { return s.Zone == zone && s.Unfit == "" })
	if len(candidates) == 0 {
		return best, noSubnet
	}
	candidates = where(candidates, func(s Subnet) bool { return s.Public() != private })
	if len(candidates) == 0 {
		return best, "no " + sortOfSubnet(private) + " subnet"
	}
	candidates = where(candidates, func(s Subnet) bool { return s.Free >= machines })
	if len(candidates) == 0 {
		return best, "too few free addresses"
	}
	return slices.MinFunc(candidates, func(a, b Subnet) int {
		return cmp.Or(cmp.Compare(b.Exit, a.Exit), cmp.Compare(b.Free, a.Free), cmp.Compare(a.ID, b.ID))
	}), ""
}

// Borrowable keeps the VPCs that will stay and have a usable subnet, the default one first.
func Borrowable(all []VPC) []VPC {
	vpcs := where(all, func(v VPC) bool { return !v.Transient && len(v.Zones(false))+len(v.Zones(true)) > 0 })
	slices.SortFunc(vpcs, func(a, b VPC) int {
		return cmp.Or(trueFirst(a.Default, b.Default), cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
	return vpcs
}

// Summary says in a few words where the VPC has subnets.
func (v VPC) Summary() string {
	parts := []string{v.SummaryOf(false), v.SummaryOf(true)}
	return strings.Join(where(parts, func(part string) bool { return part != "" }), ", ")
}

// SummaryOf is Summary for one sort of subnet.
func (v VPC) SummaryOf(private bool) string {
	zones := v.Zones(private)
	if len(zones) == 0 {
		return ""
	}
	for i := range zones {
		zones[i] = text.ShortZone(zones[i])
	}
	return sortOfSubnet(private) + " in " + strings.Join(zones, " ")
}

func sortOfSubnet(private bool) string {
	if private {
		return "private"
	}
	return "public"
}

package spec

import (
	"errors"
	"fmt"
)

// Overrides are the flags. Each one that is set wins over the file, and over a
// placeholder or a mistake that the file has in its place.
type Overrides struct {
	Name, Region string
	Types        []string // for a file with one pool; replaces its requirements too
	Count        *int     // for a file with one pool
	Zones        []string // replaces placement.zones
	Spot         *bool    // for every pool
	OS           string   // an OS or an AMI ID, for every pool
	TTL          string
	Strategy     string
}

// apply changes e, and returns by path the flag that set each value.
func (o Overrides) apply(e *Environment) (map[path]string, *Error) {
	flags := map[path]string{}
	if o.Name != "" {
		e.Name, flags["name"] = o.Name, "--name"
	}
	if o.Region != "" {
		e.Region, flags["region"] = o.Region, "--region"
	}
	if len(o.Zones) > 0 {
		e.Placement.Zones, flags["placement.zones"] = o.Zones, "--zone"
	}
	if o.Strategy != "" {
		e.Placement.Strategy, flags["placement.strategy"] = Strategy(o.Strategy), "--strategy"
		if fold(o.Strategy) != string(Cover) {
			e.Placement.Count = 0 // it went with the file's strategy
		}
	}
	if o.TTL != "" {
		flags["ttl"] = "--ttl"
		if err, failed := errors.AsType[*Error](e.TTL.UnmarshalText([]byte(o.TTL))); failed {
			err.Field = "--ttl"
			return nil, err
		}
	}
	for i := range e.Pools {
		o.applyToPool(&e.Pools[i], poolPath(i), flags)
	}
	if len(e.Pools) > 1 {
		for _, key := range []string{"instanceTypes", "count"} {
			if flag, set := flags[poolPath(0).key(key)]; set {
				return nil, &Error{Field: flag, Cause: fmt.Sprintf("it is ambiguous, since the file has %d pools", len(e.Pools)), Advice: "change the pool in the file"}
			}
		}
	}
	return flags, nil
}

func (o Overrides) applyToPool(p *Pool, at path, flags map[path]string) {
	if len(o.Types) > 0 {
		p.InstanceTypes, p.InstanceRequirements = o.Types, nil
		flags[at.key("instanceTypes")], flags[at.key("instanceRequirements")] = "--type", "--type"
	}
	if o.Count != nil {
		p.Count, flags[at.key("count")] = *o.Count, "--count"
	}
	if o.Spot != nil {
		p.CapacityType, flags[at.key("capacityType")] = OnDemand, "--spot"
		if *o.Spot {
			p.CapacityType = Spot
		}
	}
	if o.OS != "" {
		p.OS, p.Image = OS(o.OS), ""
		flags[at.key("os")], flags[at.key("image")] = "--os", "--os"
	}
}

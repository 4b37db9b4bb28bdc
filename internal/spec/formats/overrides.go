package formats

import (
	"errors"
	"fmt"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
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
func (o Overrides) apply(e *spec.Environment) (map[fault.Path]string, *fault.Error) {
	flags := map[fault.Path]string{}
	if o.Name != "" {
		e.Name = o.Name
		flags["name"] = "--name"
	}
	if o.Region != "" {
		e.Region = o.Region
		flags["region"] = "--region"
	}
	if len(o.Zones) > 0 {
		e.Placement.Zones = o.Zones
		flags["placement.zones"] = "--zone"
	}
	if o.Strategy != "" {
		e.Placement.Strategy = spec.Strategy(o.Strategy)
		flags["placement.strategy"] = "--strategy"
		if text.Fold(o.Strategy) != string(spec.Cover) {
			e.Placement.Count = 0 // it went with the file's strategy
		}
	}
	if o.TTL != "" {
		flags["ttl"] = "--ttl"
		if err, failed := errors.AsType[*fault.Error](e.TTL.UnmarshalText([]byte(o.TTL))); failed {
			err.Field = "--ttl"
			return nil, err
		}
	}
	for i := range e.Pools {
		o.applyToPool(&e.Pools[i], spec.PoolPath(i), flags)
	}
	if len(e.Pools) > 1 {
		for _, key := range []string{"instanceTypes", "count"} {
			if flag, set := flags[spec.PoolPath(0).Key(key)]; set {
				return nil, &fault.Error{
					Field:  flag,
					Cause:  fmt.Sprintf("it is ambiguous, since the file has %d pools", len(e.Pools)),
					Advice: "change the pool in the file",
				}
			}
		}
	}
	return flags, nil
}

func (o Overrides) applyToPool(p *spec.Pool, at fault.Path, flags map[fault.Path]string) {
	if len(o.Types) > 0 {
		p.InstanceTypes, p.InstanceRequirements = o.Types, nil
		flags[at.Key("instanceTypes")], flags[at.Key("instanceRequirements")] = "--type", "--type"
	}
	if o.Count != nil {
		p.Count = *o.Count
		flags[at.Key("count")] = "--count"
	}
	if o.Spot != nil {
		p.CapacityType = spec.OnDemand
		flags[at.Key("capacityType")] = "--spot"
		if *o.Spot {
			p.CapacityType = spec.Spot
		}
	}
	if o.OS != "" {
		p.OS, p.Image = spec.OS(o.OS), ""
		flags[at.Key("os")], flags[at.Key("image")] = "--os", "--os"
	}
}

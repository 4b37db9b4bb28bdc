package formats

import (
	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// applyHunt applies the flags that say how machines are found and bought.
func (o Overrides) applyHunt(e *spec.Environment, flags map[fault.Path]string) *fault.Error {
	if o.Where != "" && len(o.Types) > 0 {
		return &fault.Error{Field: "--where", Cause: "it stands in place of --type", Advice: "give one of the two"}
	}
	if len(o.Regions) > 0 {
		e.Placement.Regions = o.Regions
		flags["placement.regions"] = "--regions"
	}
	if o.Prefer != "" {
		e.Placement.Prefer = spec.Preference(o.Prefer)
		flags["placement.prefer"] = "--prefer"
	}
	for i := range e.Pools {
		p, at := &e.Pools[i], spec.PoolPath(i)
		if len(o.Types) > 0 {
			p.Where = ""
			flags[at.Key("where")] = "--type"
		}
		if o.Where != "" {
			p.Where, p.InstanceTypes, p.InstanceRequirements = o.Where, nil, nil
			for _, key := range []string{"where", "instanceTypes", "instanceRequirements"} {
				flags[at.Key(key)] = "--where"
			}
		}
		if o.MaxPrice != nil {
			p.MaxPricePerHour = o.MaxPrice
			flags[at.Key("maxPricePerHour")] = "--max-price"
		}
		if o.EFA != nil {
			p.EFA = *o.EFA
			flags[at.Key("efa")] = "--efa"
		}
	}
	return nil
}

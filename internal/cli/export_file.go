package cli

import (
	"cmp"
	"context"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

func (p *Program) exportFile(ctx context.Context, path string, format spec.Format, provision bool) ([]byte, error) {
	file, err := formats.Load(path, p.stdin, formats.Overrides{Region: p.target.Region, Provision: provision})
	if err != nil {
		return nil, err
	}
	format = cmp.Or(format, file.Format)
	// Zones hold in one region only, and the other tools need it named.
	if format != spec.Zonedeck || file.Format != spec.Zonedeck {
		target, err := p.engine().Resolve(ctx,
			engine.Target{Profile: p.target.Profile, Region: file.Environment.Region})
		if err != nil {
			return nil, err
		}
		file.Environment.Region = target.Region
	}
	if format != file.Format {
		file, err = p.convert(file, format)
		if err != nil {
			return nil, err
		}
	}
	choose := p.zonesFor
	if format == spec.Eksctl {
		choose = p.zonesForEksctl
	}
	zones, err := choose(ctx, file.Environment)
	if err != nil {
		return nil, err
	}
	own := file.Environment.Placement
	if format == spec.Zonedeck && own.Strategy == spec.Single && own.Zones != nil {
		zones.Zones = own.Zones // the first choice alone would lose the others, to fail over to
	}
	return formats.WithZones(file, zones)
}

func (p *Program) convert(file *spec.File, format spec.Format) (*spec.File, error) {
	p.warn(file.Warnings)
	data, warnings, err := formats.Marshal(file.Environment, format)
	p.warn(warnings)
	if err != nil {
		return nil, err
	}
	return formats.Parse(file.Path, data, formats.Overrides{})
}

func (p *Program) zonesFor(ctx context.Context, env spec.Environment) (formats.ZoneChoice, error) {
	choice, err := p.engine().PlaceFile(ctx, p.target, env)
	zones := formats.ZoneChoice{Zones: choice.Zones, Pools: map[string][]string{}}
	for _, pool := range choice.Pools {
		_, zones.Pools[pool.Name] = pool.Within(choice.Zones)
	}
	return zones, err
}

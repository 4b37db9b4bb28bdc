package formats

import (
	"bytes"
	"reflect"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// ZoneChoice is a plan's zones, and by pool name the zones where that pool can launch.
type ZoneChoice struct {
	Zones []string
	Pools map[string][]string
}

var utf8BOM = []byte("\ufeff")

// WithZones returns the file as it was read, byte for byte, but with the chosen
// zones filled in. A region from a flag is written too, since the zones hold in no other.
func WithZones(f *spec.File, choice ZoneChoice) ([]byte, error) {
	choice, err := choice.checked()
	if err != nil {
		return nil, err
	}
	data, err := rewrite(f, choice)
	if err != nil {
		err.File = displayName(f.Path)
		return nil, err
	}
	if bytes.HasPrefix(f.Source, utf8BOM) {
		return slices.Concat(utf8BOM, data), nil
	}
	return data, nil
}

func (z ZoneChoice) checked() (ZoneChoice, *fault.Error) {
	zones, err := spec.CheckedZones(z.Zones)
	if err != nil {
		return ZoneChoice{}, err
	}
	checked := ZoneChoice{Zones: zones, Pools: map[string][]string{}}
	for name, zones := range z.Pools {
		checked.Pools[name], err = spec.CheckedZones(zones)
		if err != nil {
			return ZoneChoice{}, err
		}
	}
	if len(checked.Zones) == 0 {
		return ZoneChoice{}, fault.New("no zone was chosen", "plan the environment first")
	}
	return checked, nil
}

func rewrite(f *spec.File, choice ZoneChoice) ([]byte, *fault.Error) {
	before, err := read(f.Source, false)
	if err != nil {
		return nil, err
	}
	settings, err := zoneSettings(before, choice, f.Environment.Region)
	if err != nil {
		return nil, err
	}
	edited, stuck := before.doc.Edit(settings)
	if stuck != nil {
		return nil, cannotEdit(before, *stuck)
	}
	after, err := read(edited, false)
	if err != nil || !reflect.DeepEqual(before.apartFromZones(), after.apartFromZones()) {
		return nil, cannotEdit(before, settings[0])
	}
	return edited, nil
}

func zoneSettings(d *draft, choice ZoneChoice, region string) ([]yamldoc.Setting, *fault.Error) {
	named := *d
	named.Pools = slices.Clone(d.Pools)
	spec.NamePools(named.Pools)
	settings, err := d.dialect.zones(&named, choice)
	if err != nil {
		return nil, err
	}
	if region != "" {
		settings = slices.Insert(settings, 0, yamldoc.Setting{At: d.origins.of("region"), Values: []string{region}})
	}
	return settings, nil
}

func cannotEdit(d *draft, s yamldoc.Setting) *fault.Error {
	return &fault.Error{
		Line:   d.Line(s.At),
		Field:  string(s.At),
		Cause:  "it cannot be changed without disturbing the rest of the file",
		Advice: "set it to " + fault.Join(s.Values) + " by hand",
	}
}

// apartFromZones returns all that rewriting must leave alone.
func (d *draft) apartFromZones() spec.Environment {
	e := d.Environment
	e.Region, e.Placement.Zones, e.Pools = "", nil, slices.Clone(e.Pools)
	for i := range e.Pools {
		e.Pools[i].Zones = nil
	}
	return e
}

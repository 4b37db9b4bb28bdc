package spec

import (
	"bytes"
	"reflect"
	"slices"
)

// ZoneChoice is a plan's zones, and by pool name the zones where that pool can launch.
type ZoneChoice struct {
	Zones []string
	Pools map[string][]string
}

// A setting is what a key in a file should hold.
type setting struct {
	at      path
	values  []string
	isList  bool
	implied []string // what the key means when it is absent
}

var utf8BOM = []byte("\ufeff")

// WithZones returns the file as it was read, byte for byte, but with the chosen
// zones filled in. A region from a flag is written too, since the zones hold in no other.
func (f *File) WithZones(choice ZoneChoice) ([]byte, error) {
	choice, err := choice.checked()
	if err != nil {
		return nil, err
	}
	data, err := f.rewrite(choice)
	if err != nil {
		err.Path = displayName(f.Path)
		return nil, err
	}
	if bytes.HasPrefix(f.source, utf8BOM) {
		return slices.Concat(utf8BOM, data), nil
	}
	return data, nil
}

func (z ZoneChoice) checked() (ZoneChoice, *Error) {
	c := &checker{}
	checked := ZoneChoice{Zones: c.words("", z.Zones, zoneForm), Pools: map[string][]string{}}
	for name, zones := range z.Pools {
		checked.Pools[name] = c.words("", zones, zoneForm)
	}
	if len(checked.Zones) == 0 {
		c.fail("", "no zone was chosen", "plan the environment first")
	}
	if len(c.faults) > 0 {
		return ZoneChoice{}, c.faults[0].err
	}
	return checked, nil
}

func (f *File) rewrite(choice ZoneChoice) ([]byte, *Error) {
	before, err := read(f.source)
	if err != nil {
		return nil, err
	}
	settings, err := f.settings(before, choice)
	if err != nil {
		return nil, err
	}
	e, err := newEditor(f.source)
	if err != nil {
		return nil, err
	}
	// An edit under an anchor reaches its aliases too, so go round until all hold.
	const mostRounds = 4
	for round := 0; ; round++ {
		i := slices.IndexFunc(settings, func(s setting) bool { return !e.holds(s) })
		if i < 0 {
			break
		}
		if round == mostRounds {
			return nil, cannotEdit(before, settings[i])
		}
		for _, s := range settings[i:] {
			if !e.holds(s) && !e.set(s) {
				return nil, cannotEdit(before, s)
			}
		}
	}
	if after, err := read(e.text); err != nil || !reflect.DeepEqual(before.apartFromZones(), after.apartFromZones()) {
		return nil, cannotEdit(before, settings[0])
	}
	return e.text, nil
}

func (f *File) settings(d *draft, choice ZoneChoice) ([]setting, *Error) {
	dialect, err := d.format.dialect()
	if err != nil {
		return nil, err
	}
	named := *d
	named.Pools = slices.Clone(d.Pools)
	namePools(named.Pools)
	settings, err := dialect.zones(&named, choice)
	if err != nil {
		return nil, err
	}
	if region := f.Environment.Region; region != "" {
		settings = slices.Insert(settings, 0, setting{at: d.origins.of("region"), values: []string{region}})
	}
	return settings, nil
}

func cannotEdit(d *draft, s setting) *Error {
	return &Error{
		Line:   d.line(s.at),
		Field:  string(s.at),
		Cause:  "it cannot be changed without disturbing the rest of the file",
		Advice: "set it to " + join(s.values) + " by hand",
	}
}

// apartFromZones returns all that rewriting must leave alone.
func (d *draft) apartFromZones() Environment {
	e := d.Environment
	e.Region, e.Placement.Zones, e.Pools = "", nil, slices.Clone(e.Pools)
	for i := range e.Pools {
		e.Pools[i].Zones = nil
	}
	return e
}

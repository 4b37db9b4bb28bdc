package formats

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// profileDefaults has the defaults of one profile. VPCs and key pairs are regional, so a region can have its own.
type profileDefaults struct {
	spec.AccountDefaults
	Regions map[string]spec.AccountDefaults `json:"regions"`
}

// LoadDefaults reads a profile's defaults for a region from the configuration file, which need not exist.
func LoadDefaults(path, profile, region string) (spec.AccountDefaults, error) {
	data, problem := readFile(path, nil)
	if problem != nil && !errors.Is(problem, fs.ErrNotExist) {
		return spec.AccountDefaults{}, problem
	}
	doc, problem := yamldoc.Parse(data)
	switch {
	case problem != nil && !bytes.Contains(data, []byte("profiles")): // a slip among the keys is the UI's to report
		return spec.AccountDefaults{}, nil
	case problem != nil:
		problem.File = path
		return spec.AccountDefaults{}, problem
	}
	var config struct {
		Profiles map[string]profileDefaults `json:"profiles"`
	}
	d := &draft{}
	d.Decode(doc, &config)
	for _, key := range d.Unknown {
		if key.In != "" {
			d.Report(key.In, fault.OnLine(key.Line, "unknown key "+key.Shown, keyAdvice(key)))
		}
	}
	at, own := fault.Path("profiles").Tag(profile), config.Profiles[profile]
	d.checkDefaults(at, own.AccountDefaults)
	for _, name := range slices.Sorted(maps.Keys(own.Regions)) {
		if !spec.IsRegion(name) {
			d.Fail(at.Key("regions").Tag(name), fault.Quote(name)+" is not a region", "write one such as us-west-2")
		}
		d.checkDefaults(at.Key("regions").Tag(name), own.Regions[name])
	}
	if len(d.Faults) > 0 {
		return spec.AccountDefaults{}, d.locate(path, d.Faults[0])
	}
	return own.Regions[region].Over(own.AccountDefaults), nil
}

func (d *draft) checkDefaults(at fault.Path, defaults spec.AccountDefaults) {
	if mistake, failed := errors.AsType[*fault.Error](defaults.Check()); failed {
		d.Report(at.Key(mistake.Field), mistake)
	}
}

package formats

import (
	"io"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// shortForms let a part be true, or the one word that matters most about it.
var shortForms = map[reflect.Type]yamldoc.ShortForm{
	reflect.TypeFor[spec.Driver](): func(word string) string {
		if strings.Contains(word, ".") {
			return "version"
		}
		return "branch"
	},
	reflect.TypeFor[spec.Runtime](): func(string) string { return "name" },
	reflect.TypeFor[spec.Toolkit](): func(string) string { return "version" },
	reflect.TypeFor[spec.Kubernetes](): func(word string) string {
		if strings.ContainsAny(word, "0123456789") {
			return "version"
		}
		return "provider"
	},
}

// warnBrought names a part that the file switches off, but that another cannot do without.
func (d *draft) warnBrought() {
	s := d.Software
	warn := func(part fault.Path, isOff bool, bringer string) {
		if at := "software." + part; isOff && d.Has(at) {
			d.warn("%s is false, but %s needs it, so it is installed", at, bringer)
		}
	}
	switch {
	case s.ContainerToolkit != nil:
		warn("nvidiaDriver", s.NVIDIADriver == nil, "containerToolkit")
		warn("containerRuntime", s.ContainerRuntime == nil, "containerToolkit")
	case s.Kubernetes != nil:
		warn("containerRuntime", s.ContainerRuntime == nil, "kubernetes")
	}
}

// LoadSoftware reads only the software of the file at path, or of stdin if path is "-", with its pools' roles
// and labels. It returns the environment with those in place of its own. The rest of the file may be absent, or wrong.
func LoadSoftware(path string, stdin io.Reader, onto spec.Environment) (*spec.File, error) {
	data, err := readFile(path, stdin)
	if err != nil {
		return nil, err
	}
	d, err := open(path, data, true)
	if err != nil {
		return nil, err
	}
	d.narrowToSoftware(onto)
	e, err := d.finish(displayName(path), Overrides{})
	if err != nil {
		return nil, err
	}
	if !e.Software.Wanted() {
		return nil, &fault.Error{
			File:   displayName(path),
			Cause:  "the file asks for no software",
			Advice: "add some, such as software: {containerRuntime: docker}",
		}
	}
	d.review()
	return d.file(e, path, data), nil
}

// narrowToSoftware puts the live environment in place of all else that the file says.
func (d *draft) narrowToSoftware(live spec.Environment) {
	kept := slices.Clone(d.dialect.software)
	pools := slices.Clone(live.Pools)
	origins := maps.Clone(d.origins)
	for i, from := range d.Pools {
		to := slices.IndexFunc(pools, func(p spec.Pool) bool { return text.Fold(p.Name) == text.Fold(from.Name) })
		if from.Name == "" && len(d.Pools) == len(pools) {
			to = i
		}
		if to < 0 {
			continue
		}
		pools[to].Role = from.Role
		pools[to].Labels = from.Labels
		for _, key := range []string{"role", "labels"} {
			at := d.origins.of(spec.PoolPath(i).Key(key))
			origins[spec.PoolPath(to).Key(key)] = at
			kept = append(kept, at)
		}
	}
	isOther := func(at fault.Path) bool { return !slices.ContainsFunc(kept, at.Within) }
	// A fault of the whole file may be a misspelt "software".
	d.Faults = slices.DeleteFunc(d.Faults, func(f fault.Fault) bool { return f.At != "" && isOther(f.At) })
	d.Unknown = slices.DeleteFunc(d.Unknown, func(k yamldoc.UnknownKey) bool { return isOther(k.In) })
	d.skipped = slices.DeleteFunc(d.skipped, isOther)
	d.warnings = nil
	d.origins = origins
	live.Software = d.Software
	live.Pools = pools
	d.Environment = live
}

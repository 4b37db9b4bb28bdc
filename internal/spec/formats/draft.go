package formats

import (
	"cmp"
	"errors"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// A draft is an Environment as a file gives it, before the overrides and the
// checks, with what is needed to trace a fault back to its line.
type draft struct {
	spec.Environment
	yamldoc.Decoder
	doc       *yamldoc.Document
	dialect   dialect
	provision bool // to apply what another tool's file asks beyond machines
	origins   origins
	skipped   []fault.Path // values that were decoded, but are not applied
	withheld  []fault.Path // values that only --provision applies
	taken     []fault.Path // keys that no field of the dialect's has, but that were dealt with
	warnings  []string
}

func (d *draft) file(e spec.Environment, path string, data []byte) *spec.File {
	return &spec.File{
		Environment: e,
		Format:      d.dialect.format,
		Path:        path,
		Warnings:    d.warnings,
		Withheld:    len(d.withheld) > 0 || d.dialect.format == spec.Eksctl && !d.provision,
		Source:      slices.Clone(data),
	}
}

func (d *draft) finish(file string, o Overrides) (spec.Environment, *fault.Error) {
	e := d.Environment
	flags, err := o.apply(&e)
	if err != nil {
		return spec.Environment{}, err
	}
	overridden := map[fault.Path]string{}
	for at, flag := range flags {
		overridden[d.origins.of(at)] = flag
	}
	for _, f := range d.Faults {
		if flagAt(overridden, f.At) == "" {
			return spec.Environment{}, d.locate(file, f)
		}
	}
	e, checkErr := e.Checked()
	mistake, failed := errors.AsType[*fault.Error](checkErr)
	if !failed {
		return e, nil
	}
	at := fault.Path(mistake.Field)
	if flag := flagAt(flags, at); flag != "" {
		mistake.Field = flag
		return spec.Environment{}, mistake
	}
	return spec.Environment{}, d.locate(file, fault.Fault{At: d.origins.of(at), Err: mistake})
}

// flagAt returns the flag that set the value at p, or one around it.
func flagAt(flags map[fault.Path]string, p fault.Path) string {
	for outer := range p.Lineage() {
		if flag, ok := flags[outer]; ok {
			return flag
		}
	}
	return ""
}

func (d *draft) locate(file string, f fault.Fault) *fault.Error {
	f.Err.File = file
	f.Err.Field = string(f.At)
	f.Err.Line = cmp.Or(f.Err.Line, d.Line(f.At), 1)
	return f.Err
}

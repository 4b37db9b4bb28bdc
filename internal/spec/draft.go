package spec

import "cmp"

// A draft is an Environment as a file gives it, before the overrides and the
// checks, with what is needed to trace a fault back to its line.
type draft struct {
	Environment
	decoder
	format   Format
	origins  origins
	skipped  []path // values that were decoded, but are not applied
	warnings []string
}

func (d *draft) finish(file string, o Overrides) (Environment, *Error) {
	e := d.Environment
	flags, err := o.apply(&e)
	if err != nil {
		return Environment{}, err
	}
	overridden := map[path]string{}
	for at, flag := range flags {
		overridden[d.origins.of(at)] = flag
	}
	for _, f := range d.faults {
		if flagAt(overridden, f.at) == "" {
			return Environment{}, d.locate(file, f)
		}
	}
	e, f := check(e)
	if f == nil {
		return e, nil
	}
	if f.err.Field = flagAt(flags, f.at); f.err.Field != "" {
		return Environment{}, f.err
	}
	return Environment{}, d.locate(file, fault{d.origins.of(f.at), f.err})
}

// flagAt returns the flag that set the value at p, or one around it.
func flagAt(flags map[path]string, p path) string {
	for outer := range p.lineage() {
		if flag, ok := flags[outer]; ok {
			return flag
		}
	}
	return ""
}

func (d *draft) locate(file string, f fault) *Error {
	f.err.Path, f.err.Field, f.err.Line = file, string(f.at), cmp.Or(f.err.Line, d.line(f.at), 1)
	return f.err
}

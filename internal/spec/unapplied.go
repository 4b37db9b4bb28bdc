package spec

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// glosses explain the keys whose names do not say what is lost.
var glosses = map[string]string{
	"spec.cluster.highavailability": "load balancer",
	"spec.instance":                 "spec.cluster replaces it",
	"metadata.version":              "Kubernetes",
	"vpc.id":                        "an existing VPC",
	"vpc.subnets":                   "an existing VPC's subnets",
	"minsize":                       "autoscaling",
	"maxsize":                       "autoscaling",
	"instanceselector":              "the listed types replace it",
}

// skip marks a decoded value as not applied, which also forgives its faults.
func (d *draft) skip(at path) {
	if !d.has(at) {
		return
	}
	d.faults = slices.DeleteFunc(d.faults, func(f fault) bool { return f.at.within(at) })
	d.unknown = slices.DeleteFunc(d.unknown, func(k unknownKey) bool { return k.in.within(at) })
	d.skipped = append(d.skipped, at)
}

func (d *draft) warn(format string, args ...any) {
	d.warnings = append(d.warnings, printable(fmt.Sprintf(format, args...)))
}

// warnUnapplied names every key of another tool's file that has no effect: in one
// warning for the file as a whole, and one for each pool.
func (d *draft) warnUnapplied() {
	const wholeFile = -1
	poolAt := map[path]int{}
	for i := range d.Pools {
		poolAt[d.origins.of(poolPath(i))] = i
	}
	names := map[int][]string{}
	add := func(at path, hint string) {
		pool := wholeFile
		for outer := range at.lineage() {
			if i, ok := poolAt[outer]; ok && len(outer) < len(at) && at[len(outer)] == '.' {
				pool, at = i, at[len(outer)+1:]
				break
			}
		}
		name := string(at)
		if hint = cmp.Or(glosses[fold(name)], hint); hint != "" {
			name += " (" + hint + ")"
		}
		names[pool] = append(names[pool], name)
	}
	for _, key := range d.unknown {
		if !isNull(key.value) {
			add(key.in.key(shorten(key.name())), key.typoHint())
		}
	}
	for _, at := range d.skipped {
		add(at, "")
	}
	if list := names[wholeFile]; list != nil {
		d.warn("not applied: %s", abridge(list))
	}
	for i, p := range d.Pools {
		if list := names[i]; list != nil {
			d.warn("not applied to pool %s: %s", cmp.Or(shorten(p.Name), string(d.origins.of(poolPath(i)))), abridge(list))
		}
	}
}

// typoHint asks for a closer match than Suggest does, since most keys that are
// unknown here are real ones, such as volumeType beside volumeSize.
func (k unknownKey) typoHint() string {
	if near, ok := Suggest(k.name(), k.known); ok && distance(fold(k.name()), fold(near)) == 1 {
		return "did you mean " + near + "?"
	}
	return ""
}

func abridge(names []string) string {
	const most = 50
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

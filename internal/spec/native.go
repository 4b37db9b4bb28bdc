package spec

import (
	"slices"
	"strings"
)

// readNative reads our own format, where an unknown key is a mistake.
func readNative(d *draft, t *tree) {
	d.decode(t.root, &d.Environment)
	for i := range d.Pools {
		if !d.has(poolPath(i).key("count")) {
			d.Pools[i].Count = 1
		}
	}
	reported := map[path]bool{}
	for _, key := range d.unknown {
		if !reported[key.in] && !key.isAside(t) {
			reported[key.in] = true
			d.report(key.in, &Error{Line: key.key.Line, Cause: "unknown key " + describe(key.key), Advice: key.advice()})
		}
	}
}

// isAside reports whether a top-level key is there for an editor or to hold anchors.
func (k unknownKey) isAside(t *tree) bool {
	if k.in != "" {
		return false
	}
	if k.name() == "$schema" || strings.HasPrefix(fold(k.name()), "x-") {
		return true
	}
	_, misspelt := Suggest(k.name(), k.known)
	return t.aliased[k.value] && !misspelt
}

// keySynonyms maps words from the flags and from other tools to our keys.
var keySynonyms = map[string]string{
	"type": "instanceTypes", "types": "instanceTypes", "spot": "capacityType", "ami": "image", "arch": "architecture",
	"availabilityzone": "zones", "availabilityzones": "zones", "volumesize": "rootVolumeGiB", "desiredcapacity": "count",
}

func (k unknownKey) advice() string {
	if near, ok := Suggest(k.name(), k.known); ok {
		return "did you mean " + near + "?"
	}
	if ours := keySynonyms[fold(k.name())]; slices.Contains(k.known, ours) {
		return "did you mean " + ours + "?"
	}
	if k.in == "" && slices.Contains([]string{"metadata", "spec", "nodegroups", "managednodegroups"}, fold(k.name())) {
		return "a Holodeck or eksctl file needs its own apiVersion"
	}
	return "the keys here are " + join(k.known)
}

func nativeZones(_ *draft, choice ZoneChoice) ([]setting, *Error) {
	return []setting{{at: "placement.zones", values: choice.Zones, isList: true}}, nil
}

func writeNative(e *Environment) (document any, warnings []string, err *Error) {
	return e, nil, nil
}

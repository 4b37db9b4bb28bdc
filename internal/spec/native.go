package spec

import (
	"reflect"
	"slices"
	"strings"
)

// readNative reads our own format, where an unknown key is a mistake.
func readNative(d *draft, t *tree) {
	d.decode(t.root, &d.Environment)
	for i, p := range d.Pools {
		if !d.has(poolPath(i).key("count")) {
			d.Pools[i].Count = 1
		}
		if p.ignoresUserData() {
			d.warn("%s starts with neither #! nor #cloud-config, so the machines will not run it; give the script itself, not its path", poolPath(i).key("userData"))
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

// ignoresUserData reports text that cloud-init passes over. An image of the user's own may read anything.
func (p Pool) ignoresUserData() bool {
	data := fold(p.UserData)
	ownImage := p.Image != "" || isImageID(string(p.OS)) || p.LaunchTemplate != nil
	return data != "" && !ownImage && data[0] != '#' && !strings.Contains(data, "mime-version:") && !strings.Contains(data, "content-type:")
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
	if homes := sectionsWith(k.name()); k.in == "" && homes != nil {
		return "it belongs under " + strings.Join(homes, " or ")
	}
	return "the keys here are " + join(k.known)
}

// sectionsWith lists the top-level keys that have the key under them.
func sectionsWith(key string) []string {
	var sections []string
	for _, section := range jsonFields(reflect.TypeFor[Environment]()) {
		t := section.Type
		if t.Kind() == reflect.Slice {
			t = t.Elem()
		}
		if t.Kind() == reflect.Struct && slices.ContainsFunc(jsonFields(t), func(f reflect.StructField) bool { return fold(jsonName(f)) == fold(key) }) {
			sections = append(sections, jsonName(section))
		}
	}
	return sections
}

func nativeZones(_ *draft, choice ZoneChoice) ([]setting, *Error) {
	return []setting{{at: "placement.zones", values: choice.Zones, isList: true}}, nil
}

func writeNative(e *Environment) (document any, warnings []string, err *Error) {
	return e, nil, nil
}

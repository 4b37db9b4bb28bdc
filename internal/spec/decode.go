package spec

import (
	"encoding"
	"errors"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const maxEntries = 1000

// A decoder fills structs from a tree by their JSON names, forgiving the ways in
// which people type. It notes faults and goes on, since a flag may replace the value.
//
// A string field tagged `spec:"verbatim"` keeps its spaces and its placeholders.
// One tagged `spec:"script"` must also keep its lines.
type decoder struct {
	faultLog
	lines   map[path]int // of every value that is set
	unknown []unknownKey
}

// An unknownKey is an entry that no field took.
type unknownKey struct {
	entry
	in    path
	known []string
}

func (d *decoder) has(at path) bool {
	_, ok := d.lines[at]
	return ok
}

// line returns the line of a value, or else of the nearest one around it.
func (d *decoder) line(at path) int {
	for outer := range at.lineage() {
		if line, ok := d.lines[outer]; ok {
			return line
		}
	}
	return 0
}

func (d *decoder) decode(root *yaml.Node, into any) {
	d.fields(root, "", reflect.ValueOf(into).Elem())
}

func (d *decoder) value(n *yaml.Node, at path, into reflect.Value) {
	n = resolve(n)
	if err := unfilledNode(n); err != nil {
		d.report(at, err)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		d.value(n, at, into.Elem())
	case reflect.Struct:
		d.fields(n, at, into)
	case reflect.Map:
		d.tags(n, at, into)
	case reflect.Slice:
		d.list(n, at, into)
	default:
		if d.isScalar(n, at) {
			d.scalar(strings.TrimSpace(n.Value), at, into)
		}
	}
}

func unfilledNode(n *yaml.Node) *Error {
	// Without quotes, "{{ x }}" is a mapping whose key is a mapping.
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode {
		return unfilled("{{ ... }}")
	}
	return unfilled(strings.TrimSpace(n.Value))
}

func (d *decoder) isScalar(n *yaml.Node, at path) bool {
	if n.Kind != yaml.ScalarNode {
		d.fail(at, "found "+describe(n), "give a single value")
		return false
	}
	if !strings.HasPrefix(n.ShortTag(), "!!") || n.ShortTag() == "!!binary" {
		d.fail(at, "the YAML tag "+quote(n.Tag)+" is not supported", "write the value itself, in quotes if it starts with !")
		return false
	}
	return true
}

func (d *decoder) fields(n *yaml.Node, at path, into reflect.Value) {
	fields := jsonFields(into.Type())
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = jsonName(field)
	}
	if n.Kind != yaml.MappingNode {
		d.fail(at, "found "+describe(n), "give a mapping with keys from "+join(names))
		return
	}
	for _, e := range d.distinct(n, at, fold) {
		i := slices.IndexFunc(names, func(name string) bool { return fold(name) == fold(e.name()) })
		if i < 0 {
			d.unknown = append(d.unknown, unknownKey{e, at, names})
			continue
		}
		if isNull(e.value) {
			continue
		}
		fieldAt, field := at.key(names[i]), into.FieldByIndex(fields[i].Index)
		d.lines[fieldAt] = e.key.Line
		switch fields[i].Tag.Get("spec") {
		case "script":
			d.report(fieldAt, scriptSlip(e))
			fallthrough
		case "verbatim":
			d.verbatim(resolve(e.value), fieldAt, field)
		default:
			d.value(e.value, fieldAt, field)
		}
	}
}

func (d *decoder) verbatim(n *yaml.Node, at path, into reflect.Value) {
	if n.Kind == yaml.MappingNode {
		d.report(at, unfilledNode(n))
	}
	if d.isScalar(n, at) {
		into.SetString(n.Value)
	}
}

// distinct keeps the entry that wins for each key, as canonical spells it.
func (d *decoder) distinct(mapping *yaml.Node, at path, canonical func(string) string) []entry {
	var winners []entry
	seen := map[string]entry{}
	for _, e := range entries(mapping) {
		d.report(at, keySlip(e))
		key := canonical(e.name())
		first, repeated := seen[key]
		switch {
		case !repeated:
			seen[key] = e
			winners = append(winners, e)
		case first.owner == e.owner && first.key != e.key:
			d.report(at, duplicateKey(e.key, first.key))
		}
	}
	return winners
}

func (d *decoder) tags(n *yaml.Node, at path, into reflect.Value) {
	if n.Kind != yaml.MappingNode {
		d.fail(at, "found "+describe(n), "give a mapping, such as {team: ml}")
		return
	}
	tags := map[string]string{}
	for _, e := range d.distinct(n, at, strings.TrimSpace) {
		tagAt := at.tag(e.name())
		d.lines[tagAt] = e.key.Line
		var key, value string
		d.value(e.key, tagAt, reflect.ValueOf(&key).Elem())
		if !isNull(e.value) {
			d.value(e.value, tagAt, reflect.ValueOf(&value).Elem())
		}
		tags[key] = value
	}
	into.Set(reflect.ValueOf(tags))
}

func (d *decoder) list(n *yaml.Node, at path, into reflect.Value) {
	list := items(n)
	if n.Kind == yaml.ScalarNode {
		list = splitAtCommas(n)
	}
	if len(list) > maxEntries {
		d.fail(at, "the list is too long", "the limit is 1,000 entries for any list, and 100 pools")
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, item := range list {
		d.lines[at.index(i)] = item.Line
		if value := resolve(item); isNull(value) || value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "" {
			d.fail(at.index(i), emptyEntry, "fill it in or remove it")
			continue
		}
		d.value(item, at.index(i), into.Index(i))
	}
}

// splitAtCommas reads "a, b" as a list whose brackets were forgotten.
func splitAtCommas(n *yaml.Node) []*yaml.Node {
	var list []*yaml.Node
	for _, part := range strings.SplitN(n.Value, ",", maxEntries+1) {
		item := *n
		item.Value = part
		list = append(list, &item)
	}
	return list
}

func (d *decoder) scalar(text string, at path, into reflect.Value) {
	if u, ok := into.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err, failed := errors.AsType[*Error](u.UnmarshalText([]byte(text))); failed {
			d.report(at, err)
		}
		return
	}
	switch into.Kind() {
	case reflect.Bool:
		value, ok := truths[fold(text)]
		if !ok {
			d.fail(at, quote(text)+" is not a yes or a no", "write true or false")
		}
		into.SetBool(value)
	case reflect.Int:
		value, ok := parseNumber(text)
		if !ok || value != math.Trunc(value) {
			d.fail(at, quote(text)+" is not a whole number up to 2147483647", "write digits only, with no unit or separator")
			return
		}
		into.SetInt(int64(value))
	case reflect.Float64:
		value, ok := parseNumber(text)
		if !ok {
			d.fail(at, quote(text)+" is not a number up to 2147483647", "write digits and a decimal point only")
			return
		}
		into.SetFloat(value)
	default:
		into.SetString(text)
	}
}

var truths = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

// parseNumber keeps to the 32 bits that EC2 takes.
func parseNumber(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && math.Abs(value) <= math.MaxInt32
}

// jsonFields lists the fields that are keys, those of embedded structs included.
func jsonFields(t reflect.Type) []reflect.StructField {
	return slices.DeleteFunc(reflect.VisibleFields(t), func(f reflect.StructField) bool { return jsonName(f) == "" })
}

func jsonName(field reflect.StructField) string {
	name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
	return name
}

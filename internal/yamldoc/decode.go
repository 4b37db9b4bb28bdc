package yamldoc

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

const maxEntries = 1000

// A Decoder fills structs from a Document by their JSON names, forgiving the ways in
// which people type. It notes faults and goes on, since a flag may replace the value.
//
// A string field tagged `spec:"verbatim"` keeps its spaces and its placeholders.
// One tagged `spec:"script"` must also keep its lines.
type Decoder struct {
	fault.Log
	Unknown []UnknownKey
	// ShortForms lets a single value stand for a pointer to one of these structs.
	ShortForms map[reflect.Type]ShortForm

	doc   *Document
	lines map[fault.Path]int // of every value that is set
}

// Has reports whether the file sets the value at a path.
func (d *Decoder) Has(at fault.Path) bool {
	_, ok := d.lines[at]
	return ok
}

// Line returns the line of a value, or else of the nearest one around it.
func (d *Decoder) Line(at fault.Path) int {
	for outer := range at.Lineage() {
		if line, ok := d.lines[outer]; ok {
			return line
		}
	}
	return 0
}

// Forget drops the faults and the unknown keys at a path and inside it.
func (d *Decoder) Forget(at fault.Path) {
	d.Faults = slices.DeleteFunc(d.Faults, func(f fault.Fault) bool { return f.At.Within(at) })
	d.Unknown = slices.DeleteFunc(d.Unknown, func(k UnknownKey) bool { return k.In.Within(at) })
}

// Decode fills the struct that into points to.
func (d *Decoder) Decode(doc *Document, into any) {
	d.doc = doc
	d.lines = map[fault.Path]int{}
	d.fields(doc.root, "", reflect.ValueOf(into).Elem())
}

func (d *Decoder) value(n *yaml.Node, at fault.Path, into reflect.Value) {
	n = resolve(n)
	if err := unfilledNode(n); err != nil {
		d.Report(at, err)
		return
	}
	switch into.Kind() {
	case reflect.Pointer:
		if keyFor := d.ShortForms[into.Type().Elem()]; keyFor != nil && n.Kind == yaml.ScalarNode {
			d.shortForm(n, at, into, keyFor)
			return
		}
		into.Set(reflect.New(into.Type().Elem()))
		d.value(n, at, into.Elem())
	case reflect.Struct:
		d.fields(n, at, into)
	case reflect.Map:
		d.mapping(n, at, into)
	case reflect.Slice:
		d.list(n, at, into)
	default:
		if d.isScalar(n, at) {
			d.scalar(strings.TrimSpace(n.Value), at, into)
		}
	}
}

func unfilledNode(n *yaml.Node) *fault.Error {
	// Without quotes, "{{ x }}" is a mapping whose key is a mapping.
	if n.Kind == yaml.MappingNode && len(n.Content) > 0 && n.Content[0].Kind == yaml.MappingNode {
		return unfilled("{{ ... }}")
	}
	return unfilled(strings.TrimSpace(n.Value))
}

func (d *Decoder) isScalar(n *yaml.Node, at fault.Path) bool {
	if n.Kind != yaml.ScalarNode {
		d.Fail(at, "found "+describe(n), "give a single value")
		return false
	}
	if !strings.HasPrefix(n.ShortTag(), "!!") || n.ShortTag() == "!!binary" {
		d.Fail(at, "the YAML tag "+fault.Quote(n.Tag)+" is not supported",
			"write the value itself, in quotes if it starts with !")
		return false
	}
	return true
}

func (d *Decoder) fields(n *yaml.Node, at fault.Path, into reflect.Value) {
	fields := Fields(into.Type())
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = KeyOf(field)
	}
	if n.Kind != yaml.MappingNode {
		d.Fail(at, "found "+describe(n), "give a mapping with keys from "+fault.Join(names))
		return
	}
	for _, e := range d.distinct(n, at, text.Fold) {
		i := slices.IndexFunc(names, func(name string) bool { return text.Fold(name) == text.Fold(e.name()) })
		if i < 0 {
			d.Unknown = append(d.Unknown, UnknownKey{d.doc.export(e), at, names, describe(e.key)})
			continue
		}
		if isNull(e.value) {
			continue
		}
		fieldAt, field := at.Key(names[i]), into.FieldByIndex(fields[i].Index)
		d.lines[fieldAt] = e.key.Line
		switch fields[i].Tag.Get("spec") {
		case "script":
			d.Report(fieldAt, scriptSlip(e))
			fallthrough
		case "verbatim":
			d.verbatim(resolve(e.value), fieldAt, field)
		default:
			d.value(e.value, fieldAt, field)
		}
	}
}

func (d *Decoder) verbatim(n *yaml.Node, at fault.Path, into reflect.Value) {
	if n.Kind == yaml.MappingNode {
		d.Report(at, unfilledNode(n))
	}
	if d.isScalar(n, at) {
		into.SetString(n.Value)
	}
}

// distinct keeps the entry that wins for each key, as canonical spells it.
func (d *Decoder) distinct(mapping *yaml.Node, at fault.Path, canonical func(string) string) []entry {
	var winners []entry
	seen := map[string]entry{}
	for _, e := range entries(mapping) {
		d.Report(at, keySlip(e))
		key := canonical(e.name())
		first, repeated := seen[key]
		switch {
		case !repeated:
			seen[key] = e
			winners = append(winners, e)
		case first.owner == e.owner && first.key != e.key:
			d.Report(at, duplicateKey(e.key, first.key))
		}
	}
	return winners
}

func (d *Decoder) mapping(n *yaml.Node, at fault.Path, into reflect.Value) {
	if n.Kind != yaml.MappingNode {
		d.Fail(at, "found "+describe(n), "give a mapping, such as {team: ml}")
		return
	}
	into.Set(reflect.MakeMap(into.Type()))
	for _, e := range d.distinct(n, at, strings.TrimSpace) {
		tagAt := at.Tag(e.name())
		d.lines[tagAt] = e.key.Line
		key, value := reflect.New(into.Type().Key()).Elem(), reflect.New(into.Type().Elem()).Elem()
		d.value(e.key, tagAt, key)
		if !isNull(e.value) {
			d.value(e.value, tagAt, value)
		}
		into.SetMapIndex(key, value)
	}
}

func (d *Decoder) list(n *yaml.Node, at fault.Path, into reflect.Value) {
	list := items(n)
	if n.Kind == yaml.ScalarNode {
		list = splitAtCommas(n)
	}
	if len(list) > maxEntries {
		d.Fail(at, "the list is too long", "the limit is 1,000 entries for any list, and 100 pools")
		return
	}
	into.Set(reflect.MakeSlice(into.Type(), len(list), len(list)))
	for i, item := range list {
		d.lines[at.Index(i)] = item.Line
		value := resolve(item)
		if isNull(value) || value.Kind == yaml.ScalarNode && strings.TrimSpace(value.Value) == "" {
			d.Fail(at.Index(i), fault.EmptyEntry, "fill it in or remove it")
			continue
		}
		d.value(item, at.Index(i), into.Index(i))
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

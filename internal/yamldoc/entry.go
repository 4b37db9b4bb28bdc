package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

// An Entry is a key and its value, for a reader that has no struct field to decode them into.
type Entry struct {
	Name     string
	Line     int
	Value    Value
	Anchored bool // the value has an anchor, which an alias uses
}

// An UnknownKey is an entry that no field took.
type UnknownKey struct {
	Entry
	In    fault.Path
	Known []string // the keys that would have been taken there
	Shown string   // the key, as a message shows it
}

// A Value is a part of a Document.
type Value struct{ node *yaml.Node }

func (d *Document) export(e entry) Entry {
	return Entry{Name: e.name(), Line: e.key.Line, Value: Value{e.value}, Anchored: d.aliased[e.value]}
}

// Text is a single value as it was typed. It is empty for a list or a mapping.
func (v Value) Text() string { return resolve(v.node).Value }

// IsNull reports a key with nothing after it.
func (v Value) IsNull() bool { return isNull(v.node) }

// IsEmpty reports a null, or a list with no items.
func (v Value) IsEmpty() bool { return isEmpty(v.node) }

// String describes the value for a message.
func (v Value) String() string { return describe(v.node) }

// Bool reads a yes or a no. ok is false for any other value.
func (v Value) Bool() (value, ok bool) {
	value, ok = truths[text.Fold(v.Text())]
	return value, ok
}

// Fields returns a mapping's values by their folded keys. ok is false for any other value.
func (v Value) Fields() (fields map[string]Value, ok bool) {
	if resolve(v.node).Kind != yaml.MappingNode {
		return nil, false
	}
	fields = map[string]Value{}
	for _, e := range slices.Backward(entries(v.node)) {
		fields[text.Fold(e.name())] = Value{e.value}
	}
	return fields, true
}

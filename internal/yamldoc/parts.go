package yamldoc

import "maps"

// Items returns a list's values as they were typed. Any other value is a list of one.
func (v Value) Items() (values []Value) {
	for _, item := range items(v.node) {
		values = append(values, Value{item})
	}
	return values
}

// Texts returns a mapping's single values, by their keys as they were typed.
func (v Value) Texts() map[string]string {
	texts := map[string]string{}
	for _, e := range entries(v.node) {
		if _, overridden := texts[e.name()]; !overridden {
			texts[e.name()] = Value{e.value}.Text()
		}
	}
	return texts
}

// IsZero reports a value that the document does not have, on which no other method may be called.
func (v Value) IsZero() bool { return v.node == nil }

// Learn adds the lines that another decoder of the same document has seen.
func (d *Decoder) Learn(other Decoder) { maps.Copy(d.lines, other.lines) }

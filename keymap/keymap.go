// Package keymap is the one table of the terminal UI's actions. It feeds the
// dispatch of keys, the footer, the help, the manual and the user's overrides.
package keymap

import "slices"

// Interrupt quits from anywhere, even while typing. It cannot be remapped.
const Interrupt = "ctrl+c"

// Map is the table with the user's overrides applied. Keys are named as Bubble Tea names them.
type Map struct{ bindings []Binding }

// Default returns the table with no overrides.
func Default() Map { return Map{table()} }

// Lookup returns what a key does in a scope.
func (m Map) Lookup(scope Scope, key string) (Action, bool) {
	for _, b := range m.bindings {
		if overlap(b.Scope, scope) && slices.Contains(b.Keys, key) {
			return b.Action, true
		}
	}
	return "", false
}

// Binding returns an action's row of the table.
func (m Map) Binding(a Action) Binding { return m.bindings[m.index(a)] }

// Key returns the key to name when telling the user how to do something.
func (m Map) Key(a Action) string { return m.Binding(a).Keys[0] }

// In lists one scope's own bindings, in the order of the help.
func (m Map) In(scope Scope) []Binding {
	return slices.DeleteFunc(slices.Clone(m.bindings), func(b Binding) bool { return b.Scope != scope })
}

func (m Map) index(a Action) int {
	return slices.IndexFunc(m.bindings, func(b Binding) bool { return b.Action == a })
}

func overlap(a, b Scope) bool { return a == b || a == Everywhere || b == Everywhere }

package ec2sim

import (
	"slices"
	"strconv"
	"strings"
)

const maxFilterValues = 200

// field reads the values that a filter compares.
type field[T any] func(T) []string

// fields holds the filters that an action knows, by name.
type fields[T any] map[string]field[T]

func textField[T any](read func(T) string) field[T] {
	return func(t T) []string {
		if value := read(t); value != "" {
			return []string{value}
		}
		return nil
	}
}

func flagField[T any](read func(T) bool) field[T] {
	return textField(func(t T) string { return strconv.FormatBool(read(t)) })
}

func numberField[T any](read func(T) int) field[T] {
	return textField(func(t T) string { return strconv.Itoa(read(t)) })
}

func fixedField[T any](value string) field[T] {
	return textField(func(T) string { return value })
}

func idField[T resource](t T) []string    { return []string{t.base().ID} }
func zoneField[T resource](t T) []string  { return []string{t.base().Zone} }
func stateField[T resource](t T) []string { return []string{t.base().State} }

func vpcField[T resource](t T) []string {
	if id := t.base().VPC; id != "" {
		return []string{id}
	}
	return nil
}

// named returns the field behind a filter name, or nil. Every resource has the tag filters.
func (f fields[T]) named(name string) field[T] {
	var zero T
	if _, tagged := any(zero).(resource); !tagged {
		return f[name]
	}
	tagsOf := func(t T) tags { return any(t).(resource).base().Tags }
	if key, ok := strings.CutPrefix(name, "tag:"); ok {
		return func(t T) []string {
			if value, ok := tagsOf(t)[key]; ok {
				return []string{value}
			}
			return nil
		}
	}
	if name == "tag-key" {
		return func(t T) []string { return tagsOf(t).keys() }
	}
	return f[name]
}

// filter returns the items that pass all of the request's filters. It leaves items as it is.
func (f fields[T]) filter(r *request, items []T) ([]T, error) {
	total := 0
	for _, given := range r.list("Filter") {
		name, patterns := given.text("Name"), given.texts("Value")
		read := f.named(name)
		if read == nil {
			return nil, invalidValue("The filter '%s' is invalid", name)
		}
		if len(patterns) == 0 {
			return nil, invalidValue("The filter '%s' has no values", name)
		}
		total += len(patterns)
		if total > maxFilterValues {
			return nil, refuse("FilterLimitExceeded",
				"The maximum number of filter values specified on a single call is %d", maxFilterValues)
		}
		items = keep(items, func(t T) bool {
			return slices.ContainsFunc(read(t), func(value string) bool { return matchesAny(patterns, value) })
		})
	}
	return items, nil
}

// keep returns the items that match, in a new slice.
func keep[T any](items []T, match func(T) bool) []T {
	var kept []T
	for _, item := range items {
		if match(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// allows treats an empty list as no restriction, as EC2's optional lists do.
func allows(wanted []string, value string) bool {
	return len(wanted) == 0 || slices.Contains(wanted, value)
}

func matchesAny(patterns []string, value string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, value) })
}

// matches implements EC2's wildcards: * is any text, ? is one character, and a
// backslash escapes. Unlike in path.Match, slashes and brackets are ordinary.
func matches(pattern, value string) bool {
	for ; pattern != ""; pattern, value = pattern[1:], value[1:] {
		c := pattern[0]
		if c == '*' {
			return matchesSomeSuffix(strings.TrimLeft(pattern, "*"), value)
		}
		if c == '\\' && len(pattern) > 1 {
			pattern = pattern[1:]
		}
		if value == "" || c != '?' && pattern[0] != value[0] {
			return false
		}
	}
	return value == ""
}

func matchesSomeSuffix(pattern, value string) bool {
	for i := len(value); i >= 0; i-- {
		if matches(pattern, value[i:]) {
			return true
		}
	}
	return false
}

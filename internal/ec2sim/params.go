package ec2sim

import (
	"net/url"
	"strconv"
	"strings"
)

// params is a request as a tree: "Filter.1.Name" is three levels deep.
// Whatever is absent reads as its zero value.
type params struct {
	Value  string            `json:",omitempty"`
	Fields map[string]params `json:",omitempty"`
}

func parseParams(values url.Values) params {
	var p params
	for key := range values {
		p = p.set(key, values.Get(key))
	}
	return p
}

func (p params) set(path, value string) params {
	if path == "" {
		p.Value = value
		return p
	}
	if p.Fields == nil {
		p.Fields = map[string]params{}
	}
	name, rest, _ := strings.Cut(path, ".")
	p.Fields[name] = p.Fields[name].set(rest, value)
	return p
}

// at follows a dotted path.
func (p params) at(path string) params {
	for name := range strings.SplitSeq(path, ".") {
		p = p.Fields[name]
	}
	return p
}

func (p params) has(path string) bool {
	p = p.at(path)
	return p.Value != "" || len(p.Fields) > 0
}

func (p params) text(path string) string { return p.at(path).Value }

func (p params) flag(path string) bool { return p.flagOr(path, false) }

func (p params) flagOr(path string, otherwise bool) bool {
	if value, err := strconv.ParseBool(p.text(path)); err == nil {
		return value
	}
	return otherwise
}

func (p params) number(path string) int { return p.numberOr(path, 0) }

func (p params) numberOr(path string, otherwise int) int {
	if value, err := strconv.Atoi(p.text(path)); err == nil {
		return value
	}
	return otherwise
}

func (p params) decimal(path string) (float64, bool) {
	value, err := strconv.ParseFloat(p.text(path), 64)
	return value, err == nil
}

func (p params) list(path string) []params {
	var items []params
	for fields := p.at(path).Fields; ; {
		item, ok := fields[strconv.Itoa(len(items)+1)]
		if !ok {
			return items
		}
		items = append(items, item)
	}
}

func (p params) texts(path string) []string {
	return pluck(p.list(path), func(item params) string { return item.Value })
}

func (p params) require(paths ...string) error {
	for _, path := range paths {
		if !p.has(path) {
			return missing(path)
		}
	}
	return nil
}

// pluck returns one string from each item.
func pluck[T any](items []T, field func(T) string) []string {
	values := make([]string, len(items))
	for i, item := range items {
		values[i] = field(item)
	}
	return values
}

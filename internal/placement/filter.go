package placement

import (
	"fmt"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Filter selects instance types. The zero value selects all of them.
type Filter struct{ terms []term }

type term func(*InstanceType) bool

// measure reads one number from a type; known is false where the type has no such thing.
type measure struct {
	of    func(*InstanceType) (v float64, known bool)
	units []string
}

var measures = map[string]measure{
	"vcpu": {of: func(t *InstanceType) (float64, bool) { return float64(t.VCPUs), true }},
	"mem":  {of: func(t *InstanceType) (float64, bool) { return t.MemoryGiB(), true }, units: []string{"gib", "gb", "g"}},
	"gpu":  {of: func(t *InstanceType) (float64, bool) { return t.GPUs(), true }},
	"gpumem": {
		of: func(t *InstanceType) (float64, bool) {
			return float64(t.Accelerator.MemoryGB()), t.Accelerator.Kind == GPU
		},
		units: []string{"gib", "gb", "g"},
	},
}

var (
	filterFields = []string{"vcpu", "mem", "gpu", "gpumem", "arch", "accel"}
	fieldAliases = map[string]string{"vcpus": "vcpu", "cpu": "vcpu", "cpus": "vcpu", "memory": "mem", "ram": "mem", "gpus": "gpu", "vram": "gpumem"}
	operator     = regexp.MustCompile(`\s*([<>=!]+)\s*`)
	namePattern  = regexp.MustCompile(`^[a-z0-9.*?-]+$`)
)

// ParseFilter reads space-separated terms that must all hold, such as "gpu>=1 gpumem=24 arch=arm64 g5*".
func ParseFilter(source string) (Filter, error) {
	var f Filter
	for _, word := range strings.Fields(operator.ReplaceAllString(strings.ToLower(source), "$1")) {
		t, err := parseTerm(word)
		if err != nil {
			return Filter{}, fmt.Errorf("filter term %q: %w", word, err)
		}
		f.terms = append(f.terms, t)
	}
	return f, nil
}

// Apply returns the types that pass, in order.
func (f Filter) Apply(types []InstanceType) []InstanceType {
	var kept []InstanceType
	for i := range types {
		if f.Matches(&types[i]) {
			kept = append(kept, types[i])
		}
	}
	return kept
}

// Matches reports whether every term holds for the type.
func (f Filter) Matches(t *InstanceType) bool {
	return !slices.ContainsFunc(f.terms, func(holds term) bool { return !holds(t) })
}

func parseTerm(word string) (term, error) {
	at := operator.FindStringIndex(word)
	if at == nil {
		if err := CheckPattern(word); err != nil {
			return nil, err
		}
		if IsGlob(word) {
			return func(t *InstanceType) bool { return MatchGlob(word, t.Name) }, nil
		}
		return func(t *InstanceType) bool { return strings.Contains(t.Name, word) }, nil
	}
	field, op, value := word[:at[0]], word[at[0]:at[1]], word[at[1]:]
	if alias, ok := fieldAliases[field]; ok {
		field = alias
	}
	if !slices.Contains(filterFields, field) {
		if near, ok := spec.Suggest(field, filterFields); ok {
			return nil, fmt.Errorf("no such field; did you mean %s?", near)
		}
		return nil, fmt.Errorf("no such field; use %s", text.Or(filterFields))
	}
	if value == "" {
		return nil, fmt.Errorf("a value must follow %s", op)
	}
	if m, ok := measures[field]; ok {
		return parseComparison(m, op, value)
	}
	if op != "=" && op != "==" {
		return nil, fmt.Errorf("%s takes only =", field)
	}
	if field == "accel" {
		return func(t *InstanceType) bool { return slices.Contains(t.Accelerator.words(), value) }, nil
	}
	return parseArchitecture(value)
}

func parseComparison(m measure, op, value string) (term, error) {
	digits := value
	for _, unit := range m.units {
		digits = strings.TrimSuffix(digits, unit)
	}
	want, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(want) || math.IsInf(want, 0) || want < 0 {
		return nil, fmt.Errorf("%q is not a number of 0 or more", value)
	}
	if !slices.Contains([]string{"=", "==", ">=", "<=", ">", "<"}, op) {
		return nil, fmt.Errorf("%s is no comparison; use =, >=, <=, > or <", op)
	}
	below, equal, above := op[0] == '<', op[len(op)-1] == '=', op[0] == '>'
	return func(t *InstanceType) bool {
		v, known := m.of(t)
		return known && (below && v < want || equal && v == want || above && v > want)
	}, nil
}

func parseArchitecture(value string) (term, error) {
	var want spec.Architecture
	switch value {
	case "x86_64", "x86", "amd64", "x64":
		want = spec.X86
	case "arm64", "arm", "aarch64":
		want = spec.ARM
	default:
		return nil, fmt.Errorf("%q is no architecture; use x86_64 or arm64", value)
	}
	return func(t *InstanceType) bool { return t.Architecture == want }, nil
}

// CheckPattern refuses text that can be neither a type's name nor a glob of one.
func CheckPattern(pattern string) error {
	if !namePattern.MatchString(pattern) {
		return fmt.Errorf("%q cannot match an instance type: use letters, digits, dots, dashes and the wildcards * and ?", pattern)
	}
	return nil
}

// IsGlob reports whether the pattern has a wildcard.
func IsGlob(pattern string) bool { return strings.ContainsAny(pattern, "*?") }

// MatchGlob reports whether a type's name fits a pattern that CheckPattern accepts.
func MatchGlob(pattern, name string) bool {
	matched, err := path.Match(pattern, name)
	return matched && err == nil
}

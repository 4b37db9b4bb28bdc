package placement

import (
	"errors"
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

type term struct {
	word  string
	holds predicate
}

type predicate func(*InstanceType) bool

// measure reads one number from a type; known is false where the type has no such thing.
type measure struct {
	of   func(*InstanceType) (v float64, known bool)
	inGB bool
}

var measures = map[string]measure{
	"vcpu": {of: func(t *InstanceType) (float64, bool) { return float64(t.VCPUs), true }},
	"mem":  {of: func(t *InstanceType) (float64, bool) { return t.MemoryGiB(), true }, inGB: true},
	"gpu":  {of: func(t *InstanceType) (float64, bool) { return t.GPUs(), true }},
	"gpumem": {
		of: func(t *InstanceType) (float64, bool) {
			return float64(t.Accelerator.MemoryGB()), t.Accelerator.Kind == GPU
		},
		inGB: true,
	},
}

var (
	filterFields = []string{"vcpu", "mem", "gpu", "gpumem", "arch", "accel"}
	fieldAliases = map[string]string{
		"vcpus": "vcpu", "cpu": "vcpu", "cpus": "vcpu", "memory": "mem", "ram": "mem", "gpus": "gpu", "vram": "gpumem",
	}
	operator = regexp.MustCompile(`\s*([<>=!]+)\s*`)
	// Left apart, the unit of "mem>=32 GB" would be a word to find in names, such as c8gb's.
	spacedUnit  = regexp.MustCompile(`((?:mem|memory|ram)[<>=]+[0-9.]+)\s+([mgt]i?b(?:\s|$))`)
	gigabytes   = regexp.MustCompile(`gi?b?$`)
	namePattern = regexp.MustCompile(`^[a-z0-9.*?-]+$`)
)

// ParseFilter reads space-separated terms that must all hold, such as "gpu>=1 gpumem=24 arch=arm64 g5*".
func ParseFilter(source string) (Filter, error) {
	var f Filter
	source = operator.ReplaceAllString(strings.ToLower(source), "$1")
	for _, word := range strings.Fields(spacedUnit.ReplaceAllString(source, "$1$2")) {
		holds, err := parseTerm(word)
		if err != nil {
			return Filter{}, fmt.Errorf("filter term %q: %w", word, err)
		}
		f.terms = append(f.terms, term{word, holds})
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
	return !slices.ContainsFunc(f.terms, func(each term) bool { return !each.holds(t) })
}

// IsZero reports whether the filter has no terms.
func (f Filter) IsZero() bool { return len(f.terms) == 0 }

// Blame names a term that none of the types meets even by itself, or else is empty.
func (f Filter) Blame(types []InstanceType) string {
	isMet := func(holds predicate) bool {
		return slices.ContainsFunc(types, func(t InstanceType) bool { return holds(&t) })
	}
	for _, each := range f.terms {
		switch {
		case len(types) == 0 || isMet(each.holds):
		case isMet(hasAccelerator(each.word)):
			return fmt.Sprintf("A bare word matches names only; try accel=%s.", each.word)
		default:
			return fmt.Sprintf("None meets %q.", each.word)
		}
	}
	return ""
}

func parseTerm(word string) (predicate, error) {
	if strings.ContainsAny(word, ",;&|") || slices.Contains([]string{"and", "or", "not"}, word) {
		return nil, errors.New("put only spaces between terms; each takes one value, and all must hold")
	}
	if word == "efa" {
		return func(t *InstanceType) bool { return t.EFA }, nil
	}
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
	if field == "efa" {
		return nil, errors.New("efa takes no value; write the word alone")
	}
	if !slices.Contains(filterFields, field) {
		if near, ok := text.Suggest(field, filterFields); ok {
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
	if field == "arch" {
		return parseArchitecture(value)
	}
	if strings.ContainsAny(value, `"'*?`) {
		return nil, errors.New("accel takes one word, with no quotes or wildcards")
	}
	return hasAccelerator(value), nil
}

func hasAccelerator(word string) predicate {
	return func(t *InstanceType) bool { return slices.Contains(t.Accelerator.words(), word) }
}

func parseComparison(m measure, op, value string) (predicate, error) {
	digits, unit := value, ""
	if m.inGB {
		digits, unit = gigabytes.ReplaceAllString(value, ""), ", in GB"
	}
	want, err := strconv.ParseFloat(digits, 64)
	if err != nil || math.IsNaN(want) || math.IsInf(want, 0) || want < 0 {
		return nil, fmt.Errorf("%q is not a number of 0 or more%s", value, unit)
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

func parseArchitecture(value string) (predicate, error) {
	var want spec.Architecture
	switch value {
	case "x86_64", "x86-64", "x86", "amd64", "x64":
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
		return fmt.Errorf(
			"%q cannot match an instance type: use letters, digits, dots, dashes and the wildcards * and ?", pattern)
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

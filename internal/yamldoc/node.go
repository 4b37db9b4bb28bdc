package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

// An entry is a key and its value as written, so either may be an alias.
type entry struct {
	key, value *yaml.Node
	owner      *yaml.Node // the mapping that it is written in
}

func (e entry) name() string { return strings.TrimSpace(resolve(e.key).Value) }

func ownEntries(mapping *yaml.Node) []entry {
	own := make([]entry, len(mapping.Content)/2)
	for i := range own {
		own[i] = entry{mapping.Content[2*i], mapping.Content[2*i+1], mapping}
	}
	return own
}

// entries lists a mapping with its merges, in order of precedence: its own keys,
// then later "<<" keys before earlier ones, and within one of those, first to last.
func entries(mapping *yaml.Node) []entry {
	var all []entry
	var merges []*yaml.Node
	for _, e := range ownEntries(resolve(mapping)) {
		if isMerge(e.key) {
			merges = append(merges, e.value)
		} else {
			all = append(all, e)
		}
	}
	for i := len(merges) - 1; i >= 0; i-- {
		for _, merged := range items(merges[i]) {
			all = append(all, entries(merged)...)
		}
	}
	return all
}

// lookup finds the entry that gives a key its value, in any letter case.
func lookup(mapping *yaml.Node, key string) (entry, bool) {
	if resolve(mapping).Kind == yaml.MappingNode {
		for _, e := range entries(mapping) {
			if text.Fold(e.name()) == text.Fold(key) {
				return e, true
			}
		}
	}
	return entry{}, false
}

// items takes a lone value for a list of one.
func items(n *yaml.Node) []*yaml.Node {
	if list := resolve(n); list.Kind == yaml.SequenceNode {
		return list.Content
	}
	return []*yaml.Node{n}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

func isMerge(key *yaml.Node) bool { return key.Kind == yaml.ScalarNode && key.ShortTag() == "!!merge" }

func isNull(n *yaml.Node) bool {
	n = resolve(n)
	return n.Kind == yaml.ScalarNode && n.ShortTag() == "!!null"
}

func isEmpty(n *yaml.Node) bool { return isNull(n) || len(items(n)) == 0 }

func describe(n *yaml.Node) string {
	n = resolve(n)
	switch n.Kind {
	case yaml.MappingNode:
		return "a mapping"
	case yaml.SequenceNode:
		return "a list"
	default:
		return fault.Quote(n.Value)
	}
}

package yamldoc

import (
	"reflect"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

// A ShortForm names the key that a lone word is the value of. A yes needs none: it stands
// for a struct with nothing set, and a no for no struct.
type ShortForm func(word string) (key string)

func (d *Decoder) shortForm(n *yaml.Node, at fault.Path, into reflect.Value, keyFor ShortForm) {
	wanted, isSwitch := Value{n}.Bool()
	if isSwitch && !wanted {
		return
	}
	into.Set(reflect.New(into.Type().Elem()))
	word := text.Fold(n.Value)
	switch {
	case word == "":
		d.Fail(at, "the value is empty", "write true or false")
	case !isSwitch:
		key := &yaml.Node{Kind: yaml.ScalarNode, Value: keyFor(word), Line: n.Line}
		d.fields(&yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, n}}, at, into.Elem())
	}
}

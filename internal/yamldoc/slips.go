package yamldoc

import (
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// The slips in this file are valid YAML, but mean something other than they seem to.

const colonAdvice = `write "key: value", with a space after the colon`

// keySlip reports a key that took in its own indentation, or its own value.
func keySlip(e entry) *fault.Error {
	switch {
	case e.key.Kind != yaml.ScalarNode || e.key.Style != 0:
	case strings.HasPrefix(e.key.Value, noBreakSpace):
		return fault.OnLine(e.key.Line, fault.Quote(e.name())+" is indented with a no-break space",
			"indent with plain spaces")
	case e.owner.Style&yaml.FlowStyle != 0 && isNull(e.value) && strings.ContainsAny(e.key.Value, ":="):
		return fault.OnLine(e.key.Line, fault.Quote(e.name())+" is read as a key with no value", colonAdvice)
	}
	return nil
}

// scriptSlip reports lines that are not in a literal block. YAML joins those, and
// drops the #! or #cloud-config on top as a comment.
func scriptSlip(e entry) *fault.Error {
	n := resolve(e.value)
	if n.Kind == yaml.ScalarNode && n.Style&yaml.FoldedStyle == 0 && (n.Style != 0 || n.Line <= e.key.Line) {
		return nil
	}
	return fault.New("YAML would not keep these lines as they are",
		`write "`+e.name()+`: |", and the text under it`)
}

package yamldoc

import (
	"regexp"

	"github.com/zonedeck/zonedeck/internal/fault"
)

const envsubstAdvice = "fill it in, or run: envsubst < FILE | zonedeck plan -f -"

var (
	variable = regexp.MustCompile(`\$\{[^}]*\}?|\$\([^)]*\)|\$[A-Z_][A-Z0-9_]+`)
	// Words count only in capitals, so that "placeholder" stays a possible name.
	placeholder = regexp.MustCompile(
		`^<.+>$|\{\{.*\}\}|\b(?:PLACEHOLDER|CHANGE_?ME|REPLACE_?ME|YOUR_)\w*|\w+_PLACEHOLDER\b`)
)

// unfilled reports text that a person or a template was meant to replace.
func unfilled(text string) *fault.Error {
	if found := variable.FindString(text); found != "" {
		return fault.New(fault.Shorten(found)+" is an unfilled variable", envsubstAdvice)
	}
	if found := placeholder.FindString(text); found != "" {
		return fault.New(fault.Shorten(found)+" is an unfilled placeholder",
			"put the real value there, or make it a ${VARIABLE} and run: envsubst < FILE | zonedeck plan -f -")
	}
	return nil
}

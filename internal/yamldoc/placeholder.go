package yamldoc

import (
	"errors"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"regexp"

	"github.com/zonedeck/zonedeck/internal/fault"
)

var (
	variable = regexp.MustCompile(`\$\{[^}]*\}?|\$\([^)]*\)|\$[A-Z_][A-Z0-9_]+`)
	// Words count only in capitals, so that "placeholder" stays a possible name.
	placeholder = regexp.MustCompile(
		`^<.+>$|\{\{.*\}\}|\b(?:PLACEHOLDER|CHANGE_?ME|REPLACE_?ME|YOUR_)\w*|\w+_PLACEHOLDER\b`)
)

// unfilled reports text that a person or a template was meant to replace.
func unfilled(text string) *fault.Error {
	if found := variable.FindString(text); found != "" {
		return unfilledError(fault.Shorten(found)+" is an unfilled variable", "fill it in", "or run")
	}
	if found := placeholder.FindString(text); found != "" {
		return unfilledError(fault.Shorten(found)+" is an unfilled placeholder",
			"put the real value there", "or make it a ${VARIABLE} and run")
	}
	return nil
}

// unfilledError ends the advice with a command, which each front end words in its own way.
func unfilledError(cause, advice, otherwise string) *fault.Error {
	remedy := outcome.Advise(otherwise+": envsubst < FILE | %s", outcome.Run(outcome.VerbPlan, "-f", "-"))
	return &fault.Error{Cause: cause, Advice: advice, Err: remedy.On(errors.New(advice))}
}

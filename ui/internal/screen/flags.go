package screen

import (
	"regexp"
	"strings"

	"github.com/zonedeck/zonedeck/keymap"
)

// flagAside matches a flag in brackets behind the setting that it stands for.
var flagAside = regexp.MustCompile(` \(--[a-z-]+( \w+)?\)`)

// InKeys rewords the core's advice about flags, which the interface does not have.
func InKeys(host Host, advice string) string {
	return strings.NewReplacer(
		"--wait-for-capacity 30m keeps trying", `trying again later; for a create, the form's "If full" keeps trying`,
		"--regions lets it", host.Key(keymap.World)+", on the matrix, lets it",
		"profile with --profile", "profile with "+host.Key(keymap.Profile),
		"pass --key new for", "choose, in the form,",
	).Replace(flagAside.ReplaceAllString(advice, ""))
}

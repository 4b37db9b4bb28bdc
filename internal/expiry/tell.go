package expiry

import (
	_ "embed"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

//go:embed tell.sh
var tellScript string

const (
	// TellCommand runs the script that Tell returns, from its input.
	TellCommand = "sudo -n sh -s zonedeck-deadline"
	// Told is what the script prints if it worked.
	Told = "the deadline is set"
)

// Tell returns the script that moves a machine's deadline.
func Tell(deadline time.Time) string { return tell("", deadline) }

// Arm is Tell for a machine that was launched with no ttl. It installs the timer too.
func Arm(deadline time.Time) string { return script("", metadataService, deadline) + Tell(deadline) }

func tell(root string, deadline time.Time) string {
	return strings.NewReplacer("@ROOT@", root, "@DEADLINE@", strconv.FormatInt(deadline.Unix(), 10)).Replace(tellScript)
}

// UnreadableTags lists the keys that keep an instance from reading its own tags.
func UnreadableTags(tags map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(tags)), ReadableTag)
}

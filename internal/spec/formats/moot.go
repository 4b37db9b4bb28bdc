package formats

import (
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// doneAnyway holds the values that ask for what zonedeck does unasked, by folded key.
var doneAnyway = map[string]string{
	"volumetype":       "gp3",
	"volumeiops":       "3000",
	"volumethroughput": "125",
	"volumeencrypted":  "true",
	"disableimdsv1":    "true",
	"remoteaccess":     "true",
}

// onByDefault lists eksctl's switches for which false is a request, and not the same as silence.
var onByDefault = []string{
	"disableimdsv1", "ebsoptimized", "withshared", "withlocal", "publicaccess",
	"managesharednodesecuritygrouprules", "bootstrapclustercreatoradminpermissions",
}

// asksNothing lists the keys that only describe, or that Holodeck itself does not act on.
var asksNothing = []fault.Path{
	"status", "metadata.creationtimestamp", "spec.auth.publickey",
	"spec.kubernetes.arch", "spec.kubernetes.features", "spec.kubernetes.k8sendpointhost",
}

// isMoot reports a key that would have changed nothing, had it been applied.
func isMoot(at fault.Path, v yamldoc.Value) bool {
	at = fault.Path(text.Fold(string(at)))
	key := string(at[strings.LastIndex(string(at), ".")+1:])
	on, isSwitch := v.Bool()
	fields, isMapping := v.Fields()
	switch {
	case v.IsEmpty() || slices.Contains(asksNothing, at):
		return true
	case isSwitch && on:
		return doneAnyway[key] == "true"
	case isSwitch:
		return !slices.Contains(onByDefault, key)
	case isMapping:
		return isSwitchedOff(fields) || allMoot(at, fields)
	}
	usual, known := doneAnyway[key]
	return known && usual == text.Fold(v.Text())
}

// isSwitchedOff reports a section whose own switch is off, which voids its other keys.
func isSwitchedOff(fields map[string]yamldoc.Value) bool {
	for _, key := range []string{"install", "enabled", "allow"} {
		if value, has := fields[key]; has {
			on, isSwitch := value.Bool()
			return isSwitch && !on
		}
	}
	return false
}

func allMoot(in fault.Path, fields map[string]yamldoc.Value) bool {
	for key, value := range fields {
		if !isMoot(in.Key(key), value) {
			return false
		}
	}
	return true
}

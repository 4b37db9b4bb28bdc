package remote

import (
	"regexp"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

// Place is a node as the user names it. An empty Node means the first.
type Place struct{ Env, Node string }

var remotePath = regexp.MustCompile(`(?s)^([[:alnum:]][^/:]*)(?:/([^/:]+))?:(.*)$`)

// splitPath gives the zero Place for a path on this computer.
func splitPath(arg string) (Place, string) {
	parts := remotePath.FindStringSubmatch(arg)
	if parts == nil {
		return Place{}, arg
	}
	return Place{Env: parts[1], Node: parts[2]}, parts[3]
}

// ParseCopy reads the paths of a copy, in which a remote one is NAME:PATH or NAME/NODE:PATH.
func ParseCopy(sources []string, target string) (Place, Transfer, error) {
	const colonHint = "A local name that holds a colon needs ./ in front"
	to, targetPath := splitPath(target)
	transfer := Transfer{Target: targetPath}
	var from, here Place
	for i, source := range sources {
		place, path := splitPath(source)
		if i > 0 && place != from {
			return here, transfer, outcome.Usagef("%q and %q are not on the same machine; copy them one at a time. %s",
				sources[0], source, colonHint)
		}
		from = place
		transfer.Sources = append(transfer.Sources, path)
	}
	switch {
	case from == here && to == here:
		return here, transfer, outcome.Usagef("neither side is on a machine; write NAME:PATH or NAME/NODE:PATH")
	case from != here && to != here:
		return here, transfer, outcome.Usagef("both sides are on machines; copy by way of this computer. %s", colonHint)
	case to == here && targetPath == "":
		return here, transfer, outcome.Usagef("the target is empty; for this folder, write a dot")
	case to == here:
		transfer.Direction = Download
		return from, transfer, nil
	}
	return to, transfer, nil
}

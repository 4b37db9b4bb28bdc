package preflight

import (
	"fmt"

	"github.com/zonedeck/zonedeck/internal/text"
)

// Defaulted says which of a plan's values are the account's defaults, and where those are kept.
type Defaulted struct {
	Keys    []string `json:"keys"`
	File    string   `json:"file"`
	Profile string   `json:"profile"`
}

func (d Defaulted) String() string {
	return text.Line(fmt.Sprintf("%s from profiles.%s in %s", text.And(d.Keys), d.Profile, d.File))
}

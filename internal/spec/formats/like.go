package formats

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// Like is Load for an environment that has been made before.
func Like(e spec.Environment, o Overrides) (*spec.File, error) {
	e.Pools = slices.Clone(e.Pools)
	d := draft{Environment: e}
	e, err := d.finish("", o)
	if err != nil {
		return nil, err
	}
	return o.mark(&spec.File{Environment: e, Format: spec.Zonedeck}), nil
}

package formats

import "github.com/zonedeck/zonedeck/internal/fault"

// origins maps paths in an Environment to the paths in a file that they came
// from. A path that is not listed, nor inside one that is, is the same in both.
type origins map[fault.Path]fault.Path

func (o origins) of(p fault.Path) fault.Path {
	for outer := range p.Lineage() {
		if origin, ok := o[outer]; ok {
			return origin + p[len(outer):]
		}
	}
	return p
}

// single records a list that was made from one value.
func (o origins) single(list, origin fault.Path) { o[list], o[list.Index(0)] = origin, origin }

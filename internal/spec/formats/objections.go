package formats

import "github.com/zonedeck/zonedeck/internal/fault"

// Objections warns of what its own tool would refuse, or silently drop, in a file that was exported.
func Objections(exported []byte) []string {
	d, err := read(exported, false)
	if err != nil {
		return []string{err.Error()}
	}
	if d.dialect.objections == nil {
		return nil
	}
	found := d.dialect.objections(d)
	for i := range found {
		found[i] = fault.Printable(found[i])
	}
	return found
}

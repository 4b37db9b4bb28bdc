package spec

// ZoneChoice is a plan's zones, and by pool name the zones where it can launch.
type ZoneChoice struct {
	Zones []string
	Pools map[string][]string
}

var errPending = &Error{Cause: "writing files is not implemented yet"}

// WithZones returns the file with its zones filled in.
func (f *File) WithZones(ZoneChoice) ([]byte, error) { return nil, errPending }

// Marshal writes a fresh file.
func Marshal(Environment, Format) ([]byte, []string, error) { return nil, nil, errPending }

// Schema returns the JSON Schema of our format.
func Schema() ([]byte, error) { return nil, errPending }

// Package formats reads and writes an environment as a file: our own format, Holodeck's and eksctl's.
package formats

import (
	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// A dialect is all that differs between the formats.
type dialect struct {
	format     spec.Format
	apiVersion string
	// software lists the keys that say what to install.
	software []fault.Path
	// read fills in the draft from the file.
	read func(*draft)
	// zones says what to set in the file to hold it to the choice.
	zones func(*draft, ZoneChoice) ([]yamldoc.Setting, *fault.Error)
	// write returns a document to encode. It may restate the environment in an
	// equivalent way, so that no loss is reported where there is none.
	write func(*spec.Environment) (document any, warnings []string, err *fault.Error)
	// objections says what the format's own tool would refuse or drop. It may be nil.
	objections func(*draft) []string
}

var dialects = []dialect{
	{
		format: spec.Zonedeck, apiVersion: spec.APIVersion, software: []fault.Path{"software"},
		read: readNative, zones: nativeZones, write: writeNative,
	},
	{
		format: spec.Holodeck, apiVersion: holodeckAPIVersion, software: holodeckParts,
		read: readHolodeck, zones: holodeckZones, write: writeHolodeck, objections: holodeckObjections,
	},
	{
		format: spec.Eksctl, apiVersion: eksctlAPIVersion,
		read: readEksctl, zones: eksctlZones, write: writeEksctl, objections: eksctlObjections,
	},
}

func dialectOf(f spec.Format) (dialect, *fault.Error) {
	var known []string
	for _, d := range dialects {
		if d.format == f {
			return d, nil
		}
		known = append(known, string(d.format))
	}
	return dialect{}, fault.New("unknown format "+fault.Quote(string(f)), fault.Choices(string(f), known))
}

// recognise goes by apiVersion, which only our own format may leave out.
func recognise(doc *yamldoc.Document) (dialect, *fault.Error) {
	e, ok := doc.Lookup("apiVersion")
	if !ok || e.Value.IsNull() {
		return dialectOf(spec.Zonedeck)
	}
	version := text.Fold(e.Value.Text())
	var known []string
	for _, d := range dialects {
		if d.apiVersion == version {
			return d, nil
		}
		known = append(known, d.apiVersion)
	}
	return dialect{}, &fault.Error{
		Line:   e.Line,
		Field:  "apiVersion",
		Cause:  "unknown value " + e.Value.String(),
		Advice: fault.Choices(version, known),
	}
}

package spec

import "go.yaml.in/yaml/v3"

// Format is a kind of file.
type Format string

// The formats.
const (
	Zonedeck Format = "zonedeck"
	Holodeck Format = "holodeck"
	Eksctl   Format = "eksctl"
)

// A dialect is all that differs between the formats.
type dialect struct {
	format     Format
	apiVersion string
	// read fills in the draft from the file.
	read func(*draft, *tree)
	// zones says what to set in the file to hold it to the choice.
	zones func(*draft, ZoneChoice) ([]setting, *Error)
	// write returns a document to encode. It may restate the environment in an
	// equivalent way, so that no loss is reported where there is none.
	write func(*Environment) (document any, warnings []string, err *Error)
}

var dialects = []dialect{
	{Zonedeck, APIVersion, readNative, nativeZones, writeNative},
	{Holodeck, holodeckAPIVersion, readHolodeck, holodeckZones, writeHolodeck},
	{Eksctl, eksctlAPIVersion, readEksctl, eksctlZones, writeEksctl},
}

func (f Format) dialect() (dialect, *Error) {
	var known []string
	for _, d := range dialects {
		if d.format == f {
			return d, nil
		}
		known = append(known, string(d.format))
	}
	return dialect{}, &Error{Cause: "unknown format " + quote(string(f)), Advice: choices(string(f), known)}
}

// recognise goes by apiVersion, which only our own format may leave out.
func recognise(root *yaml.Node) (dialect, *Error) {
	e, ok := lookup(root, "apiVersion")
	if !ok || isNull(e.value) {
		return Zonedeck.dialect()
	}
	version := fold(resolve(e.value).Value)
	var known []string
	for _, d := range dialects {
		if d.apiVersion == version {
			return d, nil
		}
		known = append(known, d.apiVersion)
	}
	return dialect{}, &Error{Line: e.key.Line, Field: "apiVersion", Cause: "unknown value " + describe(e.value), Advice: choices(version, known)}
}

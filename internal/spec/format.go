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
	apiVersion string
	read       func(*draft, *tree)
}

var dialects = map[Format]dialect{
	Zonedeck: {APIVersion, readNative},
}

// recognise goes by apiVersion, which only our own format may leave out.
func recognise(root *yaml.Node) (Format, *Error) {
	e, ok := lookup(root, "apiVersion")
	if !ok || isNull(e.value) {
		return Zonedeck, nil
	}
	for format, d := range dialects {
		if fold(resolve(e.value).Value) == d.apiVersion {
			return format, nil
		}
	}
	return "", &Error{Line: e.key.Line, Field: "apiVersion", Cause: "unknown value " + describe(e.value), Advice: choices(resolve(e.value).Value, []string{APIVersion})}
}

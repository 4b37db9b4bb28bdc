package formats

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// Schema returns a JSON Schema of our own format, for editors. It describes the
// canonical spelling; Parse forgives more.
func Schema() ([]byte, error) {
	root := schemaOf(reflect.TypeFor[spec.Environment]())
	root.Dialect = "http://json-schema.org/draft-07/schema#"
	root.Title = "zonedeck environment"
	root.Required = []string{"pools"}
	root.PatternProperties = map[string]*schema{`^(x-.*|\$schema)$`: {}}
	data, err := json.MarshalIndent(root, "", "  ")
	return append(data, '\n'), err
}

type schema struct {
	Dialect              string             `json:"$schema,omitempty"`
	Title                string             `json:"title,omitempty"`
	Description          string             `json:"description,omitempty"`
	Type                 any                `json:"type,omitempty"` // a name, or a list of them
	Enum                 []string           `json:"enum,omitempty"`
	Pattern              string             `json:"pattern,omitempty"`
	AnyOf                []*schema          `json:"anyOf,omitempty"`
	Minimum              *int               `json:"minimum,omitempty"`
	Items                *schema            `json:"items,omitempty"`
	Required             []string           `json:"required,omitempty"`
	Properties           map[string]*schema `json:"properties,omitempty"`
	PatternProperties    map[string]*schema `json:"patternProperties,omitempty"`
	AdditionalProperties any                `json:"additionalProperties,omitempty"` // false, or a schema
}

func schemaOf(t reflect.Type) *schema {
	if t == reflect.TypeFor[spec.Duration]() {
		return &schema{Type: "string", Pattern: `^([0-9.]+(d|h|m|s|ms))+$`}
	}
	switch t.Kind() {
	case reflect.Pointer:
		s := schemaOf(t.Elem())
		if shortForms[t.Elem()] != nil {
			s.Type = []string{"object", "boolean", "string", "number"}
		}
		return s
	case reflect.Struct:
		s := &schema{Type: "object", Properties: map[string]*schema{}, AdditionalProperties: false}
		for _, field := range yamldoc.Fields(t) {
			s.Properties[yamldoc.KeyOf(field)] = fieldSchema(t, field)
		}
		return s
	case reflect.Map:
		return &schema{Type: "object", AdditionalProperties: &schema{Type: []string{"string", "number", "boolean"}}}
	case reflect.Slice:
		return &schema{Type: "array", Items: schemaOf(t.Elem())}
	case reflect.Bool:
		return &schema{Type: "boolean"}
	case reflect.Int:
		return &schema{Type: "integer", Minimum: new(0)}
	case reflect.Float64:
		return &schema{Type: "number", Minimum: new(0)}
	default:
		return &schema{Type: "string"}
	}
}

// numericText lists the keys of text that people write as a number. It is read as typed, so 1.30 stays 1.30.
var numericText = []string{"branch", "version"}

func fieldSchema(parent reflect.Type, field reflect.StructField) *schema {
	key := yamldoc.KeyOf(field)
	h := spec.HelpFor(parent, key)
	s := schemaOf(field.Type)
	s.Description = h.Text
	value := s
	if s.Items != nil {
		value = s.Items
	}
	if slices.Contains(numericText, key) {
		s.Type = []string{"string", "number"}
	}
	switch {
	case h.Values != nil && h.Pattern != "":
		value.AnyOf = []*schema{{Enum: h.Values}, {Pattern: h.Pattern}}
	case h.Values != nil:
		value.Enum = h.Values
	case h.Pattern != "":
		value.Pattern = h.Pattern
	}
	return s
}

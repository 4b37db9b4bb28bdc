package formats_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

var update = flag.Bool("update", false, "rewrite the published schema")

const publishedSchema = "../../../docs/environment.schema.json"

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestPublishedSchemaIsCurrent(t *testing.T) {
	want, err := formats.Schema()
	if err == nil && *update {
		err = os.WriteFile(publishedSchema, want, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !bytes.Equal(want, readFile(t, publishedSchema)) {
		t.Error("it is stale: run go test ./internal/spec/formats -update")
	}
}

func compileSchema(t *testing.T) *jsonschema.Schema {
	t.Helper()
	schema, err := jsonschema.NewCompiler().Compile(publishedSchema)
	if err != nil {
		t.Fatal(err)
	}
	return schema
}

func validate(t *testing.T, schema *jsonschema.Schema, text string) error {
	t.Helper()
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}

func TestEveryKeyIsDescribedAndDocumented(t *testing.T) {
	docs := readFile(t, "../../../docs/file.md")
	var walk func(*jsonschema.Schema)
	walk = func(s *jsonschema.Schema) {
		if items, ok := s.Items.(*jsonschema.Schema); ok {
			walk(items)
		}
		for key, property := range s.Properties {
			if property.Description == "" || !bytes.Contains(docs, []byte(key)) {
				t.Errorf("%s needs a description in the schema, and a place in docs/file.md", key)
			}
			walk(property)
		}
	}
	walk(compileSchema(t))
}

func TestExamplesFitTheSchema(t *testing.T) {
	schema := compileSchema(t)
	paths, _ := filepath.Glob("../../../examples/*.yaml")
	if len(paths) == 0 {
		t.Fatal("there are no examples")
	}
	for _, path := range paths {
		text := string(readFile(t, path))
		if parse(t, text).Format != spec.Zonedeck {
			continue
		}
		if err := validate(t, schema, text); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

func TestSchemaJudges(t *testing.T) {
	schema := compileSchema(t)
	canonical, _ := marshal(t, parse(t, everyField).Environment, spec.Zonedeck)
	for text, valid := range map[string]bool{
		canonical: true,
		onePool + "    os: ami-0abc\nx-base: 1\n": true,
		"name: lab\n":                       false,
		onePool + "    capacityTyp: spot\n": false,
		onePool + "    os: plan9\n":         false,
		onePool + "    count: -1\n":         false,
	} {
		if err := validate(t, schema, text); (err == nil) != valid {
			t.Errorf("%v\n%s", err, text)
		}
	}
}

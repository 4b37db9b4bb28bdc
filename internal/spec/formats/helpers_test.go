package formats_test

import (
	"errors"
	"strings"
	"testing"
	"unicode"

	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

const (
	holodeckHead = "apiVersion: holodeck.nvidia.com/v1alpha1\nkind: Environment\nmetadata: {name: lab}\n"
	eksctlHead   = "apiVersion: eksctl.io/v1alpha5\nkind: ClusterConfig\nmetadata: {name: lab, region: us-west-2}\n"
	onePool      = "pools:\n  - instanceTypes: [m5.large]\n"
)

func parse(t *testing.T, text string) *spec.File {
	t.Helper()
	return parseWith(t, text, formats.Overrides{})
}

func parseWith(t *testing.T, text string, o formats.Overrides) *spec.File {
	t.Helper()
	f, err := formats.Parse("lab.yaml", []byte(text), o)
	if err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return f
}

func equal[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// refused checks that err is a printable *fault.Error that starts with prefix and has each part.
func refused(t *testing.T, err error, prefix string, parts ...string) {
	t.Helper()
	if _, ok := errors.AsType[*fault.Error](err); !ok {
		t.Fatalf("got %#v, want a *fault.Error", err)
	}
	text := outcome.Explain(err, outcome.Typed)
	if !strings.HasPrefix(text, prefix) || strings.ContainsFunc(text, unicode.IsControl) {
		t.Errorf("got %q, want printable text that starts with %q", text, prefix)
	}
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q lacks %q", text, part)
		}
	}
}

func exactly(n int) *spec.Range[int] { return &spec.Range[int]{Min: &n, Max: &n} }

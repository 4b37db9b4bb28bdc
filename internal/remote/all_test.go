package remote

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

func TestABroadcastKeepsEachNodesLinesWhole(t *testing.T) {
	dialer := Fake{Handle: func(_ context.Context, call Call) error {
		for _, piece := range []string{"on", "e\ntw", "o"} {
			must(io.WriteString(call.Stdout, piece))
		}
		if call.Route.Node.Name == "long-1" {
			return &ExitError{Code: 7}
		}
		return nil
	}}
	var out strings.Builder
	routes := []Route{{Node: record.Node{Name: "a-1"}}, {Node: record.Node{Name: "long-1"}}}
	errs := Broadcast{Command: "count", Stdout: &out, Stderr: &out}.Run(t.Context(), dialer, routes)
	want := []string{"a-1:    one\n", "a-1:    two\n", "long-1: one\n", "long-1: two\n"}
	if diff := cmp.Diff(want, slices.Sorted(strings.Lines(out.String()))); diff != "" {
		t.Errorf("lines (-want +got):\n%s", diff)
	}
	if errs[0] != nil || errs[1] == nil {
		t.Errorf("errors: %v", errs)
	}
}

func TestParseCopy(t *testing.T) {
	for _, c := range []struct {
		sources []string
		target  string
		place   Place
		want    Transfer
	}{
		{[]string{"a/b", "./c:d"}, "lab:", Place{"lab", ""}, Transfer{Sources: []string{"a/b", "./c:d"}}},
		{[]string{"lab/w-2:x:y"}, ".", Place{"lab", "w-2"},
			Transfer{Direction: Download, Sources: []string{"x:y"}, Target: "."}},
	} {
		place, got, err := ParseCopy(c.sources, c.target)
		if diff := cmp.Diff(c.want, got); err != nil || place != c.place || diff != "" {
			t.Errorf("%q to %q: %v on %v\n%s", c.sources, c.target, err, place, diff)
		}
	}
	for _, paths := range [][]string{{"a", "b"}, {"x:a", "y:b"}, {"a", "x:b", "c"}, {"x:a", ""}} {
		last := len(paths) - 1
		if _, _, err := ParseCopy(paths[:last], paths[last]); outcome.Of(err) != outcome.Usage {
			t.Errorf("%q: %v", paths, err)
		}
	}
}

func TestASimulatedNodeKeepsItsFilesInItsOwnFolder(t *testing.T) {
	disks, here := t.TempDir(), t.TempDir()
	machine := Fake{Disks: disks}.Dial(Route{Node: record.Node{ID: "i-1", User: "ubuntu"}})
	write(here, "tree/f", "text")
	check(machine.Copy(t.Context(),
		Transfer{Sources: []string{filepath.Join(here, "tree")}, Target: "../../../../top", Recursive: true}))
	check(machine.Copy(t.Context(),
		Transfer{Direction: Download, Sources: []string{"/top/f"}, Target: filepath.Join(here, "back")}))
	if read(disks, "i-1/top/f") != "text" || read(here, "back") != "text" {
		t.Errorf("there: %q; back: %q", read(disks, "i-1/top/f"), read(here, "back"))
	}
}

package install_test

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/spec"
)

var (
	plainType = software.Type{Name: "m5.xlarge", VCPUs: 4, MemoryMiB: 16384}
	gpuType   = software.Type{Name: "g5.xlarge", VCPUs: 4, MemoryMiB: 16384, GPU: "A10G"}
)

func poolOf(name string, t software.Type) software.PoolFacts {
	return software.PoolFacts{Name: name, Count: 1, OS: spec.Ubuntu2404, Types: []software.Type{t}}
}

func planFor(t testing.TB, wish spec.Software, pools ...software.PoolFacts) software.Plan {
	t.Helper()
	if pools == nil {
		pools = []software.PoolFacts{poolOf("main", plainType)}
	}
	plan, _, err := software.Resolve(wish, software.Facts{Pools: pools})
	must(t, err)
	return plan
}

func scripts(texts ...string) spec.Software {
	var wish spec.Software
	for i, text := range texts {
		wish.Scripts = append(wish.Scripts, spec.Script{Name: string(rune('a' + i)), Run: text})
	}
	return wish
}

// nodeOf makes the node of a name such as gpu-2.
func nodeOf(name, id string, t software.Type, m install.Machine) install.Node {
	pool, _, _ := strings.Cut(name, "-")
	return install.Node{Name: name, Pool: pool, ID: id, InstanceType: t.Name, Address: "192.0.2.10", Machine: m}
}

type machineFunc func(ctx context.Context, command string, stdin io.Reader, stdout io.Writer) error

func (f machineFunc) Run(ctx context.Context, command string, stdin io.Reader, stdout, _ io.Writer) error {
	return f(ctx, command, stdin, stdout)
}

// changes collects what Run reports.
type changes []install.Change

func (c *changes) add(change install.Change) { *c = append(*c, change) }

// of lists a node's states, as "runtime done" or "finished".
func (c *changes) of(node string) []string {
	var states []string
	for _, change := range *c {
		if change.Node == node && !change.Live {
			states = append(states, strings.TrimSpace(fmt.Sprint(change.Part.Short(), " ", change.State)))
		}
	}
	return states
}

func run(t testing.TB, plan software.Plan, nodes ...install.Node) (*changes, error) {
	var seen changes
	err := install.Run(t.Context(), plan, nodes, install.Options{Report: seen.add})
	return &seen, err
}

func succeeds(t testing.TB, plan software.Plan, nodes ...install.Node) *changes {
	t.Helper()
	seen, err := run(t, plan, nodes...)
	must(t, err)
	return seen
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

// has checks that text has each part, and none of those that start with !.
func has(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		part, unwanted := strings.CutPrefix(part, "!")
		if strings.Contains(text, part) == unwanted {
			t.Errorf("wanted %q: %v, in:\n%s", part, !unwanted, text)
		}
	}
}

// onlyFailure returns the one failure that err must hold.
func onlyFailure(t testing.TB, err error) *install.Failure {
	t.Helper()
	failures := install.Failures(err)
	if len(failures) != 1 {
		t.Fatalf("want one failure, got %v", err)
	}
	return failures[0]
}

func passes(t testing.TB, seen *changes, node string, states ...string) {
	t.Helper()
	for _, state := range states {
		if !slices.Contains(seen.of(node), state) {
			t.Errorf("%s never came to %q: %q", node, state, seen.of(node))
		}
	}
}

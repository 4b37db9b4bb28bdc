//go:build moto || smoke

package provider_test

import (
	"context"
	"testing"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// preflight plans an environment file under that name.
func preflight(ctx context.Context, t *testing.T, e *engine.Engine, name, yaml string) *engine.Plan {
	t.Helper()
	file, err := formats.Parse(name+".yaml", []byte(yaml), formats.Overrides{Name: name})
	if err != nil {
		t.Fatal(err)
	}
	plan, err := e.Preflight(ctx, engine.Target{}, file)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

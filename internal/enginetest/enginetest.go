// Package enginetest gives tests the real engine, provider and store on a simulated account.
package enginetest

import (
	"path/filepath"
	"testing"

	"github.com/zonedeck/zonedeck/internal/app"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/provider"
)

// New returns an engine with an empty home, on a new account whose default region is us-west-2.
func New(tb testing.TB, c ec2sim.Conditions) (*engine.Engine, *ec2sim.Sim) {
	sim := ec2sim.New(c)
	return On(tb, sim), sim
}

// On returns an engine with an empty home on an existing account, as another computer would have.
func On(tb testing.TB, sim *ec2sim.Sim) *engine.Engine {
	home := tb.TempDir()
	return app.New(provider.Through(sim, app.DemoRegion, nil), home, filepath.Join(home, "cache"))
}

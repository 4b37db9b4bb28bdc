package engine

import (
	"context"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/preflight"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (e *Engine) checker() preflight.Checker {
	return preflight.Checker{
		Catalogue: e.reader(), Refusals: e.Store.Refusals, CheckDialer: e.Dialer.Check, Rehearse: rehearseNetwork,
		CheckPlugin: e.Dialer.CheckSessions,
	}
}

// Preflight runs every check that comes before the first write. The file's region, if any, wins over the target's.
func (e *Engine) Preflight(ctx context.Context, t Target, file *spec.File) (*Plan, error) {
	return e.withDefaults(ctx, t, file, func(file *spec.File) (*Plan, error) { return e.checker().Plan(ctx, t, file) })
}

// Demands resolves each pool's template or requirements to types, for a front end that places them itself.
func (e *Engine) Demands(ctx context.Context, t Target, env spec.Environment) ([]placement.Demand, error) {
	return e.checker().Demands(ctx, t, env)
}

// PlaceFile runs only the part of the pre-flight that chooses zones, for a file that another tool will build.
func (e *Engine) PlaceFile(ctx context.Context, t Target, env spec.Environment) (placement.Choice, error) {
	return e.checker().Place(ctx, t, env)
}

// Doctor checks this computer and the account. It writes nothing to AWS.
func (e *Engine) Doctor(ctx context.Context, t Target) []Check {
	return e.DoctorFor(ctx, t, cloud.Needs{})
}

// DoctorFor is Doctor for another form of the policy.
func (e *Engine) DoctorFor(ctx context.Context, t Target, needs cloud.Needs) []Check {
	environments, err := e.List()
	database := preflight.Judge("database", err, Fail, text.Count(len(environments), "environment"))
	return append([]Check{database}, e.checker().Doctor(ctx, t, needs)...)
}

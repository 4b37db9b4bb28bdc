package simulation

import (
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// verb says what a command may do, and what it promises by its exit code.
type verb string

const (
	creates   verb = "create"
	resumes   verb = "resume"
	deletes   verb = "delete"
	collects  verb = "gc"
	adopts    verb = "adopt"
	extends   verb = "extend"
	refreshes verb = "refresh"
	stops     verb = "stop"
	starts    verb = "start"
)

// command is what a process does. The snapshot is what it shows the user.
type command struct {
	verb verb
	do   func(context.Context, *engine.Engine) (engine.Snapshot, error)
}

func create(env spec.Environment, options engine.CreateOptions) command {
	return command{creates, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
		checked, err := env.Checked()
		if err != nil {
			panic(fmt.Sprintf("the story made a bad environment: %v", err))
		}
		plan, err := e.Preflight(ctx, engine.Target{}, &spec.File{Environment: checked})
		if err != nil {
			return engine.Snapshot{}, err
		}
		return e.Create(ctx, plan, options, nil)
	}}
}

func resume(options engine.CreateOptions) command {
	return command{resumes, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
		return e.Resume(ctx, "", name, options, nil)
	}}
}

func adopt(region, id string) command {
	return command{adopts, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
		return e.Adopt(ctx, engine.Target{Region: region}, id, "")
	}}
}

var remove = command{deletes, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	return e.Delete(ctx, "", name, nil)
}}

var collect = command{collects, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	discovery, err := e.Discover(ctx, engine.Target{}, false)
	if expired := discovery.Expired(false); len(expired) > 0 { // no neighbour has a ttl
		return e.Collect(ctx, "", expired[0], nil)
	}
	return engine.Snapshot{}, err
}}

var extend = command{extends, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	return e.Extend(ctx, "", name, spec.Duration(time.Hour))
}}

var refresh = command{refreshes, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	return e.Refresh(ctx, "", name)
}}

var stop = command{stops, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	return e.Stop(ctx, "", name, nil)
}}

var start = command{starts, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
	return e.Start(ctx, "", name, nil)
}}

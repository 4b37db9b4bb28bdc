package engine

import (
	"context"
	"errors"

	"github.com/zonedeck/zonedeck/internal/engine/access"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/engine/survey"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// change is something done to a living environment.
type change func(context.Context, *journal.Run) error

// operate claims a living environment, brings its record up to date and changes it.
func (e *Engine) operate(ctx context.Context, profile, name string, observe Observer, do change) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	if rec.Goal == record.Down {
		return rec.Snapshot(false), rec.GoneError()
	}
	r, err := e.observedRun(ctx, profile, rec, observe)
	if err != nil {
		return rec.Snapshot(false), err
	}
	err = do(ctx, r)
	if err == nil {
		_ = deadline.Follow(ctx, r) // the next comparison with AWS would find it too
	}
	return r.Result(), account.Advise(err, r.Cloud.Profile())
}

// Stop stops every machine and waits until they have.
func (e *Engine) Stop(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, pools.Stop)
}

// Start starts the stopped machines and waits until they run. They get new public addresses.
func (e *Engine) Start(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, pools.Start)
}

// AllowMe opens SSH to today's address in place of our own earlier one. The snapshot's CallerCIDR is the address.
func (e *Engine) AllowMe(ctx context.Context, profile, name string) (Snapshot, error) {
	return e.operate(ctx, profile, name, nil, access.AllowMe)
}

// Extend adds to the deadline, or to now if that has passed.
func (e *Engine) Extend(ctx context.Context, profile, name string, more spec.Duration) (Snapshot, error) {
	extend := func(ctx context.Context, r *journal.Run) error { return deadline.Extend(ctx, r, more) }
	s, err := e.operate(ctx, profile, name, nil, extend)
	if !errors.Is(err, record.ErrLocked) {
		return s, err
	}
	// A repair may wait for hours, and the healthy machines must not expire meanwhile.
	// Only the tags are written, and the repair reads the new deadline from them.
	s, _ = e.Get(name)
	if !s.IsProtected() || s.Goal == record.Down {
		return s, err
	}
	drift, err := survey.Compare(ctx, e.reader(), profile, &s.Record)
	if err != nil {
		return s, err
	}
	drift.Apply(&s.Record)
	err = extend(ctx, journal.New(journal.Tools{Cloud: drift.Cloud, Observe: func(Snapshot) {}}, &s.Record))
	return s, account.Advise(err, drift.Cloud.Profile())
}

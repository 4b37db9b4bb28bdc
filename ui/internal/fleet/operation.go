package fleet

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Verb names an operation as it reads while under way.
type Verb string

// The operations.
const (
	Creating   Verb = "creating"
	Resuming   Verb = "resuming"
	Repairing  Verb = "repairing"
	Installing Verb = "installing"
	Deleting   Verb = "deleting"
	Stopping   Verb = "stopping"
	Starting   Verb = "starting"
	Extending  Verb = "extending"
	Retiming   Verb = "retiming"
	Growing    Verb = "growing"
	Shrinking  Verb = "shrinking"
	Allowing   Verb = "allowing"
)

// RollsBack reports whether cancelling the operation removes the environment,
// which never holds for one that has been ready.
func (v Verb) RollsBack() bool { return v == Creating || v == Resuming }

// Stepwise reports whether the operation has steps to watch.
func (v Verb) Stepwise() bool {
	return v.RollsBack() || v == Repairing || v == Installing || v == Growing || v == Deleting
}

// Work is the engine's side of an operation.
type Work func(context.Context, engine.Observer) (engine.Snapshot, error)

// Operation is a change that this process is making, or has made, to one environment.
// Its exported fields belong to the interface's goroutine.
type Operation struct {
	Verb           Verb
	Started, Ended time.Time
	Err            error

	name   string
	shown  engine.Snapshot
	cancel context.CancelFunc

	latest  atomic.Pointer[engine.Snapshot] // nil until the engine has reported
	changed chan struct{}
	done    chan struct{} // once it is closed, result and crashed may be read
	result  error
	crashed bool
}

// begin runs work on a context of its own, since it must outlast the interface in order to clean up.
func begin(verb Verb, s engine.Snapshot, work Work) *Operation {
	ctx, cancel := context.WithCancel(context.Background())
	op := &Operation{
		Verb: verb, Started: time.Now(), name: s.Name, shown: s, cancel: cancel,
		changed: make(chan struct{}, 1), done: make(chan struct{}),
	}
	go func() {
		defer close(op.done)
		defer cancel()
		defer func() {
			if cause := recover(); cause != nil {
				op.crashed, op.result = true, fmt.Errorf("panic: %v\n%s\n%w", cause, debug.Stack(), op.leftBehind())
			}
		}()
		last, err := work(ctx, op.observe)
		op.result = err
		if last.ID != "" {
			op.latest.Store(&last)
		}
	}()
	return op
}

// observe runs under the engine's lock, so it keeps only the latest snapshot and never waits.
func (op *Operation) observe(s engine.Snapshot) {
	op.latest.Store(&s)
	select {
	case op.changed <- struct{}{}:
	default:
	}
}

// await blocks until there is news, and reports whether the operation has ended.
func (op *Operation) await() bool {
	select {
	case <-op.changed:
		return false
	case <-op.done:
		return true
	}
}

// Running reports whether the operation is under way. A nil one is not.
func (op *Operation) Running() bool { return op != nil && op.Ended.IsZero() }

// Cancel interrupts the operation. A create then rolls back.
func (op *Operation) Cancel() { op.cancel() }

func (op *Operation) leftBehind() error {
	err := outcome.Errorf(outcome.Remains, "%s was interrupted while %s, and may be billing", op.name, op.Verb)
	switch latest := op.latest.Load(); {
	case op.Verb.RollsBack():
		return record.ResumeOrDelete(op.name).On(err)
	case (op.Verb.Stepwise() || op.Verb == Shrinking) && latest != nil:
		return latest.Finish().On(err)
	}
	return outcome.With(err, "See where it stands with: %s", outcome.Describe(op.name))
}

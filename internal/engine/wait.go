package engine

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	// settling is how long EC2's reads may lag behind a write.
	settling = 10 * time.Second
	// freshFor is how long NotFound on a new ID is put down to lag, when that ID is needed to go on.
	freshFor = 2 * time.Minute
	// outageLimit is how long AWS may be out of reach, and throttleLimit how long it may throttle one call.
	outageLimit   = time.Minute
	throttleLimit = 5 * time.Minute
	// bootLimit bounds the wait for something to become ready, and shutdownLimit the wait for it to go.
	bootLimit     = 15 * time.Minute
	shutdownLimit = 30 * time.Minute
	// optionalLimit is how long a lookup that zonedeck can do without may take.
	optionalLimit = 3 * time.Second
)

func pollPace(name string) *wait.Backoff {
	return wait.NewBackoff(name, 250*time.Millisecond, 5*time.Second)
}

// future is a result that is being fetched.
type future[T any] struct {
	done  chan struct{}
	value T
	err   error
}

func start[T any](ctx context.Context, fetch func(context.Context) (T, error)) *future[T] {
	f := &future[T]{done: make(chan struct{})}
	go func() {
		defer close(f.done)
		f.value, f.err = fetch(ctx)
	}()
	return f
}

// optional starts a lookup that is dropped if it is slow.
func optional[T any](ctx context.Context, fetch func(context.Context) (T, error)) *future[T] {
	return start(ctx, func(ctx context.Context) (T, error) {
		ctx, cancel := context.WithTimeout(ctx, optionalLimit)
		defer cancel()
		return fetch(ctx)
	})
}

func (f *future[T]) wait() (T, error) {
	<-f.done
	return f.value, f.err
}

// orZero waits, and takes a failure for the zero value.
func (f *future[T]) orZero() (value T) {
	if v, err := f.wait(); err == nil {
		value = v
	}
	return value
}

// inParallel runs do on every item at once, and returns when all have finished.
func inParallel[T any](items []T, do func(i int, item T)) {
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { do(i, item) })
	}
	group.Wait()
}

// patience decides whether a failure is worth another try, from how long the failures have gone on.
type patience struct {
	since time.Time
	// fresh is when the newest resource that the call may depend on was made.
	fresh time.Time
}

func (p *patience) endures(err error) bool {
	if p.since.IsZero() {
		p.since = time.Now()
	}
	switch cloud.KindOf(err) {
	case cloud.Throttled:
		return time.Since(p.since) < throttleLimit
	case cloud.Unreachable, cloud.Unanswered:
		return time.Since(p.since) < outageLimit
	case cloud.NotFound:
		return time.Since(p.fresh) < freshFor
	default:
		return false
	}
}

// persist repeats a write that is safe to repeat until it succeeds or fails for good.
func persist(ctx context.Context, name string, fresh time.Time, write func() error) error {
	pace, p := pollPace(name), patience{fresh: fresh}
	for {
		if err := write(); err == nil || !p.endures(err) {
			return err
		}
		if err := pace.Wait(ctx); err != nil {
			return err
		}
	}
}

// poll calls check, quickly at first, until it is done. It rides out a short outage.
func poll(ctx context.Context, what string, limit time.Duration, check func() (done bool, err error)) error {
	pace, deadline := pollPace(what), time.Now().Add(limit)
	var p patience
	for {
		done, err := check()
		switch {
		case err != nil && !p.endures(err):
			return err
		case err == nil && done:
			return nil
		case err == nil:
			p = patience{}
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up after %.0f minutes of waiting for %s", limit.Minutes(), what)
		}
		if err := pace.Wait(ctx); err != nil {
			return err
		}
	}
}

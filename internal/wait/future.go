package wait

import (
	"context"
	"sync"
	"time"
)

// OptionalLimit is how long a lookup that zonedeck can do without may take.
const OptionalLimit = 3 * time.Second

// Future is a result that is being fetched.
type Future[T any] struct {
	done  chan struct{}
	value T
	err   error
}

// Start fetches in the background.
func Start[T any](ctx context.Context, fetch func(context.Context) (T, error)) *Future[T] {
	f := &Future[T]{done: make(chan struct{})}
	go func() {
		defer close(f.done)
		f.value, f.err = fetch(ctx)
	}()
	return f
}

// Optional starts a lookup that is dropped if it is slow.
func Optional[T any](ctx context.Context, fetch func(context.Context) (T, error)) *Future[T] {
	return Start(ctx, func(ctx context.Context) (T, error) {
		ctx, cancel := context.WithTimeout(ctx, OptionalLimit)
		defer cancel()
		return fetch(ctx)
	})
}

// Get waits for the result.
func (f *Future[T]) Get() (T, error) {
	<-f.done
	return f.value, f.err
}

// Within is Get for a caller that may give up before the others who wait for it.
func (f *Future[T]) Within(ctx context.Context) (none T, err error) {
	select {
	case <-f.done:
		return f.value, f.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// OrZero waits, and takes a failure for the zero value.
func (f *Future[T]) OrZero() (value T) {
	if v, err := f.Get(); err == nil {
		value = v
	}
	return value
}

// Each runs do on every item at once, and returns when all have finished.
func Each[T any](items []T, do func(i int, item T)) {
	var group sync.WaitGroup
	for i, item := range items {
		group.Go(func() { do(i, item) })
	}
	group.Wait()
}

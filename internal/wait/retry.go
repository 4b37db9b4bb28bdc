// Package wait paces retries and polls, knows how long AWS may take, and runs lookups side by side.
package wait

import (
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

const (
	// Settling is how long EC2's reads usually lag behind a write, at most.
	Settling = 10 * time.Second
	// FreshFor is how long NotFound on a new ID is put down to lag.
	FreshFor = 2 * time.Minute
	// BootLimit bounds the wait for something to become ready.
	BootLimit = 15 * time.Minute
	// ShutdownLimit bounds the wait for something to go.
	ShutdownLimit = 30 * time.Minute

	// outageLimit is how long AWS may be out of reach, and throttleLimit how long it may throttle one call.
	outageLimit   = time.Minute
	throttleLimit = 5 * time.Minute
)

// Pace is the backoff of a poll: quick at first, and then every few seconds.
func Pace(name string) *Backoff { return NewBackoff(name, 250*time.Millisecond, 5*time.Second) }

// Patience decides whether a failure is worth another try, from how long the failures have gone on.
type Patience struct {
	Since time.Time
	// Fresh is when the newest resource that the call may depend on was made.
	Fresh time.Time
}

// Endures reports whether to try again.
func (p *Patience) Endures(err error) bool {
	if p.Since.IsZero() {
		p.Since = time.Now()
	}
	switch cloud.KindOf(err) {
	case cloud.Throttled:
		return time.Since(p.Since) < throttleLimit
	case cloud.Unreachable, cloud.Unanswered:
		return time.Since(p.Since) < outageLimit
	case cloud.NotFound:
		return time.Since(p.Fresh) < FreshFor
	default:
		return false
	}
}

// Persist repeats a call that is safe to repeat until it succeeds or fails for good.
func Persist(ctx context.Context, name string, fresh time.Time, call func() error) error {
	pace, p := Pace(name), Patience{Fresh: fresh}
	for {
		if err := call(); err == nil || !p.Endures(err) {
			return err
		}
		if err := pace.Wait(ctx); err != nil {
			return err
		}
	}
}

// Poll calls check until it is done. It rides out a short outage.
func Poll(ctx context.Context, what string, limit time.Duration, check func() (done bool, err error)) error {
	pace, deadline := Pace(what), time.Now().Add(limit)
	var p Patience
	for {
		done, err := check()
		switch {
		case err != nil && !p.Endures(err):
			return err
		case err == nil && done:
			return nil
		case err == nil:
			p = Patience{}
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("gave up after %.0f minutes of waiting for %s", limit.Minutes(), what)
		}
		if err := pace.Wait(ctx); err != nil {
			return err
		}
	}
}

package wait

import (
	"context"
	"hash/fnv"
	"math/rand/v2"
	"time"
)

// Backoff yields pauses that grow by half each time, up to a limit, with jitter.
type Backoff struct {
	next, limit time.Duration
	jitter      *rand.Rand
}

// NewBackoff starts at first. The jitter is seeded by the clock and the name, not by
// the system, so that a run under a fake clock repeats exactly.
func NewBackoff(name string, first, limit time.Duration) *Backoff {
	hash := fnv.New64a()
	hash.Write([]byte(name))
	return &Backoff{first, limit, rand.New(rand.NewPCG(uint64(time.Now().UnixNano()), hash.Sum64()))}
}

// Next returns the coming pause: between half of the present step and all of it.
func (b *Backoff) Next() time.Duration {
	step := b.next
	b.next = min(step*3/2, b.limit)
	return step/2 + time.Duration(b.jitter.Int64N(int64(step/2)+1))
}

// Wait sleeps for the next pause.
func (b *Backoff) Wait(ctx context.Context) error { return Sleep(ctx, b.Next()) }

// Sleep waits for d, or returns the context's error as soon as it ends.
func Sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}

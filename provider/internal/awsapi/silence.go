package awsapi

import (
	"sync"
	"time"
)

// Limits on single calls add up, so these count from the moment that an endpoint fell silent.
const (
	// lastTryAt is when calls that hang are ended, so that a fresh one can find an outage of a minute over.
	lastTryAt = 62 * time.Second
	giveUpAt  = 72 * time.Second
	// shortestTry is the least time that a call gets, however late it starts.
	shortestTry = 3 * time.Second
	// restFor is how long calls then fail at once: enough for a command to wind up. A UI tries afresh after it.
	restFor = 30 * time.Second
	// idleAfter is the longest pause between two calls of one wait.
	idleAfter = 15 * time.Second
)

// silence watches for how long an endpoint has been asked without answering.
type silence struct {
	mu       sync.Mutex
	inFlight int
	since    time.Time
	// missed is when a call last ended unanswered, or zero if one has been answered since.
	missed time.Time
	gaveUp time.Time
}

// begin returns how long a call may take, or false if it should not be made.
func (s *silence) begin() (limit time.Duration, ok bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.resting() {
		return 0, false
	}
	if s.inFlight == 0 && time.Since(s.missed) > idleAfter {
		s.since = time.Now()
	}
	s.inFlight++
	lasted, until := time.Since(s.since), giveUpAt
	if lasted < lastTryAt {
		until = lastTryAt
	}
	return min(callLimit, max(until-lasted, shortestTry)), true
}

// end notes how a call went, and reports whether the endpoint is now given up on.
func (s *silence) end(began time.Time, answered bool) (gaveUp bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inFlight--
	if answered {
		s.since = time.Now()
		s.missed, s.gaveUp = time.Time{}, time.Time{}
		return false
	}
	s.missed = time.Now()
	// Only a last try counts: the time alone also passes while this process is suspended.
	if began.Sub(s.since) >= lastTryAt && time.Since(s.since) >= giveUpAt {
		s.gaveUp = time.Now()
	}
	return s.resting()
}

func (s *silence) resting() bool { return time.Since(s.gaveUp) < restFor }

// silenceOf returns the watch on a service's endpoint. Each has its own, since a firewall may pass only some.
func (s *session) silenceOf(service string) *silence {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.silences[service] == nil {
		s.silences[service] = &silence{}
	}
	return s.silences[service]
}

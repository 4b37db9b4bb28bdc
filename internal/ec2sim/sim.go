// Package ec2sim simulates the parts of EC2, IAM, EKS, Scheduler, SSM, STS, Service Quotas, Elastic Load
// Balancing and the Price List API that zonedeck uses. It speaks their wire protocols, so the real
// SDK clients run against it with their own paging, retries and error parsing.
//
// A [Sim] starts no goroutine: resources move on when the next call finds that
// their time has come. It therefore runs unchanged on testing/synctest's clock,
// and the same calls always give the same IDs.
//
// An account starts empty, without even a default VPC.
package ec2sim

import (
	"slices"
	"sync"
)

// Sim is a simulated AWS. It is safe for concurrent use.
type Sim struct {
	store    store
	keepsLog bool

	mu         sync.Mutex
	conditions Conditions // its slices and maps are never changed in place
	calls      []Call
	requests   int
}

// store holds the world and gives one caller at a time access to it.
type store interface {
	update(change func(*world)) error
}

type memoryStore struct {
	mu    sync.Mutex
	world world
}

func (m *memoryStore) update(change func(*world)) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	change(&m.world)
	return nil
}

// New returns a simulator that keeps its world in memory.
func New(c Conditions) *Sim {
	return &Sim{store: &memoryStore{}, keepsLog: true, conditions: c.clone()}
}

// Set changes the conditions of later calls. The function must not use the Sim.
func (s *Sim) Set(change func(*Conditions)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	next := s.conditions.clone()
	change(&next)
	s.conditions = next.clone()
}

// Calls returns every AWS call that has arrived, in the order that they were answered.
func (s *Sim) Calls() []Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.calls)
}

func (s *Sim) current() Conditions {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.conditions.withDefaults()
}

// record logs a call and returns its number.
func (s *Sim) record(call Call) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.keepsLog {
		s.calls = append(s.calls, call)
	}
	s.requests++
	return s.requests
}

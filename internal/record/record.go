// Package record defines what is stored about an environment. The record is the
// engine's journal: all that a later process needs in order to finish or undo the work.
//
// Its JSON is a released format. An older zonedeck drops the fields that it does not
// know whenever it writes, so a field that must not be lost has to count in Format.
package record

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
)

// Goal is the direction that the environment is moving in.
type Goal string

// The goals.
const (
	Up   Goal = "up"
	Down Goal = "down"
)

// Status is what a user is told of an environment.
type Status string

// The statuses. A record's Phase is one of the first five; the rest are worked out when it is read.
const (
	Creating Status = "creating"
	Ready    Status = "ready"
	Failed   Status = "failed"
	Deleting Status = "deleting"
	Deleted  Status = "deleted"

	Stopped     Status = "stopped"
	Degraded    Status = "degraded"
	Expired     Status = "expired"
	Interrupted Status = "interrupted"
)

// Record is one environment.
type Record struct {
	Version int `json:"version"`
	// Revision rises with every write, so that a slow reader cannot undo a later change.
	Revision int    `json:"revision"`
	ID       string `json:"id"`
	Name     string `json:"name"`
	Account  string `json:"account"`
	Region   string `json:"region"`
	Owner    string `json:"owner"`
	Profile  string `json:"profile,omitempty"`
	Adopted  bool   `json:"adopted,omitempty"`

	Goal  Goal   `json:"goal"`
	Phase Status `json:"phase"`
	Error string `json:"error,omitempty"`

	Created time.Time `json:"created"`
	// Readied is when it was first ready. From then on it may hold someone's work, and is never rolled back or moved.
	Readied  time.Time `json:"readied,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	Expires  time.Time `json:"expires,omitzero"`
	Observed time.Time `json:"observed,omitzero"` // when the nodes were last compared with AWS
	RetryAt  time.Time `json:"retryAt,omitzero"`  // when the next round starts, while waiting for capacity

	Plan  Plan     `json:"plan"`
	Zones []string `json:"zones"` // in use now; the plan has where it started
	Steps []Step   `json:"steps"`
	// Borrowed is what the environment uses but did not make. No step ever holds one.
	Borrowed []cloud.Borrowed `json:"borrowed,omitempty"`
	// Attempts numbers the tries of all steps together, so that a number is never used twice.
	Attempts int    `json:"attempts"`
	Nodes    []Node `json:"nodes"`
	// Refusals are the launches that EC2 turned down in the present round.
	Refusals []Refusal `json:"refusals,omitempty"`
	// Strays were made, then abandoned by a failover.
	Strays []Stray `json:"strays,omitempty"`
	// Untidy is set while something may bear the environment's tag that no step accounts for.
	Untidy   bool      `json:"untidy,omitempty"`
	Removals []Removal `json:"removals,omitempty"`
	// Unswept has the kinds that a delete was not allowed to search for.
	Unswept []cloud.Kind `json:"unswept,omitempty"`
	// Missing names the parts of the network that AWS no longer lists.
	Missing []string `json:"missing,omitempty"`
	// CallerCIDR is the address of our own that SSH is open to.
	CallerCIDR string `json:"callerCidr,omitempty"`
	Spent      Spent  `json:"spent"`
}

// StepState is how far a step has come.
type StepState string

// The step states.
const (
	StepWaiting StepState = "waiting"
	StepWriting StepState = "writing"
	StepMade    StepState = "made" // AWS has accepted it, and it is not ready yet
	StepDone    StepState = "done"
	StepFailed  StepState = "failed"
)

// Step is one write to AWS.
type Step struct {
	Key     string     `json:"key"`
	Label   string     `json:"label"`
	Kind    cloud.Kind `json:"kind,omitempty"` // empty if it only changes other resources
	State   StepState  `json:"state"`
	Attempt int        `json:"attempt"`
	IDs     []string   `json:"ids,omitempty"`
	// Doubt is when a write was last sent whose outcome is not known. It is committed before the write.
	Doubt    time.Time `json:"doubt,omitzero"`
	Started  time.Time `json:"started,omitzero"`
	Made     time.Time `json:"made,omitzero"`
	Finished time.Time `json:"finished,omitzero"`
	Error    string    `json:"error,omitempty"`
	Launch   Launch    `json:"launch,omitzero"`
}

// Launch is the part of a step that starts machines. It is fixed while the step
// is in doubt, because a client token is only good for the very same request.
type Launch struct {
	Pool    string         `json:"pool"`
	Count   int            `json:"count"`
	Slot    placement.Slot `json:"slot,omitzero"` // empty until it is placed, and after a refusal
	Expires time.Time      `json:"expires,omitzero"`
	// Home is the zone that a share of a spread pool prefers, or that a repair must stay in.
	Home     string   `json:"home,omitempty"`
	Replaces []string `json:"replaces,omitempty"` // the IDs of lost nodes
}

// Refusal is a launch that EC2 turned down.
type Refusal struct {
	placement.Slot
	Pool    string    `json:"pool"`
	Code    string    `json:"code"`
	Message string    `json:"message"`
	At      time.Time `json:"at"`
	// Quota is the code of the vCPU quota that refused it, if one did. That holds in every zone.
	Quota string `json:"quota,omitempty"`
}

// Stray is a resource that is no longer wanted.
type Stray struct {
	Kind cloud.Kind `json:"kind"`
	ID   string     `json:"id"`
	Made time.Time  `json:"made"`
	// Released is set once an instance has been told to terminate.
	Released bool `json:"released,omitempty"`
	// SpotQuota is the code of the quota that a spot instance counts against, even for a while after that.
	SpotQuota string `json:"spotQuota,omitempty"`
}

// RemovalState is how far the deletion of one resource has come.
type RemovalState string

// The removal states.
const (
	RemovalWaiting RemovalState = "waiting"
	RemovalGoing   RemovalState = "going"
	RemovalGone    RemovalState = "gone"
	RemovalStuck   RemovalState = "stuck"
)

// Removal is one line of a delete's progress, and then of its receipt.
type Removal struct {
	Kind     cloud.Kind   `json:"kind"`
	ID       string       `json:"id"`
	State    RemovalState `json:"state"`
	Started  time.Time    `json:"started,omitzero"`
	Finished time.Time    `json:"finished,omitzero"`
	Error    string       `json:"error,omitempty"`
}

// Node is one machine.
type Node struct {
	ID        string      `json:"id"`
	Name      string      `json:"name"` // the pool's name and a number, such as workers-2
	Pool      string      `json:"pool"`
	Type      string      `json:"type"`
	Zone      string      `json:"zone"`
	State     cloud.State `json:"state"`
	Reason    string      `json:"reason,omitempty"` // why it ended
	PrivateIP string      `json:"privateIp"`
	PublicIP  string      `json:"publicIp,omitempty"`
	User      string      `json:"user"`
	Spot      bool        `json:"spot,omitempty"`
	DiskGiB   int         `json:"diskGiB,omitempty"`
	Launched  time.Time   `json:"launched"`
	Price     *float64    `json:"pricePerHour,omitempty"` // nil if unknown
}

// Step returns the step with that key, or nil.
func (r *Record) Step(key string) *Step {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Key == key }); i >= 0 {
		return &r.Steps[i]
	}
	return nil
}

// Node returns the node with that instance ID, or nil.
func (r *Record) Node(id string) *Node {
	if i := slices.IndexFunc(r.Nodes, func(n Node) bool { return n.ID == id }); i >= 0 {
		return &r.Nodes[i]
	}
	return nil
}

// IDs lists what the steps have made of one kind.
func (r *Record) IDs(kind cloud.Kind) []string {
	var ids []string
	for i := range r.Steps {
		if r.Steps[i].Kind == kind {
			ids = append(ids, r.Steps[i].IDs...)
		}
	}
	return ids
}

// LiveNodes lists the machines that have not ended.
func (r *Record) LiveNodes() []Node {
	return slices.DeleteFunc(slices.Clone(r.Nodes), func(n Node) bool { return n.State.Ending() })
}

// EverReady reports whether the environment may hold someone's work.
func (r *Record) EverReady() bool { return !r.Readied.IsZero() }

// Busy reports whether the record claims that an operation is under way.
func (r *Record) Busy() bool { return r.Phase == Creating || r.Phase == Deleting }

// PastDeadline reports whether the ttl has run out.
func (r *Record) PastDeadline(now time.Time) bool {
	return !r.Expires.IsZero() && !now.Before(r.Expires)
}

// Clone returns a copy that later changes do not reach. It shares the plan and
// the slices inside steps, which are replaced whole and never changed in place.
func (r *Record) Clone() Record {
	c := *r
	c.Zones, c.Steps, c.Nodes = slices.Clone(r.Zones), slices.Clone(r.Steps), slices.Clone(r.Nodes)
	c.Refusals, c.Strays, c.Removals = slices.Clone(r.Refusals), slices.Clone(r.Strays), slices.Clone(r.Removals)
	return c
}

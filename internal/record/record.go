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
	// Protected is since when it may hold someone's work. From then on it is never rolled back or moved.
	// Its JSON name is that of format 1, in which this and Readied were one fact.
	Protected time.Time `json:"readied,omitzero"`
	// Readied is when all that was asked for first stood.
	Readied  time.Time `json:"firstReady,omitzero"`
	Ended    time.Time `json:"ended,omitzero"`
	Expires  time.Time `json:"expires,omitzero"`
	Observed time.Time `json:"observed,omitzero"` // when the nodes were last compared with AWS
	RetryAt  time.Time `json:"retryAt,omitzero"`  // when the next round starts, while waiting for capacity

	Moves Moves `json:"deadlineMoves,omitzero"`

	Plan  Plan     `json:"plan"`
	Zones []string `json:"zones"` // in use now; the plan has where it started
	// Regions has the plan for each region that it may go to, best first, until it is ready.
	// It is empty for one region.
	Regions []Regional `json:"regions,omitempty"`
	// Left are the regions that it has moved on from, oldest first. It is replaced whole.
	Left []Departure `json:"left,omitempty"`
	// Wanted is how many machines each pool should have. It is replaced whole, never changed in place.
	Wanted map[string]int `json:"wanted,omitempty"`
	Steps  []Step         `json:"steps"`
	// Borrowed is what the environment uses but did not make. No step ever holds one.
	Borrowed []cloud.Borrowed `json:"borrowed,omitempty"`
	// Attempts numbers the tries of all steps together, so that a number is never used twice.
	Attempts int    `json:"attempts"`
	Nodes    []Node `json:"nodes"`
	// Cluster is the EKS control plane, once that is ready. It is replaced whole.
	Cluster *cloud.ControlPlane `json:"cluster,omitempty"`
	// Refusals are the launches that EC2 turned down in the present round.
	Refusals []Refusal `json:"refusals,omitempty"`
	// Strays were made, then abandoned by a failover.
	Strays []Stray `json:"strays,omitempty"`
	// Untidy is set while something may bear the environment's tag that no step accounts for.
	Untidy   bool      `json:"untidy,omitempty"`
	Removals []Removal `json:"removals,omitempty"`
	// Unswept has the kinds that a delete was not allowed to search for.
	Unswept []cloud.Kind `json:"unswept,omitempty"`
	// Untouched is what its Kubernetes cluster made that a delete leaves: volumes, and more in a borrowed VPC.
	Untouched []Stray `json:"untouched,omitempty"`
	// Missing names the parts of the network that AWS no longer lists.
	Missing []string `json:"missing,omitempty"`
	// CallerCIDR is the address of our own that SSH is open to.
	CallerCIDR string `json:"callerCidr,omitempty"`
	Spent      Spent  `json:"spent"`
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
	// Region is empty while it is the record's own.
	Region string `json:"region,omitempty"`
	// RulesOut is set if waiting cannot help, and says what is ruled out.
	RulesOut RuledOut `json:"rulesOut,omitempty"`
	Advice   string   `json:"advice,omitempty"`
}

// RuledOut is how far a lasting refusal reaches.
type RuledOut string

// What a refusal can rule out.
const (
	TypeRuledOut   RuledOut = "type"   // for its pool, in every zone
	ZoneRuledOut   RuledOut = "zone"   // for every pool; the refusal's Type then names what the zone lacks
	RegionRuledOut RuledOut = "region" // for every pool; the refusal's Zone is then the region
)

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
	// Seen is set once a read has shown the resource, so that its absence is no longer put down to its being new.
	Seen bool `json:"seen,omitempty"`
}

// Step returns the step with that key, or nil.
func (r *Record) Step(key string) *Step {
	if i := slices.IndexFunc(r.Steps, func(s Step) bool { return s.Key == key }); i >= 0 {
		return &r.Steps[i]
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

// IsProtected reports whether the environment may hold someone's work, and so may not be rolled back or moved.
func (r *Record) IsProtected() bool { return !r.Protected.IsZero() }

// Protect makes it so.
func (r *Record) Protect() {
	if !r.IsProtected() {
		r.Protected = time.Now()
	}
}

// EverReady reports whether all that was asked for has stood at some time.
func (r *Record) EverReady() bool { return !r.Readied.IsZero() }

// MarkReady says that all that was asked for stands.
func (r *Record) MarkReady() {
	r.Protect()
	r.Phase, r.Error, r.Regions = Ready, "", nil
	if !r.EverReady() {
		r.Readied = time.Now()
	}
}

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

package ec2sim

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// world is everything that calls can change. Fields are exported, here and in
// the resources, so that the demo can save them as JSON.
type world struct {
	Estates     []*estate
	Directories []*directory `json:",omitempty"`
}

// estate is what one account has in one region.
type estate struct {
	Account   string
	Region    string
	Resources resources // oldest first
	Tokens    []token
	Counters  map[string]int

	Clusters  []*cluster   `json:",omitempty"`
	Schedules []*schedule  `json:",omitempty"`
	Balancing []*balancing `json:",omitempty"`
}

func (w *world) estateOf(account, region string) *estate {
	for _, e := range w.Estates {
		if e.Account == account && e.Region == region {
			return e
		}
	}
	e := &estate{Account: account, Region: region, Counters: map[string]int{}}
	w.Estates = append(w.Estates, e)
	return e
}

func (e *estate) count(counter string) int {
	e.Counters[counter]++
	return e.Counters[counter]
}

// newID counts each prefix apart, so that an ID does not depend on how
// parallel calls for other kinds of resource happen to interleave.
func (e *estate) newID(prefix string) string {
	return fmt.Sprintf("%s-0%016x", prefix, catalog.Hash(e.Account+e.Region+prefix+strconv.Itoa(e.count(prefix))))
}

// newPublicIP cycles through the ranges reserved for documentation, so that
// nobody's attempt to connect can reach a real host.
func (e *estate) newPublicIP() string {
	const firstHost, hosts = 10, 245 // the default caller is 203.0.113.7
	networks := [...]string{"192.0.2", "198.51.100", "203.0.113"}
	n := e.count("public addresses") - 1
	return fmt.Sprintf("%s.%d", networks[n/hosts%len(networks)], firstHost+n%hosts)
}

// transient is a resource whose state changes with time.
type transient interface {
	resource
	// ripen makes the change that was due, and schedules the next if there is one.
	ripen(e *estate, due time.Time)
}

// retention is how long EC2 still lists what has ended.
const retention = time.Hour

// advance makes every change that has come due.
func (e *estate) advance(now time.Time) {
	for _, t := range all[transient](e) {
		for m := t.base(); !m.Due.IsZero() && !m.Due.After(now); {
			due := m.Due
			m.Due = time.Time{}
			t.ripen(e, due)
		}
	}
	e.advanceClusters(now)
	e.Tokens = slices.DeleteFunc(e.Tokens, func(t token) bool { return t.Expires.Before(now) })
}

// add gives a new resource its identity and stores it.
func add[T resource](r *request, res T, tags tags) T {
	m := res.base()
	m.ID = r.newID(kindFor[T]().prefix)
	m.Serial = r.count("resources")
	m.Tags = tags
	m.Created = r.now
	m.Visible = r.now.Add(r.conditions.Lag)
	r.Resources = append(r.Resources, res)
	return res
}

func (e *estate) remove(gone resource) {
	e.Resources = slices.DeleteFunc(e.Resources, func(res resource) bool { return res == gone })
}

// where returns the resources of a type that match, whether or not they are visible yet.
func where[T resource](e *estate, match func(T) bool) []T {
	var found []T
	for _, res := range e.Resources {
		if t, ok := res.(T); ok && match(t) {
			found = append(found, t)
		}
	}
	return found
}

func all[T resource](e *estate) []T {
	return where(e, func(T) bool { return true })
}

// first is the oldest of where's results.
func first[T resource](e *estate, match func(T) bool) (T, bool) {
	for _, res := range e.Resources {
		if t, ok := res.(T); ok && match(t) {
			return t, true
		}
	}
	var none T
	return none, false
}

func exists[T resource](e *estate, match func(T) bool) bool {
	_, ok := first(e, match)
	return ok
}

// byID is how resources refer to each other: unlike find, it does not lag.
func byID[T resource](e *estate, id string) (T, bool) {
	return first(e, func(t T) bool { return t.base().ID == id })
}

func (r *request) sees(res resource) bool { return !res.base().Visible.After(r.now) }

// find returns the resource that the caller names, if the caller can see it yet.
func find[T resource](r *request, id string) (T, error) {
	res, ok := byID[T](r.estate, id)
	if ok && r.sees(res) {
		return res, nil
	}
	var none T
	return none, kindFor[T]().notFound(id)
}

// findParam finds the resource that a required parameter names.
func findParam[T resource](r *request, name string) (T, error) {
	if err := r.require(name); err != nil {
		var none T
		return none, err
	}
	return find[T](r, r.text(name))
}

// findAll fails if any ID is unknown, as EC2's batches do.
func findAll[T resource](r *request, ids []string) ([]T, error) {
	var found []T
	for i, id := range ids {
		res, err := find[T](r, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(ids[:i], id) {
			found = append(found, res)
		}
	}
	return found, nil
}

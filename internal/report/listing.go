package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Order is how a list of environments is sorted.
type Order string

// The orders. Each puts first what most needs a look: the dearest, the oldest, the next to end.
const (
	ByName Order = "name"
	ByCost Order = "cost"
	ByAge  Order = "age"
	ByTTL  Order = "ttl"
)

// Orders lists them all, the default first.
func Orders() []Order { return []Order{ByName, ByCost, ByAge, ByTTL} }

// Compare is for a stable sort of a list that comes by name.
func (o Order) Compare(a, b *record.Record, now time.Time) int {
	switch o {
	case ByCost:
		first, second := CostOf(a, now), CostOf(b, now)
		return cmp.Or(dearer(first.PerHour, second.PerHour), dearer(first.SoFar, second.SoFar))
	case ByAge:
		return a.Created.Compare(b.Created)
	case ByTTL:
		return cmp.Compare(timeLeft(a, now), timeLeft(b, now))
	case ByName:
	}
	return 0
}

// dearer puts what is unknown last.
func dearer(a, b *float64) int {
	unknown := new(-1.0)
	return cmp.Compare(*cmp.Or(b, unknown), *cmp.Or(a, unknown))
}

func timeLeft(r *record.Record, now time.Time) time.Duration {
	if r.Expires.IsZero() || r.Goal == record.Down {
		return math.MaxInt64
	}
	return r.Expires.Sub(now)
}

// Matches reports whether each word of a filter is in the environment's name, status, place, types or owner.
func Matches(s *engine.Snapshot, filter string) bool {
	words := strings.Fields(strings.ToLower(filter))
	if len(words) == 0 {
		return true
	}
	facts := slices.Concat([]string{s.Name, string(s.Status), s.Region, OwnerName(s.Owner)}, s.Zones)
	for _, group := range Ran(&s.Record) {
		facts = append(facts, group.Type)
	}
	row := strings.ToLower(strings.Join(facts, " "))
	return !slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(row, word) })
}

// OwnerName is the user, or the session of a role, in an ARN.
func OwnerName(arn string) string { return arn[strings.LastIndex(arn, "/")+1:] }

// Ran counts the living machines or, once it is deleted, those that it had last. Before any, it is what is planned.
func Ran(r *record.Record) (groups Groups) {
	switch {
	case len(r.Nodes) == 0:
		return Planned(r)
	case r.Phase != record.Deleted:
		return Machines(r)
	}
	for _, node := range r.Nodes {
		groups = groups.With(node.Type, 1)
	}
	return groups
}

// Bill sums the costs of some environments.
type Bill struct{ PerHour, SoFar Total }

// Add takes in one environment.
func (b *Bill) Add(cost Cost) {
	b.PerHour.Add(cost.PerHour)
	b.SoFar.Add(cost.SoFar)
}

// Uncollected names the expired environments on this computer that a search for gc did not find, with the way to
// take them. Its wording is empty if there are none.
func Uncollected(local []engine.Snapshot, d engine.Discovery) outcome.Remedy {
	var places, names []string
	elsewhere := true
	for _, s := range local {
		found := slices.ContainsFunc(d.Found, func(f engine.Found) bool { return f.ID == s.ID })
		if s.Status == record.Expired && !found && d.Unanswered[s.Region] == nil {
			places, names = append(places, fmt.Sprintf("%s in %s", s.Name, s.Region)), append(names, s.Name)
			elsewhere = elsewhere && !slices.Contains(d.Regions, s.Region)
		}
	}
	if len(names) == 0 {
		return outcome.Remedy{}
	}
	way := outcome.Run(outcome.VerbGC, "--all-regions")
	if !elsewhere { // it is in another account, or only its record is left
		way = outcome.Run(outcome.VerbDelete, names...)
	}
	return outcome.Advise("Expired, but outside this search: "+text.And(text.Few(places, 5))+". Next: %s", way)
}

// Age is how long ago a found environment was made.
func Age(f engine.Found, now time.Time) string {
	if !f.Dated() {
		return "unknown"
	}
	return text.Span(now.Sub(f.Created))
}

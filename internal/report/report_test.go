package report

import (
	"slices"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

var now = time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC)

// lab is a ready environment of two machines, after a change.
func lab(change func(*record.Record)) engine.Snapshot {
	r := record.Record{Name: "lab", Goal: record.Up, Phase: record.Ready, Readied: now, Nodes: []record.Node{
		{ID: "i-1", Type: "m5.large", State: cloud.Ready},
		{ID: "i-2", Type: "g6.xlarge", State: cloud.Ready},
	}}
	change(&r)
	status, reason := r.Status(now, false)
	return engine.Snapshot{Record: r, Status: status, Reason: reason}
}

func TestNext(t *testing.T) {
	lose := func(r *record.Record) { r.Nodes[0].State = cloud.Terminated }
	stop := func(r *record.Record) { r.Nodes[1].State = cloud.Stopped }
	verb := func(c outcome.Command) string { return string(c.Verb) }
	for name, test := range map[string]struct {
		change func(*record.Record)
		want   string
	}{
		"ready":              {func(*record.Record) {}, ""},
		"one lost":           {lose, "resume, or delete"},
		"one stopped":        {stop, "start"},
		"lost and stopped":   {func(r *record.Record) { lose(r); stop(r) }, "resume, or delete"},
		"adopted, one lost":  {func(r *record.Record) { lose(r); r.Adopted = true }, "delete"},
		"adopted, none":      {func(r *record.Record) { r.Adopted, r.Nodes = true, nil }, "delete"},
		"network gone":       {func(r *record.Record) { r.Missing = []string{"nat-1"} }, "delete"},
		"expired":            {func(r *record.Record) { r.Expires = now }, "delete, or extend"},
		"interrupted create": {func(r *record.Record) { r.Phase = record.Creating }, "resume, or delete"},
		"interrupted delete": {func(r *record.Record) { r.Goal, r.Phase = record.Down, record.Deleting }, "delete"},
		"deleted":            {func(r *record.Record) { r.Goal, r.Phase = record.Down, record.Deleted }, ""},
	} {
		if got := Next(lab(test.change)).Say(verb); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestALostMachineIsGoneAndNotCounted(t *testing.T) {
	s := lab(func(r *record.Record) {
		r.Nodes[0].State = cloud.Terminated
		r.Steps = []record.Step{{Kind: cloud.Instance, IDs: []string{"i-1", "i-2"}}}
	})
	if got := Machines(&s.Record); !slices.Equal(got, Groups{{"g6.xlarge", 1}}) {
		t.Errorf("machines: %v", got)
	}
	want := []Resource{{Kind: cloud.Instance, ID: "i-1", Gone: true}, {Kind: cloud.Instance, ID: "i-2"}}
	if got := Resources(s); !slices.Equal(got, want) {
		t.Errorf("resources: %v", got)
	}
}

func TestATotalSaysWhenItIsOnlyAPart(t *testing.T) {
	for want, figures := range map[string][]*float64{
		"$1.50": {new(1.0), new(0.5)}, "over $1.00": {new(1.0), nil}, "unknown": {new(0.0), nil},
	} {
		var total Total
		for _, figure := range figures {
			total.Add(figure)
		}
		if got := total.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

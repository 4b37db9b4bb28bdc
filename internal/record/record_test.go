package record

import (
	"math"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

var noon = time.Date(2026, 1, 1, 12, 0, 0, 0, time.UTC)

// ready is an environment of two machines at $1 an hour each, with no disks or addresses.
func ready(change func(*Record)) *Record {
	r := &Record{Goal: Up, Phase: Ready, Protected: noon, Observed: noon, Spent: Spent{Until: noon}, Nodes: []Node{
		{ID: "i-a", Name: "a", State: cloud.Ready, Price: new(1.0)},
		{ID: "i-b", Name: "b", State: cloud.Ready, Price: new(1.0)},
	}}
	change(r)
	return r
}

func TestStatus(t *testing.T) {
	for _, test := range []struct {
		change func(*Record)
		owned  bool
		want   Status
		reason string
	}{
		{func(*Record) {}, false, Ready, ""},
		{func(r *Record) { r.Phase = Creating }, true, Creating, ""},
		{func(r *Record) { r.Phase = Creating }, false, Interrupted, "create"},
		{func(r *Record) { r.Phase, r.Goal = Deleting, Down }, false, Interrupted, "delete"},
		{func(r *Record) { r.Phase, r.Error = Failed, "why" }, false, Failed, "why"},
		{func(r *Record) { r.Expires, r.Nodes[0].State = noon, cloud.Terminated }, false, Expired, "ttl"},
		{
			func(r *Record) { r.Nodes[1].State, r.Nodes[1].Reason = cloud.ShuttingDown, "reclaimed" }, false, Degraded,
			"reclaimed",
		},
		{func(r *Record) { r.Missing = []string{"nat-1"} }, false, Degraded, "nat-1 is gone"},
		{func(r *Record) { r.Nodes[1].State = cloud.Stopped }, false, Degraded, "stopped: b"},
		{func(r *Record) { r.Nodes[0].State, r.Nodes[1].State = cloud.Stopping, cloud.Stopped }, false, Stopped, ""},
	} {
		status, reason := ready(test.change).Status(noon, test.owned)
		if status != test.want || !strings.Contains(reason, test.reason) {
			t.Errorf("got %s (%q), want %s (%q)", status, reason, test.want, test.reason)
		}
	}
}

func TestCostAfterTenHours(t *testing.T) {
	const unknown = -1
	nat := []Step{{Kind: cloud.NATGateway, IDs: []string{"nat-1"}}, {Kind: cloud.Address, IDs: []string{"eip-1"}}}
	for name, test := range map[string]struct {
		change         func(*Record)
		perHour, soFar float64
	}{
		"running":             {func(*Record) {}, 2, 20},
		"a price is unknown":  {func(r *Record) { r.Nodes[0].Price = nil }, unknown, unknown},
		"a disk bills on":     {func(r *Record) { r.Nodes = []Node{{State: cloud.Stopped, DiskGiB: 730}} }, 0.08, 0.8},
		"NAT outlives a ttl":  {func(r *Record) { r.Expires, r.Steps = noon.Add(time.Hour), nat }, unknown, 2.5},
		"seen after its time": {func(r *Record) { r.Expires = noon.Add(-time.Hour) }, 2, 20},
	} {
		r, now := ready(test.change), noon.Add(10*time.Hour)
		for i, got := range []*float64{r.PerHour(now), r.SoFar(now)} {
			if got == nil {
				got = new(float64(unknown))
			}
			if want := []float64{test.perHour, test.soFar}[i]; math.Abs(*got-want) > 1e-9 {
				t.Errorf("%s: figure %d is %v, want %v", name, i, *got, want)
			}
		}
	}
}

func TestMachinesThatOutliveTheirDeadlineAreCharged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		time.Sleep(time.Until(noon.Add(10 * time.Hour)))
		r := ready(func(r *Record) { r.Expires = noon.Add(time.Hour) })
		var running []cloud.Resource
		for _, node := range r.Nodes {
			running = append(running, cloud.Resource{ID: node.ID, State: cloud.Ready})
		}
		r.Spent = r.SpentBy(time.Now())
		r.UpdateNodes(running)
		if math.Abs(r.Spent.Dollars-20) > 1e-9 {
			t.Errorf("ten hours at $2 came to %v", r.Spent.Dollars)
		}
	})
}

package simulation

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// verb says what a command promises by its exit code.
type verb string

const (
	creates verb = "create"
	resumes verb = "resume"
	deletes verb = "delete"
	gcs     verb = "gc"
	manages verb = "manage"
)

// act runs a command on the user's computer, and checks every invariant afterwards.
func (w *world) act(v verb, f fate, c command) ending {
	w.t.Helper()
	before := w.record()
	if v == deletes {
		w.protected = nil
	}
	end := w.run(w.computer, f, c)
	w.t.Logf("%s %s (%v %d): killed %v, exit %d: %v", time.Now().Format(time.TimeOnly), v, f.mishap, f.call, end.killed, outcome.Of(end.err), end.err)
	rec := w.record()
	if v == gcs && before != nil && before.PastDeadline(time.Now()) {
		w.protected = nil
	}
	w.checkForeignUntouched()
	w.checkAccountedFor(rec)
	w.checkPins()
	w.checkProtected(rec)
	w.checkDeadlines(rec)
	w.checkPromise(v, end, rec)
	return end
}

func (w *world) checkForeignUntouched() {
	w.t.Helper()
	present := map[string]ec2sim.Resource{}
	for _, res := range w.aws.Leftovers() {
		present[res.ID] = res
	}
	for id, was := range w.foreign {
		if now, found := present[id]; !found || now.State != was.State {
			w.t.Fatalf("the foreign %s %s was removed or changed", was.Kind, id)
		}
	}
	calls := w.aws.Calls()
	for _, call := range calls[w.callsChecked:] {
		for _, values := range call.Params {
			if _, foreign := w.foreign[values[0]]; call.Write && (foreign || slices.Contains(w.strangers, values[0])) {
				w.t.Fatalf("%s was aimed at the foreign %s", call.Action, values[0])
			}
		}
	}
	w.callsChecked = len(calls)
}

// goesWithMachine reports whether the kind is a part of an instance, which no step records.
func goesWithMachine(res ec2sim.Resource) bool {
	return slices.Contains([]string{"volume", "network-interface", "spot-instances-request"}, res.Kind)
}

// checkAccountedFor holds that the record has the ID of all that we made, or knows to look for it by tag.
func (w *world) checkAccountedFor(rec *record.Record) {
	w.t.Helper()
	for _, res := range w.ours() {
		if rec == nil || rec.Phase == record.Deleted || res.Tags[cloud.TagID] != rec.ID {
			w.t.Fatalf("leaked: %+v", res)
		}
		known := goesWithMachine(res) || res.Tags[cloud.TagStep] == "" || rec.Adopted ||
			slices.ContainsFunc(rec.Strays, func(s record.Stray) bool { return s.ID == res.ID }) ||
			slices.ContainsFunc(rec.Removals, func(r record.Removal) bool { return r.ID == res.ID }) ||
			slices.ContainsFunc(rec.Steps, func(s record.Step) bool {
				return slices.Contains(s.IDs, res.ID) || !s.Doubt.IsZero() && res.Tags[cloud.TagStep] == fmt.Sprintf("%s/%d", s.Key, s.Attempt)
			})
		if !known && res.State != string(cloud.ShuttingDown) {
			w.t.Fatalf("unaccounted for: %+v", res)
		}
	}
}

func (w *world) checkPins() {
	w.t.Helper()
	allows := func(pins []string, zone string) bool { return len(pins) == 0 || slices.Contains(pins, zone) }
	for _, res := range w.ours() {
		single := w.env.Placement.Strategy == spec.Single
		if res.Zone != "" && single && !allows(w.env.Placement.Zones, res.Zone) {
			w.t.Fatalf("%s is in %s, away from the pin %v", res.ID, res.Zone, w.env.Placement.Zones)
		}
		for _, pool := range w.env.Pools {
			if res.Tags[cloud.TagPool] == pool.Name && !allows(pool.Zones, res.Zone) {
				w.t.Fatalf("%s is in %s, away from its pool's pin %v", res.ID, res.Zone, pool.Zones)
			}
		}
	}
}

// checkProtected holds that once an environment has been ready, only delete and gc remove a machine.
func (w *world) checkProtected(rec *record.Record) {
	w.t.Helper()
	var live []string
	for _, res := range w.oursOf(cloud.Instance) {
		if res.State != string(cloud.Pending) || slices.Contains(w.protected, res.ID) { // one that is pending may yet die by itself
			live = append(live, res.ID)
		}
	}
	for _, id := range w.protected {
		if !slices.Contains(live, id) {
			w.t.Fatalf("%s may have held someone's work, and was removed", id)
		}
	}
	if w.protected = nil; rec != nil && rec.EverReady() && rec.Goal == record.Up && !rec.Untidy {
		w.protected = live
	}
}

// checkPromise holds a command to what its exit code says.
func (w *world) checkPromise(v verb, end ending, rec *record.Record) {
	w.t.Helper()
	switch {
	case end.killed:
		if rec != nil && rec.Busy() {
			if status, _ := rec.Status(time.Now(), w.computer.locked(name)); status != record.Interrupted && status != record.Expired {
				w.t.Fatalf("after a kill it shows as %s", status)
			}
		}
	case end.is(outcome.Remains):
		if !strings.Contains(end.err.Error(), "zonedeck ") {
			w.t.Fatalf("exit 5 names no command: %v", end.err)
		}
	case v == creates && end.err != nil, v == deletes && end.err == nil, v == resumes && end.err == nil && rec.Goal == record.Down:
		w.checkNothingLeft()
	case v == deletes && !end.is(outcome.Usage):
		w.t.Fatalf("a delete that fails must exit 5: %v", end.err)
	case (v == creates || v == resumes) && end.err == nil && !rec.Adopted:
		w.checkExactlyAsPlanned(rec)
	}
}

// checkNothingLeft waits first, for any request that is still on its way.
func (w *world) checkNothingLeft() {
	w.t.Helper()
	left := w.ours()
	time.Sleep(time.Minute)
	if left = append(left, w.ours()...); len(left) > 0 {
		w.t.Fatalf("it claimed that nothing is left, but: %+v", left)
	}
}

func (w *world) checkExactlyAsPlanned(rec *record.Record) {
	w.t.Helper()
	perZone := 1
	if rec.Plan.Sites[0].Private != "" {
		perZone = 2
	}
	nats, keys := rec.Plan.NATGateways(len(rec.Zones)), 1
	if w.env.SSH.KeyName != "" {
		keys = 0
	}
	for kind, want := range map[cloud.Kind]int{
		cloud.VPC: 1, cloud.InternetGateway: 1, cloud.SecurityGroup: 1, cloud.KeyPair: keys,
		cloud.Subnet: perZone * len(rec.Zones), cloud.RouteTable: 1 + nats, cloud.NATGateway: nats, cloud.Address: nats,
	} {
		if got := slices.DeleteFunc(w.oursOf(kind), func(res ec2sim.Resource) bool { return res.Tags[cloud.TagStep] == "" }); len(got) != want && !rec.Untidy {
			w.t.Fatalf("want %d of %s, got %+v", want, kind, got)
		}
	}
	for _, pool := range w.env.Pools {
		machines := slices.DeleteFunc(w.oursOf(cloud.Instance), func(res ec2sim.Resource) bool { return res.Tags[cloud.TagPool] != pool.Name })
		if len(machines) != pool.Count {
			w.t.Fatalf("pool %s should have %d machines: %+v", pool.Name, pool.Count, machines)
		}
		for _, machine := range machines {
			if !slices.Contains(rec.Zones, machine.Zone) || !pool.Spread && machine.Zone != machines[0].Zone || rec.Node(machine.ID) == nil {
				w.t.Fatalf("pool %s is not together in %v, or not on the record: %+v", pool.Name, rec.Zones, machines)
			}
		}
	}
}

// checkDeadlines holds that no machine of a ready environment ends itself sooner than the user is told.
func (w *world) checkDeadlines(rec *record.Record) {
	w.t.Helper()
	if rec == nil || rec.Phase != record.Ready {
		return
	}
	for _, machine := range w.oursOf(cloud.Instance) {
		if deadline, _ := time.Parse(time.RFC3339, machine.Tags[cloud.TagExpires]); deadline.Before(rec.Expires) {
			w.t.Fatalf("%s would end itself at %s, before the deadline %s", machine.ID, deadline, rec.Expires)
		}
	}
}

// finish ends every story: in fair weather one delete must leave the account as it was.
func (w *world) finish() {
	w.t.Helper()
	w.aws.Set(func(c *ec2sim.Conditions) { c.Intercept, c.Denied = nil, nil })
	for _, id := range w.strangers {
		w.aws.Reclaim(id, "Client.UserInitiatedShutdown")
	}
	if w.record() != nil {
		if end := w.act(deletes, fate{}, remove); end.err != nil {
			w.t.Fatalf("the last delete failed: %v", end.err)
		}
	}
	time.Sleep(time.Hour)
	w.checkForeignUntouched()
	if left := w.aws.Leftovers(); len(left) != len(w.foreign) {
		w.t.Fatalf("the account is not as it was: %+v", left)
	}
}

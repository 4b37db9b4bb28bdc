package simulation

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// act runs one command on the user's computer.
func (w *world) act(f fate, c command) ending {
	w.t.Helper()
	return w.together(job{on: w.computer, fate: f, command: c})[0]
}

// together runs commands side by side, and checks every invariant once all have ended.
func (w *world) together(jobs ...job) []ending {
	w.t.Helper()
	endings := w.run(jobs...)
	w.history = append(w.history, endings...)
	for _, end := range endings {
		w.t.Logf("%s to %s %s (here: %t; %v %d%s): killed %t, exit %d, %s: %v",
			end.began.Format(time.TimeOnly), end.ended.Format(time.TimeOnly), end.verb, end.on == w.computer,
			end.fate.mishap, end.fate.call, end.fate.action,
			end.killed, outcome.Of(end.err), end.told.Status, end.err)
	}
	if w.t.Failed() { // the witness has seen something
		w.t.FailNow()
	}
	ours := w.ours()
	shown, _ := w.shown()
	w.checkForeignUntouched()
	w.checkAccountedFor(ours, shown)
	w.checkPins(ours)
	w.checkBounds(ours)
	if shown.Status == record.Creating || shown.Status == record.Deleting {
		w.t.Fatalf("no command is running, yet it shows as %s", shown.Status)
	}
	for _, end := range endings {
		w.checkPromise(end, endings)
	}
	w.checkDeadlines(ours, shown)
	return endings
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
		if !call.Write {
			continue
		}
		for _, values := range call.Params {
			if _, foreign := w.foreign[values[0]]; foreign || slices.Contains(w.strangers, values[0]) {
				w.t.Fatalf("%s was aimed at the foreign %s", call.Action, values[0])
			}
		}
	}
	w.callsChecked = len(calls)
}

// checkAccountedFor holds that the record has the ID of all that we made, or knows to look for it by tag.
func (w *world) checkAccountedFor(ours resources, shown engine.Snapshot) {
	w.t.Helper()
	stored, err := json.Marshal(shown.Record)
	if err != nil {
		w.t.Fatal(err)
	}
	for _, res := range ours {
		if shown.ID == "" || shown.Status == record.Deleted || res.Tags[cloud.TagID] != shown.ID {
			w.t.Fatalf("leaked: %+v", res)
		}
		if goesWithMachine(res) || going(res) || w.computer.adopted || slices.Contains(w.planted, res.ID) {
			continue
		}
		looksForIt := func(s record.Step) bool {
			return !s.Doubt.IsZero() && res.Tags[cloud.TagStep] == fmt.Sprintf("%s/%d", s.Key, s.Attempt)
		}
		if !strings.Contains(string(stored), res.ID) && !slices.ContainsFunc(stepsIn(shown, res.Region), looksForIt) {
			w.t.Fatalf("unaccounted for: %+v", res)
		}
	}
}

func (w *world) checkPins(ours resources) {
	w.t.Helper()
	allows := func(pins []string, zone string) bool { return len(pins) == 0 || slices.Contains(pins, zone) }
	single := w.env.Placement.Strategy == spec.Single
	for _, res := range ours {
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

// checkDeadlines holds that no machine ends itself sooner than the user has been told.
// Only one that an unfinished create or repair launched may still be behind.
func (w *world) checkDeadlines(ours resources, shown engine.Snapshot) {
	w.t.Helper()
	for _, machine := range ours.live(cloud.Instance) {
		delivered := func(end ending) bool {
			return (end.verb == creates || end.verb == resumes) && end.succeeded() && !end.on.adopted &&
				end.left.has(machine.ID)
		}
		if shown.Phase != record.Ready && !slices.ContainsFunc(w.history, delivered) {
			continue
		}
		for _, told := range []time.Time{shown.Expires, w.deadline} {
			if deadlineOf(machine).Before(told) {
				w.t.Fatalf("%s would end itself at %s, before the deadline %s", machine.ID, deadlineOf(machine), told)
			}
		}
	}
}

// finish ends every story: in fair weather one delete must leave the account as it was.
func (w *world) finish() {
	w.t.Helper()
	w.aws.Set(func(c *ec2sim.Conditions) { *c = ec2sim.Conditions{Lag: c.Lag, PageSize: c.PageSize} })
	for _, id := range w.strangers {
		w.aws.Reclaim(id, "Client.UserInitiatedShutdown")
	}
	if _, known := w.shown(); known {
		if end := w.act(fate{}, remove); end.err != nil {
			w.t.Fatalf("the last delete failed: %v", end.err)
		}
	}
	time.Sleep(time.Hour)
	w.checkForeignUntouched()
	if left := w.aws.Leftovers(); len(left) != len(w.foreign) {
		w.t.Fatalf("the account is not as it was: %+v", left)
	}
}

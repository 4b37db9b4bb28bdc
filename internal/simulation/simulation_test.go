package simulation

import (
	"flag"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

var (
	seeds = flag.Uint64("seeds", 60, "how many seeds to run")
	first = flag.Uint64("first", 1, "the first seed")
)

func TestSeeds(t *testing.T) {
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, randomStory)
		})
	}
}

func TestASeedRepeatsExactly(t *testing.T) {
	trace := func(seed uint64) (calls []string) {
		simulate(t, seed, func(w *world) {
			randomStory(w)
			for _, call := range w.aws.Calls() {
				calls = append(calls, call.Action+" "+call.Params.Encode()+" "+call.Outcome)
			}
		})
		return calls
	}
	for seed := range uint64(5) {
		if a, b := trace(seed), trace(seed); len(a) == 0 || !slices.Equal(a, b) {
			t.Errorf("seed %d made %d calls, and then %d that differ", seed, len(a), len(b))
		}
	}
}

// crashStory has a NAT gateway, spot, a ttl, and a failover that abandons a running machine.
func crashStory(w *world) {
	w.addNeighbours(false)
	w.env = spec.Environment{Name: name, TTL: spec.Duration(24 * time.Hour), Placement: spec.Placement{Strategy: spec.Single}, Pools: []spec.Pool{
		{Name: "gpu", Count: 2, InstanceTypes: []string{"g5g.xlarge"}, CapacityType: spec.Spot},
		{Name: "store", Count: 1, InstanceTypes: []string{"m5.xlarge"}, Private: true},
	}}
	w.aws.Set(func(c *ec2sim.Conditions) {
		c.Lag, c.Boot, c.Shutdown, c.NATDelay = 300*time.Millisecond, 500*time.Millisecond, 500*time.Millisecond, 500*time.Millisecond
		c.Full = []ec2sim.Pool{{Zone: zones[0], Type: "m5.xlarge"}}
	})
}

// TestEveryCrashPoint kills a create, and a delete, at each point where the journal or the
// account has just changed, and then finishes the job in each of the ways that there are.
func TestEveryCrashPoint(t *testing.T) {
	creating, resuming := func(w *world, f fate) ending { return w.act(creates, f, create(w.env, engine.CreateOptions{})) }, resume(engine.CreateOptions{})
	var createCalls, deleteCalls []ec2sim.Call
	simulate(t, 1, func(w *world) {
		crashStory(w)
		creating(w, fate{})
		createCalls = w.aws.Calls()
		w.act(deletes, fate{}, remove)
		deleteCalls = w.aws.Calls()[len(createCalls):]
	})
	each := func(label string, calls []ec2sim.Call, offset int, story func(*world, fate)) {
		for i, call := range calls {
			for _, m := range []mishap{killedBeforeCall, killedBeforeReply, killedAfterCommit} {
				if !call.Write || call.Outcome != ec2sim.OutcomeOK && call.Action != "RunInstances" {
					continue // it changes nothing, so a kill there equals one at its neighbour
				}
				t.Run(fmt.Sprintf("%s/%v %d %s", label, m, i+1, call.Action), func(t *testing.T) {
					t.Parallel()
					simulate(t, 1, func(w *world) {
						crashStory(w)
						story(w, fate{m, i + 1 + offset})
						w.finish()
					})
				})
			}
		}
	}
	mustDie := func(w *world, end ending) {
		if !end.killed {
			w.t.Fatal("the crash point was not reached")
		}
	}
	const addressLookup = 1 // a call of the process that is not one to AWS
	each("create, then delete", createCalls, addressLookup, func(w *world, f fate) { mustDie(w, creating(w, f)) })
	each("create, then resume", createCalls, addressLookup, func(w *world, f fate) {
		mustDie(w, creating(w, f))
		if end := w.act(resumes, fate{}, resuming); end.err != nil || w.record().Phase != record.Ready {
			w.t.Fatalf("the resume did not finish the job: %v", end.err)
		}
	})
	each("delete, then resume", deleteCalls, 0, func(w *world, f fate) {
		creating(w, fate{})
		mustDie(w, w.act(deletes, f, remove))
		if end := w.act(resumes, fate{}, resuming); end.err != nil || w.record().Phase != record.Deleted {
			w.t.Fatalf("the resume did not finish the job: %v", end.err)
		}
	})
}

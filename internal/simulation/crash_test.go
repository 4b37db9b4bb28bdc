package simulation

import (
	"fmt"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// prepareFailover sets up a NAT gateway, spot, a ttl, and a failover that abandons a running machine.
// It returns the command that creates them.
func (w *world) prepareFailover() command {
	const brief = 500 * time.Millisecond
	w.addNeighbours(false)
	w.env = spec.Environment{
		Name: name, TTL: spec.Duration(24 * time.Hour), Placement: spec.Placement{Strategy: spec.Single},
		Pools: []spec.Pool{
			{Name: "gpu", Count: 2, InstanceTypes: []string{"g5g.xlarge"}, CapacityType: spec.Spot},
			{Name: "store", Count: 1, InstanceTypes: []string{"m5.xlarge"}, Private: true},
		},
	}
	w.aws.Set(func(c *ec2sim.Conditions) {
		c.Lag, c.Boot, c.Shutdown, c.NATDelay = 300*time.Millisecond, brief, brief, brief
		c.Full = []ec2sim.Pool{{Zone: zones[2], Type: "m5.xlarge"}} // where the GPU is cheapest
	})
	return create(w.env, engine.CreateOptions{})
}

// TestEveryCrashPoint kills a create, and a delete, at each point where the journal or the
// account has just changed, and then finishes the job in each of the ways that there are.
func TestEveryCrashPoint(t *testing.T) {
	var createCalls, deleteCalls []ec2sim.Call
	simulate(t, 1, func(w *world) {
		w.act(fate{}, w.prepareFailover())
		createCalls = w.aws.Calls()
		w.act(fate{}, remove)
		deleteCalls = w.aws.Calls()[len(createCalls):]
	})
	const addressLookup = 1 // a call of the process that is not one to AWS
	atEachWrite(t, "create, then delete", createCalls, addressLookup, func(w *world, f fate) {
		w.kill(f, w.prepareFailover())
	})
	atEachWrite(t, "create, then resume", createCalls, addressLookup, func(w *world, f fate) {
		w.kill(f, w.prepareFailover())
		w.resumeUntil(record.Ready)
	})
	atEachWrite(t, "delete, then resume", deleteCalls, 0, func(w *world, f fate) {
		w.act(fate{}, w.prepareFailover())
		w.kill(f, remove)
		w.resumeUntil(record.Deleted)
	})
}

// TestAnExtensionReachesALaunchInDoubt is a story that few seeds tell.
func TestAnExtensionReachesALaunchInDoubt(t *testing.T) {
	simulate(t, 1, func(w *world) {
		const lastLaunch = 4 // two in the zone that is abandoned, and two in the next
		w.kill(fate{mishap: killedBeforeCall, call: lastLaunch, action: "RunInstances"}, w.prepareFailover())
		if end := w.act(fate{}, extend); end.err != nil {
			w.t.Fatal(end.err)
		}
		w.resumeUntil(record.Ready)
		w.finish()
	})
}

// atEachWrite runs a story once for each way to be killed at each of the calls that change something.
func atEachWrite(t *testing.T, label string, calls []ec2sim.Call, offset int, story func(*world, fate)) {
	for i, call := range calls {
		if !call.Write || call.Outcome != ec2sim.OutcomeOK && call.Action != "RunInstances" {
			continue // it changes nothing, so a kill there equals one at its neighbour
		}
		for _, m := range []mishap{killedBeforeCall, killedBeforeReply, killedAfterCommit} {
			t.Run(fmt.Sprintf("%s/%v %d %s", label, m, i+1, call.Action), func(t *testing.T) {
				t.Parallel()
				simulate(t, 1, func(w *world) {
					story(w, fate{mishap: m, call: i + 1 + offset})
					w.finish()
				})
			})
		}
	}
}

func (w *world) kill(f fate, c command) {
	w.t.Helper()
	if !w.act(f, c).killed {
		w.t.Fatal("the crash point was not reached")
	}
}

func (w *world) resumeUntil(want record.Status) {
	w.t.Helper()
	if end := w.act(fate{}, resume(engine.CreateOptions{})); end.err != nil || end.told.Status != want {
		w.t.Fatalf("the resume left it %s, not %s: %v", end.told.Status, want, end.err)
	}
}

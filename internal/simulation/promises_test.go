package simulation

import (
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// checkPromise holds a command to what it said, by what the simulator held as it ended. all includes the command.
func (w *world) checkPromise(end ending, all []ending) {
	w.t.Helper()
	alone := len(all) == 1
	rival := func(other ending) bool {
		overlaps := !other.began.After(end.ended) && !end.began.After(other.ended)
		return other.process != end.process && other.on == end.on && overlaps
	}
	switch {
	case end.killed:
	case errors.Is(end.err, record.ErrLocked):
		if !slices.ContainsFunc(all, rival) {
			w.t.Fatalf("no other command was running there, yet: %v", end.err)
		}
	case end.is(outcome.Remains):
		if !strings.Contains(outcome.Explain(end.err, outcome.Typed), "zonedeck ") {
			w.t.Fatalf("exit 5 names no command: %v", end.err)
		}
	case end.verb == creates && end.err != nil:
		if slices.Contains(w.writers, end.process) {
			w.checkNothingLeft(end, alone)
		}
	case end.err != nil:
		if end.verb == deletes && !end.is(outcome.Usage) {
			w.t.Fatalf("a delete that fails must exit 5: %v", end.err)
		}
	case end.verb == deletes, end.told.Status == record.Deleted:
		w.checkNothingLeft(end, alone)
	case end.verb == creates, end.verb == resumes:
		w.sawReady()
		if !end.on.adopted { // which knows of no plan
			w.checkNetwork(end)
			w.checkMachines(end)
			w.checkHunt(end)
			w.checkSoftware(end)
		}
	case end.verb == extends && end.told.Expires.After(w.deadline):
		w.deadline = end.told.Expires
	case end.verb == refreshes && alone:
		w.checkStatus(end)
	}
}

// checkNothingLeft also waits for any request that is still on its way, unless a later command may have made more.
func (w *world) checkNothingLeft(end ending, alone bool) {
	w.t.Helper()
	left := end.left
	if alone {
		time.Sleep(time.Minute)
		left = append(left, w.ours()...)
	}
	if len(left) > 0 {
		w.t.Fatalf("the %s claimed that nothing is left, but: %v", end.verb, left)
	}
}

// checkNetwork counts each kind. One too few must have been taken by a delete
// elsewhere, and one too many must be one that AWS would not let go.
func (w *world) checkNetwork(end ending) {
	w.t.Helper()
	zones := len(end.told.Zones)
	if w.env.Placement.Strategy == spec.Single && zones != 1 {
		w.t.Fatalf("want one zone, got %v", end.told.Zones)
	}
	subnets, nats, keys := zones, end.told.Plan.NATGateways(zones), 1
	if end.told.Plan.Sites[0].Private != "" {
		subnets = 2 * zones
	}
	if w.env.SSH.KeyName != "" {
		keys = 0
	}
	for kind, want := range w.adjustForCompany(map[cloud.Kind]int{
		cloud.VPC: 1, cloud.InternetGateway: 1, cloud.SecurityGroup: 1, cloud.KeyPair: keys,
		cloud.Address: nats + w.elasticIPs(),
		cloud.Subnet:  subnets, cloud.RouteTable: 1 + nats, cloud.NATGateway: nats,
	}) {
		got := end.left.live(kind).where(func(res ec2sim.Resource) bool { return !slices.Contains(w.planted, res.ID) })
		if len(got)+len(w.doomed.live(kind)) < want {
			w.t.Fatalf("want %d of %s, got only %v", want, kind, got)
		}
		if len(got) > want && len(got)-len(got.where(w.wouldNotGo)) > want {
			w.t.Fatalf("want %d of %s, got %v", want, kind, got)
		}
	}
}

// wouldNotGo reports whether the last call to remove the resource failed.
func (w *world) wouldNotGo(res ec2sim.Resource) bool {
	for _, call := range slices.Backward(w.aws.Calls()) {
		if call.Write && removes(call.Action) && aimsAt(call.Params, res.ID) {
			return call.Outcome != ec2sim.OutcomeOK
		}
	}
	return false
}

func (w *world) checkMachines(end ending) {
	w.t.Helper()
	for _, pool := range w.env.Pools {
		machines := end.left.machinesOf(pool)
		if len(machines) > pool.Count || len(machines)+len(w.doomed.machinesOf(pool)) < pool.Count {
			w.t.Fatalf("pool %s should have %d machines: %v", pool.Name, pool.Count, machines)
		}
		for _, machine := range machines {
			if !slices.Contains(end.told.Zones, machine.Zone) || !pool.Spread && machine.Zone != machines[0].Zone {
				w.t.Fatalf("pool %s is not together in %v: %v", pool.Name, end.told.Zones, machines)
			}
			if end.told.Node(machine.ID) == nil {
				w.t.Fatalf("%s is not among the nodes that the %s shows", machine.ID, end.verb)
			}
		}
	}
}

// checkStatus holds a status that was just compared with AWS to what the simulator has lost.
func (w *world) checkStatus(end ending) {
	w.t.Helper()
	status, reason := end.told.Status, end.told.Reason
	if status != record.Ready && status != record.Stopped && status != record.Degraded {
		return // it makes no claim of health
	}
	for _, id := range end.on.lostNATs {
		if status != record.Degraded || !strings.Contains(reason, id) {
			w.t.Fatalf("%s was deleted by hand, but the status is %s (%s)", id, status, reason)
		}
	}
	if end.on.adopted { // it cannot know what was lost before
		return
	}
	complete := !slices.ContainsFunc(w.env.Pools, func(pool spec.Pool) bool {
		return len(end.left.machinesOf(pool)) < pool.Count
	})
	if !complete && status != record.Degraded {
		w.t.Fatalf("a machine is lost, but the status is %s", status)
	}
}

package simulation

import (
	"net/url"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

var abroad = []string{"us-east-2", "eu-west-1"}

const (
	// priceCap lets through c5.large and m5.xlarge, and never m5.4xlarge on demand.
	priceCap = 0.3
	// oneCard and fourCards have EFA.
	oneCard, fourCards = "g4dn.8xlarge", "p4d.24xlarge"
)

// hunts reports whether this is one of the seeds with regions, prices and EFA.
func (w *world) hunts() bool { return w.seed%3 == 0 }

func (w *world) chooseHunt() {
	if !w.hunts() {
		return
	}
	roams := w.chance(80)
	if roams {
		w.env.Placement.Regions, w.env.Placement.Prefer = abroad, pick(w, spec.InOrder, spec.InOrder, spec.Cheapest)
		w.env.Placement.Zones, w.env.SSH.KeyName = nil, ""
	}
	for i := range w.env.Pools {
		pool := &w.env.Pools[i]
		if roams {
			pool.Zones, pool.InstanceTypes = nil, pick(w, typeLists[0], typeLists[4])
		}
		if w.chance(35) {
			pool.CapacityType = spec.SpotFirst
		}
		switch {
		case w.chance(25):
			pool.EFA, pool.Spread, pool.InstanceTypes = true, false, []string{pick(w, oneCard, fourCards, fourCards)}
		case w.chance(35):
			pool.MaxPricePerHour, pool.InstanceTypes = new(priceCap), []string{"m5.xlarge", "m5.4xlarge", "c5.large"}
		}
	}
}

// chooseScarcityAbroad empties whole regions of a type, since only that makes an environment move.
func (w *world) chooseScarcityAbroad() {
	if !w.hunts() {
		return
	}
	var full, noSpot []ec2sim.Pool
	for _, pool := range w.env.Pools {
		for _, region := range append([]string{region}, abroad...) {
			switch everywhere := poolsIn(region, pool.InstanceTypes...); {
			case w.chance(45 / len(w.env.Pools)):
				full = append(full, everywhere...)
			case w.chance(30):
				noSpot = append(noSpot, everywhere...)
			case w.chance(40):
				full = append(full, everywhere[0])
			}
		}
	}
	surge := pick(w, 1.0, 1, 1, 4)
	w.aws.Set(func(c *ec2sim.Conditions) { c.Full, c.NoSpot, c.SpotSurge = append(c.Full, full...), noSpot, surge })
}

func poolsIn(region string, types ...string) (pools []ec2sim.Pool) {
	for _, name := range types {
		for _, letter := range "abcd" {
			pools = append(pools, ec2sim.Pool{Zone: region + string(letter), Type: name})
		}
	}
	return pools
}

func (all resources) in(region string) resources {
	return all.where(func(res ec2sim.Resource) bool { return res.Region == region })
}

// noteHome fixes the region once the machines are in use. From then on they may never move.
func (w *world) noteHome() {
	if !w.inUse || w.home != "" {
		return
	}
	w.home = region
	if machines := w.ours().live(cloud.Instance); len(machines) > 0 {
		w.home = machines[0].Region
	} else if vpcs := w.ours().live(cloud.VPC); len(vpcs) > 0 { // a delete has come between
		w.home = vpcs[0].Region
	}
}

// stepsIn lists the steps by which the record can find something in a region.
func stepsIn(shown engine.Snapshot, region string) []record.Step {
	for _, left := range shown.Unemptied() {
		if left.Region == region {
			return left.Steps
		}
	}
	return shown.Steps
}

// checkBounds holds, at every moment, that all lies in allowed regions that the record knows, and under the caps.
func (w *world) checkBounds(ours resources) {
	w.t.Helper()
	shown, _ := w.shown()
	for _, res := range ours {
		regional := !cloud.Kind(res.Kind).Facts().Global
		if regional && res.Region != region && !slices.Contains(w.env.Placement.Regions, res.Region) {
			w.t.Fatalf("%s is in %s, which was not allowed", res.ID, res.Region)
		}
		if regional && !w.computer.adopted && !slices.Contains(shown.Touched(), res.Region) {
			w.t.Fatalf("%s is in %s, and a delete would look only in %v", res.ID, res.Region, shown.Touched())
		}
	}
	for _, pool := range w.env.Pools {
		for _, machine := range ours.machinesOf(pool) {
			if limit := pool.MaxPricePerHour; limit != nil && !machine.Spot && machine.Price > *limit {
				w.t.Fatalf("%s costs %g, over the cap of %g", machine.ID, machine.Price, *limit)
			}
			if pool.CapacityType != spec.SpotFirst && machine.Spot != (pool.CapacityType == spec.Spot) {
				w.t.Fatalf("%s is not %s", machine.ID, pool.CapacityType)
			}
		}
	}
}

// checkBid holds that a capped pool never asks for spot without its cap.
func (w *world) checkBid(params url.Values) {
	if params.Get("InstanceMarketOptions.MarketType") != "spot" {
		return
	}
	bid, _ := strconv.ParseFloat(params.Get("InstanceMarketOptions.SpotOptions.MaxPrice"), 64)
	for _, pool := range w.env.Pools {
		if pool.MaxPricePerHour != nil && aimsAt(params, pool.Name) && bid != *pool.MaxPricePerHour {
			w.t.Errorf("pool %s bid %g, not its cap", pool.Name, bid)
		}
	}
}

// elasticIPs counts the machines that can be public by nothing else.
func (w *world) elasticIPs() (count int) {
	for _, pool := range w.env.Pools {
		if pool.EFA && !pool.Private && pool.InstanceTypes[0] == fourCards {
			count += pool.Count
		}
	}
	return count
}

// checkHunt holds a create or a repair that succeeded to one region, and to whole EFA pools that can be reached.
func (w *world) checkHunt(end ending) {
	w.t.Helper()
	behind := end.left.where(func(res ec2sim.Resource) bool {
		return res.Region != end.told.Region && !cloud.Kind(res.Kind).Facts().Global
	})
	if len(behind) > 0 {
		w.t.Fatalf("it is ready in %s, but has left behind: %v", end.told.Region, behind)
	}
	for _, pool := range w.env.Pools {
		machines := end.left.machinesOf(pool)
		for _, machine := range machines {
			want := map[string]int{oneCard: 1, fourCards: 4}[machine.Type]
			if machine.EFAs != want || pool.EFA && (machine.Group == "" || machine.Group != machines[0].Group) {
				w.t.Fatalf("%s has %d EFAs, not %d, or is not in its pool's group: %+v",
					machine.ID, machine.EFAs, want, machines)
			}
			if pool.EFA && !pool.Private && machine.State == "running" && end.told.Node(machine.ID).PublicIP == "" {
				w.t.Fatalf("%s has no public address", machine.ID)
			}
		}
	}
}

// prepareMove sets up EFA with Elastic IPs, and a move to another region that abandons a running machine.
func (w *world) prepareMove() command {
	const brief = 500 * time.Millisecond
	w.addNeighbours(false)
	w.env = spec.Environment{
		Name: name, Placement: spec.Placement{Strategy: spec.Single, Regions: abroad[:1], ExcludeZones: zones[1:]},
		Pools: []spec.Pool{
			{Name: "gpu", Count: 1, InstanceTypes: []string{fourCards}, EFA: true},
			{Name: "store", Count: 1, InstanceTypes: []string{"m5.xlarge"}},
		},
	}
	w.aws.Set(func(c *ec2sim.Conditions) {
		c.Lag, c.Boot, c.Shutdown, c.Full = 300*time.Millisecond, brief, brief, poolsIn(region, "m5.xlarge")
	})
	return create(w.env, engine.CreateOptions{})
}

// TestKilledBetweenRegions kills a create at each write from the last refusal on, and then deletes or resumes it.
func TestKilledBetweenRegions(t *testing.T) {
	var calls []ec2sim.Call
	simulate(t, 1, func(w *world) {
		if end := w.act(fate{}, w.prepareMove()); end.err != nil || end.told.Region != abroad[0] {
			t.Fatalf("it ended in %s: %v", end.told.Region, end.err)
		}
		calls = w.aws.Calls()
	})
	refusal := slices.IndexFunc(calls, func(call ec2sim.Call) bool {
		return call.Outcome == "InsufficientInstanceCapacity"
	})
	const addressLookup = 1
	atEachWrite(t, "then", calls[refusal:], refusal+addressLookup, func(w *world, f fate) {
		w.kill(f, w.prepareMove())
		if (f.call+int(f.mishap))%2 == 0 { // the others go straight to the delete
			w.resumeUntil(record.Ready)
		}
	})
}

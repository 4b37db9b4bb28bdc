package simulation

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// typeLists differ in where they are offered: g5g in a, b and c, trn1 in b and d, the others everywhere.
var typeLists = [][]string{{"m5.xlarge"}, {"g5g.xlarge"}, {"g5g.xlarge", "g5g.2xlarge"}, {"trn1.2xlarge", "c5.large"}, {"c5.large", "m5.xlarge"}}

// randomStory lets the seed choose everything.
func randomStory(w *world) {
	w.addNeighbours(w.chance(15))
	w.chooseEnvironment()
	w.chooseWeather()
	w.chooseCapacity()
	w.act(creates, w.chooseFate(70), create(w.env, w.chooseOptions()))
	for range w.random.IntN(7) {
		if rec := w.record(); rec == nil || rec.Phase == record.Deleted {
			break
		}
		time.Sleep(w.upTo(pick(w, time.Millisecond, 3*time.Second, 30*time.Second, 2*time.Hour)))
		w.nextEvent()
	}
	w.finish()
}

func (w *world) chooseEnvironment() {
	w.env = spec.Environment{Name: name, Placement: spec.Placement{Strategy: pick(w, spec.Single, spec.Single, spec.Single, spec.Cover, spec.All)}}
	for i := range pick(w, 1, 1, 2, 3) {
		pool := spec.Pool{
			Name: fmt.Sprint("pool", i), Count: pick(w, 1, 1, 2, 5), InstanceTypes: pick(w, typeLists...),
			Private: w.chance(20), Spread: w.chance(25), CapacityType: pick(w, spec.OnDemand, spec.OnDemand, spec.Spot),
		}
		if w.chance(10) {
			pool.Zones = []string{zones[1]}
		}
		w.env.Pools = append(w.env.Pools, pool)
	}
	if w.chance(20) {
		w.env.Placement.Zones = pick(w, zones[:1], zones[1:2], zones[1:3])
	}
	if w.chance(20) {
		w.env.Network.NAT = spec.PerZoneNAT
	}
	if w.chance(10) {
		w.env.Network.CIDR = "10.0.0.0/26" // so small that the zones must share their ranges
	}
	if w.chance(40) {
		w.env.TTL = spec.Duration(time.Hour)
	}
	if w.chance(50) {
		w.env.SSH.KeyName = "own"
	}
}

// chooseWeather turns on some of the faults, since a few strong ones find more than all of them weakly.
func (w *world) chooseWeather() {
	rate := func(percent int) int { return pick(w, 0, 0, percent/3, percent) }
	throttled, lost, dropped, broken, refused := rate(30), rate(25), rate(10), rate(10), rate(3)
	// Lag and a request's time on the way stay, together, inside the engine's settling period.
	w.latency = pick(w, 20*time.Millisecond, 200*time.Millisecond, time.Second)
	weather := ec2sim.Conditions{
		Lag: w.upTo(pick(w, 1, time.Second, 8*time.Second)), PageSize: pick(w, 0, 0, 5),
		Boot: w.upTo(pick(w, 1, 40*time.Second)), Shutdown: w.upTo(pick(w, 1, time.Minute, 6*time.Minute)), NATDelay: w.upTo(pick(w, 1, 2*time.Minute)),
		Intercept: func(call ec2sim.Call) ec2sim.Fault {
			random := w.luck(call.Action + call.Params.Encode())
			switch strikes := func(percent int) bool { return random.IntN(100) < percent }; {
			case call.Service == "ec2" && strikes(throttled):
				return ec2sim.Fault{Code: "RequestLimitExceeded"}
			case call.Write && strikes(lost):
				return ec2sim.Fault{LoseReply: true}
			case strikes(dropped):
				return ec2sim.Fault{Drop: true}
			case strikes(broken):
				return ec2sim.Fault{Code: "InternalError", Status: 500}
			case call.Write && strikes(refused):
				return ec2sim.Fault{Code: "InvalidParameterValue"}
			}
			return ec2sim.Fault{}
		},
	}
	if w.chance(5) {
		weather.Denied = []string{"DescribeInstanceTypeOfferings"}
	}
	w.aws.Set(func(c *ec2sim.Conditions) { *c = weather })
}

func (w *world) chooseCapacity() {
	var full, dying []ec2sim.Pool
	scarcity := pick(w, 0, 25, 50, 80)
	for _, name := range slices.Concat(typeLists...) {
		for _, zone := range zones {
			if pool := (ec2sim.Pool{Zone: zone, Type: name}); w.chance(scarcity / 2) {
				full = append(full, pool)
			} else if w.chance(scarcity / 8) {
				dying = append(dying, pool)
			}
		}
	}
	w.aws.Set(func(c *ec2sim.Conditions) { c.Full, c.DiesPending = full, dying })
}

func (w *world) chooseOptions() engine.CreateOptions {
	return engine.CreateOptions{KeepOnFailure: w.chance(25), WaitForCapacity: pick(w, 0, 0, 0, 2*time.Minute)}
}

// chooseFate strikes within about that many calls.
func (w *world) chooseFate(calls int) fate {
	if w.chance(40) {
		return fate{}
	}
	return fate{mishap(1 + w.random.IntN(int(mishaps)-1)), 1 + w.random.IntN(pick(w, calls, calls, 3*calls))}
}

func (w *world) nextEvent() {
	resuming := func() { w.act(resumes, w.chooseFate(30), resume(w.chooseOptions())) }
	deleting := func() { w.act(deletes, w.chooseFate(40), remove) }
	if w.record().Phase != record.Ready && w.chance(60) {
		pick(w, resuming, resuming, deleting)()
		return
	}
	pick(w,
		resuming, deleting, w.chooseCapacity, w.meddle, w.loseComputer,
		func() { w.reclaim(); resuming() },
		func() { w.reclaim(); w.chooseCapacity(); resuming() },
		func() { w.meddle(); deleting() },
		func() { w.act(gcs, w.chooseFate(50), collect) },
		func() {
			w.act(manages, w.chooseFate(8), pick(w, extend, extend, refresh, on((*engine.Engine).Stop), on((*engine.Engine).Start)))
		},
	)()
}

// reclaim has AWS take some of the machines back.
func (w *world) reclaim() {
	for _, machine := range w.oursOf(cloud.Instance) {
		if w.chance(50) {
			w.t.Log("AWS reclaims", machine.ID)
			w.aws.Reclaim(machine.ID, "Server.SpotInstanceTermination")
			w.protected = slices.DeleteFunc(w.protected, func(id string) bool { return id == machine.ID })
		}
	}
}

// meddle has someone else put something into an environment that has been ready.
func (w *world) meddle() {
	rec, subnets := w.record(), w.oursOf(cloud.Subnet)
	if !rec.EverReady() || rec.Goal == record.Down || len(subnets) == 0 {
		return
	}
	vpc := w.oursOf(cloud.VPC)[0].ID
	pick(w,
		func() { w.strangers = append(w.strangers, w.aws.AddStranger(subnets[0].ID)) },
		func() { w.aws.AddGuardDuty(vpc) },
		func() { // only a sweep by tag can know of it
			w.do("AllocateAddress", "TagSpecification.1.ResourceType", "elastic-ip",
				"TagSpecification.1.Tag.1.Key", cloud.TagID, "TagSpecification.1.Tag.1.Value", rec.ID)
			time.Sleep(10 * time.Second)
		},
	)()
}

// loseComputer carries on from another one, by adopting.
func (w *world) loseComputer() {
	id, replacement := w.record().ID, newDisk(w.t.TempDir())
	time.Sleep(time.Minute)
	end := w.run(replacement, fate{}, func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Adopt(ctx, engine.Target{}, id, "")
		return err
	})
	if w.t.Log("adopt:", end.err); end.err == nil {
		w.computer = replacement
	}
}

package engine_test

import (
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
)

func TestFailover(t *testing.T) {
	scenario(t, "it moves on at once, and remembers for a while",
		ec2sim.Conditions{Full: full("g5g.xlarge", a), DiesPending: full("g5g.xlarge", b), Boot: time.Second},
		func(r rig) {
			r.up(gpu)
			equal(r, "machines and subnets", r.has(cloud.Instance)+"; "+r.has(cloud.Subnet), "2c g5g.xlarge; 2c")
			equal(r, "launches and VPCs", [2]int{len(r.sent("RunInstances")), len(r.sent("CreateVpc"))}, [2]int{3, 1})
			equal(r, "the next choice", r.mustPlan(gpu).Choice.Zones[0], c)
			time.Sleep(placement.RefusalMemory + time.Second)
			equal(r, "the choice later", r.mustPlan(gpu).Choice.Zones[0], a)
		})
	scenario(t, "pools move together, without waiting for the old machines",
		ec2sim.Conditions{Full: full("m5.xlarge", a), Shutdown: 10 * time.Minute}, func(r rig) {
			s := r.up("pools: [{instanceTypes: [m5.xlarge]}, {instanceTypes: [g5g.xlarge]}]")
			equal(r, "first launch", r.sent("RunInstances")[0].Params.Get("InstanceType"), "g5g.xlarge")
			equal(r, "machines and subnets", r.has(cloud.Instance)+"; "+r.has(cloud.Subnet),
				"2b g5g.xlarge, 2b m5.xlarge; 2b")
			equal(r, "launched before the old had gone", s.Nodes[0].Launched.Sub(s.Created) < time.Minute, true)
		})
	scenario(t, "a pin never moves",
		ec2sim.Conditions{Full: slices.Concat(full("g5g.xlarge", a), full("g5g.2xlarge", a))}, func(r rig) {
			_, err := r.create("placement: {zones: ["+a+"]}\npools: [{instanceTypes: [g5g.xlarge, g5g.2xlarge]}]",
				engine.CreateOptions{})
			r.fails(err, outcome.NoCapacity, "g5g.xlarge in "+a, "g5g.2xlarge in "+a,
				"without the pin, which never moves: "+b+" or "+c, "--wait-for-capacity")
			r.empty()
		})
	scenario(t, "a quota error tries no other zone",
		ec2sim.Conditions{Intercept: at("RunInstances", ec2sim.Fault{Code: "VcpuLimitExceeded"})}, func(r rig) {
			_, err := r.create(gpu, engine.CreateOptions{})
			r.fails(err, outcome.Failed, "L-DB2E81BA")
			equal(r, "launches", len(r.sent("RunInstances")), 1)
			r.empty()
		})
	scenario(t, "waiting for capacity does not use up the ttl", ec2sim.Conditions{Full: full("g5g.xlarge", a, b, c)},
		func(r rig) {
			time.AfterFunc(20*time.Minute, func() {
				r.aws.Set(func(c *ec2sim.Conditions) { c.Full = full("g5g.xlarge", a, b) })
			})
			var pauses []time.Duration
			s, err := r.Create(r.ctx, r.mustPlan("ttl: 10m\n"+gpu), engine.CreateOptions{WaitForCapacity: time.Hour},
				func(s engine.Snapshot) {
					if pause := time.Until(s.RetryAt); pause > 0 {
						pauses = append(pauses, pause)
					}
				})
			r.ok(err)
			equal(r, "machines", r.has(cloud.Instance), "2c g5g.xlarge")
			equal(r, "from seconds to at most a minute",
				pauses[0] <= 6*time.Second && slices.Max(pauses) > 30*time.Second && slices.Max(pauses) <= time.Minute,
				true)
			equal(r, "minutes left", time.Until(s.Expires).Round(time.Minute), 10*time.Minute)
			equal(r, "the tag", r.aws.Instances()[0].Tags[cloud.TagExpires], s.Expires.Format(time.RFC3339))
		})
}

// twoPools launches the GPU first, since fewer zones offer it.
const twoPools = "pools: [{name: gpu, instanceTypes: [g5g.xlarge]}, {name: cpu, instanceTypes: [m5.xlarge]}]"

func TestAFailoverWastesLittle(t *testing.T) {
	scenario(t, "the pool that was refused is tried first", ec2sim.Conditions{Full: full("m5.xlarge", a, b, c, d)},
		func(r rig) {
			_, err := r.create(twoPools, engine.CreateOptions{WaitForCapacity: 5 * time.Minute})
			r.fails(err, outcome.NoCapacity)
			accepted := slices.DeleteFunc(r.sent("RunInstances"), func(call ec2sim.Call) bool {
				return call.Outcome != ec2sim.OutcomeOK
			})
			equal(r, "launches thrown away", len(accepted), 1)
		})
	noP := map[string]float64{"L-417A185B": 0}
	scenario(t, "a fallback with no quota is passed over",
		ec2sim.Conditions{Full: full("g5.xlarge", a, b, c), Quotas: noP}, func(r rig) {
			_, err := r.create("pools: [{instanceTypes: [g5.xlarge, p4d.24xlarge]}]", engine.CreateOptions{})
			r.fails(err, outcome.NoCapacity, "g5.xlarge in "+a, "the quota L-417A185B")
			equal(r, "launches", len(r.sent("RunInstances")), 4)
			equal(r, "the type", r.up("pools: [{instanceTypes: [g5.xlarge, p4d.24xlarge, g4dn.xlarge]}]").Nodes[0].Type,
				"g4dn.xlarge")
		})
	scenario(t, "a smaller type of the same quota is still tried",
		ec2sim.Conditions{Full: full("g5.xlarge", a, b, c), Quotas: map[string]float64{"L-DB2E81BA": 8}}, func(r rig) {
			equal(r, "the type", r.up("pools: [{instanceTypes: [g5.xlarge, g5.12xlarge, g4dn.xlarge]}]").Nodes[0].Type,
				"g4dn.xlarge")
		})
	for code, launches := range map[string]int{"VcpuLimitExceeded": 5, "VolumeLimitExceeded": 1} {
		scenario(t, code+" is not taken for a lack of capacity",
			ec2sim.Conditions{Intercept: at("RunInstances", ec2sim.Fault{Code: code})}, func(r rig) {
				_, err := r.create("pools: [{instanceRequirements: {allowedInstanceTypes: ['m5*']}}]",
					engine.CreateOptions{WaitForCapacity: time.Hour})
				r.fails(err, outcome.Failed, code)
				equal(r, "launches", len(r.sent("RunInstances")), launches)
			})
	}
	oneSpot := map[string]float64{"L-3819A6DF": 4}
	scenario(t, "it waits for its own spot quota to come free",
		ec2sim.Conditions{Full: full("m5.xlarge", c, a), Quotas: oneSpot, Shutdown: 3 * time.Minute}, func(r rig) {
			r.up(strings.Replace(twoPools, "[g5g.xlarge]", "[g5g.xlarge], capacityType: spot", 1))
			overQuota := func(call ec2sim.Call) bool { return call.Outcome == "MaxSpotInstanceCountExceeded" }
			equal(r, "the quota was met", slices.ContainsFunc(r.sent("RunInstances"), overQuota), true)
			equal(r, "machines", r.has(cloud.Instance), "2b g5g.xlarge, 2b m5.xlarge")
		})
	for name, yaml := range map[string]string{
		"": twoPools, ", with NAT": strings.Replace(twoPools, "[m5.xlarge]", "[m5.xlarge], private: true", 1),
	} {
		scenario(t, "GuardDuty in the old subnet stops nothing"+name, ec2sim.Conditions{Full: full("m5.xlarge", a)},
			func(r rig) {
				arrive := sync.OnceFunc(func() {
					s, _ := r.Get("lab")
					r.aws.AddGuardDuty(s.IDs(cloud.VPC)[0])
				})
				r.aws.Set(func(c *ec2sim.Conditions) { c.Intercept = at("RunInstances", ec2sim.Fault{After: arrive}) })
				s := r.up(yaml)
				equal(r, "it was prompt", time.Since(s.Created) < time.Minute, true)
				equal(r, "endpoints deleted, and subnets left for the delete",
					[2]int{len(r.sent("DeleteVpcEndpoints")), len(s.Strays)}, [2]int{0, 1})
				r.down()
			})
	}
}

package engine_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
)

// spotOrder lists the zones that offer a type, cheapest first.
func (r rig) spotOrder(name string) (zones []string) {
	prices, err := r.SpotPrices(r.ctx, engine.Target{}, []string{name})
	r.ok(err)
	cheaper := func(a, b placement.Slot) int { return cmp.Compare(prices[a], prices[b]) }
	for _, slot := range slices.SortedFunc(maps.Keys(prices), cheaper) {
		zones = append(zones, slot.Zone)
	}
	return zones
}

func TestSpotGoesByPrice(t *testing.T) {
	const spotFirst = "pools: [{instanceTypes: [g5g.xlarge], capacityType: spot-first}]"
	scenario(t, "zone after zone, and then on demand", ec2sim.Conditions{NoSpot: fullIn("g5g.xlarge", region)},
		func(r rig) {
			plan := r.mustPlan(spotFirst)
			r.mentions(review(plan), "the cheapest of 3", "spot or else on-demand", "a fallback could reach")
			s := r.up(spotFirst)
			var tried []string
			for _, refusal := range s.Refusals {
				tried = append(tried, refusal.Zone)
			}
			equal(r, "zones tried", fmt.Sprint(tried), fmt.Sprint(r.spotOrder("g5g.xlarge")))
			equal(r, "spot, in AWS or on the record", r.aws.Instances()[0].Spot || s.Nodes[0].Spot, false)
			equal(r, "it costs the worst", *s.PerHour(s.Created), *plan.WorstPerHour())
		})
	scenario(t, "no spot quota is no refusal", ec2sim.Conditions{Quotas: map[string]float64{"L-3819A6DF": 0}},
		func(r rig) {
			r.mentions(review(r.mustPlan(spotFirst)), "straight to on-demand")
			r.up(spotFirst)
			equal(r, "launches", len(r.sent("RunInstances")), 1)
		})
}

func TestAPriceCap(t *testing.T) {
	scenario(t, "it holds through a failover", ec2sim.Conditions{Full: fullIn("m5.large", region)}, func(r rig) {
		const yaml = "pools: [{instanceTypes: [m5.large, m5.4xlarge], maxPricePerHour: %g}]"
		_, err := r.create(fmt.Sprintf(yaml, 0.2), engine.CreateOptions{})
		r.fails(err, outcome.NoCapacity)
		_, err = r.plan(fmt.Sprintf(yaml, 0.01))
		r.fails(err, outcome.Refused, "m5.large at $0.0960")
		equal(r, "with room under it", r.up(fmt.Sprintf(yaml, 1.0)).Nodes[0].Type, "m5.4xlarge")
	})
	scenario(t, "and through a repair after spot has risen", ec2sim.Conditions{}, func(r rig) {
		s := r.up("pools: [{instanceTypes: [m5.large], capacityType: spot, maxPricePerHour: 0.06}]")
		r.aws.Reclaim(s.Nodes[0].ID, "Server.SpotInstanceTermination")
		r.aws.Set(func(c *ec2sim.Conditions) { c.SpotSurge = 3 })
		_, err := r.resume()
		r.fails(err, outcome.NoCapacity, "SpotMaxPriceTooLow")
	})
	scenario(t, "it is not guessed at", ec2sim.Conditions{Denied: []string{"GetProducts"}}, func(r rig) {
		_, err := r.plan("pools: [{instanceTypes: [m5.large], capacityType: spot-first, maxPricePerHour: 9}]")
		r.fails(err, outcome.Refused, "pricing:GetProducts")
	})
}

func TestAFilterInPlaceOfTypes(t *testing.T) {
	scenario(t, "cheapest first, of one architecture", ec2sim.Conditions{}, func(r rig) {
		for where, want := range map[string]string{
			"gpu=1 gpumem=24": "g6.xlarge", "gpu=1 arch=arm64": "g5g.xlarge", "gpu=1 efa accel=t4": "g4dn.8xlarge",
		} {
			equal(r, where, r.mustPlan("pools: [{where: "+where+"}]").FirstSlot("main").Type, want)
		}
		_, err := r.plan("pools: [{where: gpumen=24}]")
		r.fails(err, outcome.Usage, "did you mean gpumem")
		_, err = r.plan("pools: [{where: gpu=1 gpumem=23}]")
		r.fails(err, outcome.Refused, `None meets "gpumem=23"`)
	})
}

func TestEFA(t *testing.T) {
	const four = "pools: [{instanceTypes: [p4d.24xlarge], count: 2, efa: true}]"
	scenario(t, "the group follows a failover, and a replacement inherits the address",
		ec2sim.Conditions{Full: full("p4d.24xlarge", a)}, func(r rig) {
			s := r.up(four)
			groups := s.IDs(cloud.PlacementGroup)
			for _, machine := range r.aws.Instances() {
				equal(r, "EFAs and group", fmt.Sprint(machine.EFAs, []string{machine.Group}), fmt.Sprint(4, groups))
			}
			equal(r, "groups made and deleted",
				[2]int{len(r.sent("CreatePlacementGroup")), len(r.sent("DeletePlacementGroup"))}, [2]int{2, 1})
			r.aws.Reclaim(s.Nodes[0].ID, "Server.SpotInstanceTermination")
			repaired, err := r.resume()
			r.ok(err)
			equal(r, "the address",
				repaired.Nodes[0].PublicIP != "" && repaired.Nodes[0].PublicIP == s.Nodes[0].PublicIP, true)
			equal(r, "addresses", len(r.sent("AllocateAddress")), 2)
			r.down()
		})
	for name, want := range map[string][2]int{
		"g6.8xlarge": {1, 0}, "p5.48xlarge": {32, 1}, "p6-b300.48xlarge": {16, 1},
	} {
		scenario(t, name, ec2sim.Conditions{}, func(r rig) {
			s := r.up("pools: [{instanceTypes: [" + name + "], efa: true}]")
			equal(r, "EFAs and Elastic IPs", [2]int{r.aws.Instances()[0].EFAs, len(s.IDs(cloud.Address))}, want)
			equal(r, "it is public", s.Nodes[0].PublicIP != "", true)
		})
	}
	scenario(t, "refusals", ec2sim.Conditions{Quotas: map[string]float64{"L-0263D0A3": 1}}, func(r rig) {
		_, err := r.plan(four)
		r.fails(err, outcome.Refused, "2 Elastic IPs", "jump", "L-0263D0A3")
		_, err = r.plan("pools: [{instanceTypes: [g6.8xlarge, g6.xlarge], efa: true}]")
		r.fails(err, outcome.Refused, "g6.xlarge has no EFA; the nearest type that has is g6.8xlarge")
	})
}

func TestCapacityBlocks(t *testing.T) {
	scenario(t, "a lack of capacity points to them", ec2sim.Conditions{Full: fullIn("p5.48xlarge", region)},
		func(r rig) {
			_, err := r.create("pools: [{instanceTypes: [p5.48xlarge], count: 2}]", engine.CreateOptions{})
			r.fails(err, outcome.NoCapacity, "zonedeck blocks p5.48xlarge --count 2 --region us-west-2")
		})
	scenario(t, "a launch into one is told its end, and has no placement group", ec2sim.Conditions{}, func(r rig) {
		id := r.aws.AddReservation(ec2sim.Reservation{Zone: b, Type: "p5.48xlarge", Count: 1, Block: true})
		yaml := "pools: [{instanceTypes: [p5.48xlarge], efa: true, capacityReservation: " + id + "}]"
		r.mentions(review(r.mustPlan(yaml)), "terminates its machines from 3 Jan 11:00 UTC")
		r.up(yaml)
		equal(r, "groups", len(r.sent("CreatePlacementGroup")), 0)
	})
}

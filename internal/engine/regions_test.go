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
)

const (
	ohio, ireland = "us-east-2", "eu-west-1"
	roaming       = "placement: {regions: [us-east-2, eu-west-1]}\n"
	t4            = "pools: [{instanceTypes: [g4dn.xlarge]}]"
)

func fullIn(instanceType string, regions ...string) (pools []ec2sim.Pool) {
	for _, region := range regions {
		pools = append(pools, full(instanceType, region+"a", region+"b", region+"c", region+"d")...)
	}
	return pools
}

// holds lists the regions that have anything.
func (r rig) holds() string {
	var regions []string
	for _, res := range r.aws.Leftovers() {
		regions = append(regions, res.Region)
	}
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(regions))), " ")
}

// route lists the regions in the order that launches were sent to them.
func (r rig) route() string {
	var regions []string
	for _, call := range r.sent("RunInstances") {
		regions = append(regions, call.Region)
	}
	return strings.Join(slices.Compact(regions), " ")
}

func refuseIn(region, action string) func(ec2sim.Call) ec2sim.Fault {
	const code = "UnauthorizedOperation"
	return func(call ec2sim.Call) ec2sim.Fault {
		if call.Region == region && call.Action == action {
			return ec2sim.Fault{Code: code}
		}
		return ec2sim.Fault{}
	}
}

func TestThePreflightOfSeveralRegions(t *testing.T) {
	scenario(t, "it says why each is left out",
		ec2sim.Conditions{
			DeniedRegions: []string{"us-east-1"},
			Intercept:     refuseIn("eu-central-1", "CreateVpc"),
		}, func(r rig) {
			plan := r.mustPlan("placement: {regions: ['us-*', eu-central-1, af-south-1, ap-northeast-1]}\n" + gpu)
			equal(r, "fallbacks", strings.Join(plan.FallbackRegions(), " "), "ap-northeast-1")
			r.mentions(review(plan),
				"us-east-2 and us-west-1: pool main: g5g.xlarge is a real type, but not offered there",
				"eu-central-1: ec2:CreateVpc is denied there", "us-east-1: ec2:Describe", "af-south-1: not enabled")
			equal(r, "writes", len(r.sent("")), 0)
		})
	scenario(t, "none will do", ec2sim.Conditions{Quotas: map[string]float64{"L-DB2E81BA": 0}}, func(r rig) {
		_, err := r.plan(roaming + t4)
		r.fails(err, outcome.Refused, "us-west-2, us-east-2 and eu-west-1: this needs 4 vCPUs", "--region us-west-2")
		_, err = r.plan("placement: {regions: ['ue-*']}\n" + t4)
		r.fails(err, outcome.Usage, `"ue-*"`)
	})
	for tie, yaml := range map[string]string{
		"the pinned zone " + b: "pools: [{instanceTypes: [m5.large], zones: [" + b + "]}]",
		"the KMS key alias/x":  "pools: [{instanceTypes: [m5.large], kmsKey: alias/x}]",
		"the key pair own":     "ssh: {keyName: own}\n" + t4,
	} {
		scenario(t, tie+" keeps it at home", ec2sim.Conditions{Denied: []string{"DescribeKeyPairs"}}, func(r rig) {
			plan := r.mustPlan(roaming + yaml)
			equal(r, "fallbacks", len(plan.Fallbacks), 0)
			r.mentions(review(plan), "it stays in us-west-2", tie)
		})
	}
}

func TestAMoveBetweenRegions(t *testing.T) {
	scenario(t, "the next launch does not wait for the old machines, but the create does",
		ec2sim.Conditions{Full: fullIn("m5.xlarge", region), Latency: time.Second, Shutdown: 5 * time.Minute},
		func(r rig) {
			var mu sync.Mutex
			launched := map[string][]time.Time{}
			r.aws.Set(func(c *ec2sim.Conditions) {
				c.Intercept = func(call ec2sim.Call) ec2sim.Fault {
					mu.Lock()
					defer mu.Unlock()
					if call.Action == "RunInstances" {
						launched[call.Region] = append(launched[call.Region], time.Now())
					}
					return ec2sim.Fault{}
				}
			})
			s := r.up(roaming + "pools: [{instanceTypes: [p4d.24xlarge]}, {instanceTypes: [m5.xlarge]}]")
			// From one request to the other, so this counts the refusal's own round trip too.
			trips := launched[ohio][0].Sub(slices.MaxFunc(launched[region], time.Time.Compare)).Seconds()
			r.Logf("round trips from the last refused launch to the first in the next region: %g", trips)
			equal(r, "at most 7 round trips", trips <= 7, true)
			equal(r, "region, and what holds anything", s.Region+" "+r.holds(), ohio+" "+ohio)
			equal(r, "format", s.Format(), 2)
			r.down()
		})
	scenario(t, "waiting goes round them all", ec2sim.Conditions{Full: fullIn("g4dn.xlarge", region, ohio, ireland)},
		func(r rig) {
			_, err := r.create(roaming+t4, engine.CreateOptions{})
			r.fails(err, outcome.NoCapacity, "us-west-2, us-east-2 or eu-west-1", "eu-west-1b")
			r.empty()
			time.AfterFunc(90*time.Second, func() {
				r.aws.Set(func(c *ec2sim.Conditions) { c.Full = fullIn("g4dn.xlarge", region, ireland) })
			})
			_, err = r.create(roaming+t4, engine.CreateOptions{WaitForCapacity: time.Hour})
			r.ok(err)
			r.mentions(r.route(), strings.Repeat("us-west-2 us-east-2 eu-west-1 ", 2)+"us-west-2 us-east-2")
			equal(r, "what holds anything", r.holds(), ohio)
		})
	scenario(t, "by price, it comes back for a dearer type",
		ec2sim.Conditions{Full: fullIn("m5.large", region, ireland)},
		func(r rig) {
			s := r.up(
				"placement: {regions: [eu-west-1], prefer: price}\npools: [{instanceTypes: [m5.2xlarge, m5.large]}]")
			equal(r, "route", r.route(), "us-west-2 eu-west-1 us-west-2")
			equal(r, "result", s.Nodes[0].Type+" "+r.holds(), "m5.2xlarge "+region)
		})
	scenario(t, "a region's own rules send it on",
		ec2sim.Conditions{Intercept: refuseIn(region, "RunInstances")}, func(r rig) {
			r.up(roaming + t4)
			equal(r, "what holds anything", r.holds(), ohio)
		})
	scenario(t, "what will not go is named with its region, and kept for the delete",
		ec2sim.Conditions{
			Full: fullIn("g4dn.xlarge", region), Intercept: refuseIn(region, "DeleteVpc"),
		},
		func(r rig) {
			s, err := r.create(roaming+t4, engine.CreateOptions{})
			r.fails(err, outcome.Remains, "lab is ready", "(in us-west-2)")
			equal(r, "machines", len(s.IDs(cloud.Instance)), 1)
			_, err = r.Delete(r.ctx, "", "lab", nil)
			r.fails(err, outcome.Remains, "(in us-west-2)")
			equal(r, "what holds anything", r.holds(), region)
			r.aws.Set(func(c *ec2sim.Conditions) { c.Intercept = nil })
			r.down()
		})
}

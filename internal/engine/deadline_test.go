package engine_test

import (
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// extend adds a day, and returns the new deadline.
func (r rig) extend() time.Time {
	r.Helper()
	s, err := r.Extend(r.ctx, "", "lab", spec.Duration(24*time.Hour))
	r.ok(err)
	return s.Expires
}

// allEndAt asserts how many machines there are, and that they and the VPC bear the deadline.
func (r rig) allEndAt(machines int, deadline time.Time) {
	r.Helper()
	tagged := 0
	for _, res := range r.aws.Leftovers() {
		if res.Kind == string(cloud.VPC) || res.Kind == string(cloud.Instance) {
			tagged++
			equal(r, res.ID+"'s deadline", res.Tags[cloud.TagExpires], deadline.UTC().Format(time.RFC3339))
		}
	}
	equal(r, "machines", tagged-1, machines)
}

func (r rig) upAndLoseOne() {
	r.Helper()
	r.aws.Reclaim(r.up("ttl: 1h\n" + pair).Nodes[0].ID, "Server.SpotInstanceTermination")
}

func (r rig) setFull(pools []ec2sim.Pool) { r.aws.Set(func(c *ec2sim.Conditions) { c.Full = pools }) }

func TestNothingEndsEarly(t *testing.T) {
	waitLong := engine.CreateOptions{WaitForCapacity: 2 * time.Hour}
	scenario(t, "an adopter reaches the machines that were replaced since", ec2sim.Conditions{}, func(r rig) {
		s, other := r.up("ttl: 1h\n"+pair), r.elsewhere()
		_, err := other.Adopt(r.ctx, engine.Target{}, "lab", "")
		r.ok(err)
		r.aws.Reclaim(s.Nodes[0].ID, "Server.SpotInstanceTermination")
		_, err = r.resume()
		r.ok(err)
		r.allEndAt(2, other.extend())
		s, err = other.Stop(r.ctx, "", "lab", nil)
		r.ok(err)
		equal(r, "status and nodes", string(s.Status)+" "+s.Nodes[0].Pool+" "+s.Nodes[1].Pool, "stopped main main")
	})
	scenario(t, "extend reaches a machine whose ID never arrived", ec2sim.Conditions{}, func(r rig) {
		r.upAndLoseOne()
		r.loseLaunch(r.resume)
		r.allEndAt(2, r.extend())
	})
	scenario(t, "and a VPC", ec2sim.Conditions{}, func(r rig) {
		r.intercept("CreateVpc", ec2sim.Fault{LoseReply: true, After: r.expire})
		_, err := r.create("ttl: 1h\n"+gpu, engine.CreateOptions{})
		r.fails(err, outcome.Remains, "never arrived")
		r.aws.Set(func(c *ec2sim.Conditions) { c.Intercept, c.Expired = nil, false })
		r.allEndAt(0, r.extend())
	})
	scenario(t, "waiting for capacity keeps an extension", ec2sim.Conditions{Full: full("g5g.xlarge", a, b, c)},
		func(r rig) {
			_, err := r.create("ttl: 1h\n"+gpu, engine.CreateOptions{KeepOnFailure: true})
			r.fails(err, outcome.Remains)
			deadline := r.extend()
			time.AfterFunc(time.Minute, func() { r.setFull(nil) })
			_, err = r.Resume(r.ctx, "", "lab", waitLong, nil)
			r.ok(err)
			r.allEndAt(1, deadline)
		})
	scenario(t, "a launch goes out with the latest deadline", ec2sim.Conditions{Denied: []string{"RunInstances"}},
		func(r rig) {
			_, err := r.create("ttl: 1h\n"+gpu, engine.CreateOptions{KeepOnFailure: true})
			r.fails(err, outcome.Remains)
			time.Sleep(2 * time.Hour)
			r.deny()
			deadline := r.extend()
			tagged := len(r.sent("CreateTags"))
			_, err = r.resume()
			r.ok(err)
			r.allEndAt(1, deadline)
			equal(r, "calls to put it right afterwards", len(r.sent("CreateTags")), tagged)
		})
	scenario(t, "an extension in the middle of a launch reaches it before it boots",
		ec2sim.Conditions{Boot: time.Minute}, func(r rig) {
			r.upAndLoseOne()
			var deadline time.Time
			r.aws.Set(func(c *ec2sim.Conditions) {
				c.Intercept = func(call ec2sim.Call) ec2sim.Fault {
					if call.Action == "RunInstances" {
						deadline = r.extend()
					}
					return ec2sim.Fault{}
				}
			})
			r.expireIn(20 * time.Second)
			_, err := r.resume()
			r.fails(err, outcome.Remains)
			r.allEndAt(2, deadline)
		})
	scenario(t, "the VPC is extended when all else has gone", ec2sim.Conditions{}, func(r rig) {
		s := r.up("ttl: 1h\npools: [{instanceTypes: [m5.large], private: true}]")
		r.aws.Reclaim(s.Nodes[0].ID, "Client.UserInitiatedShutdown")
		r.do("DeleteNatGateway", "NatGatewayId="+s.IDs(cloud.NATGateway)[0])
		r.allEndAt(0, r.extend())
	})
	scenario(t, "extend works beside a repair that waits", ec2sim.Conditions{}, func(r rig) {
		r.upAndLoseOne()
		r.setFull(full("m5.xlarge", a))
		extended := make(chan time.Time, 1)
		time.AfterFunc(50*time.Minute, func() { extended <- r.extend() })
		time.AfterFunc(90*time.Minute, func() { r.setFull(nil) })
		s, err := r.Resume(r.ctx, "", "lab", waitLong, nil)
		r.ok(err)
		equal(r, "status", s.Status, record.Ready)
		r.allEndAt(2, <-extended)
	})
	scenario(t, "a repair stops waiting at the deadline", ec2sim.Conditions{}, func(r rig) {
		r.upAndLoseOne()
		r.setFull(full("m5.xlarge", a))
		s, err := r.Resume(r.ctx, "", "lab", waitLong, nil)
		r.fails(err, outcome.Failed, "expired", "zonedeck extend lab")
		equal(r, "it gave up within a round", time.Since(s.Expires) <= time.Minute, true)
	})
	scenario(t, "moving a NAT gateway does not use up the ttl",
		ec2sim.Conditions{NATDelay: 2 * time.Minute, Full: full("g5g.xlarge", a, b)}, func(r rig) {
			s := r.up("ttl: 10m\npools: [{instanceTypes: [g5g.xlarge], private: true}]")
			equal(r, "minutes left", time.Until(s.Expires).Round(time.Minute), 10*time.Minute)
			r.allEndAt(1, s.Expires)
		})
}

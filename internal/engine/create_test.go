package engine_test

import (
	"context"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

func TestCreate(t *testing.T) {
	scenario(t, "everything is tagged, and the key is private and goes with it", ec2sim.Conditions{Boot: time.Minute},
		func(r rig) {
			s := r.up("tags: {team: ml}\n" + gpu)
			equal(r, "state", r.aws.Instances()[0].State, "running")
			for _, res := range r.aws.Leftovers() {
				equal(r, res.ID+"'s tags",
					res.Tags[cloud.TagID]+res.Tags[cloud.TagName]+res.Tags[cloud.TagOwner]+res.Tags["team"],
					s.ID+"lab"+s.Owner+"ml")
			}
			equal(r, "calls to CreateTags", len(r.sent("CreateTags")), 0)
			key := filepath.Join(r.KeysDir, s.ID, "id_ed25519")
			info, err := os.Stat(key)
			r.ok(err)
			equal(r, "the key's mode", info.Mode().Perm(), 0o600)
			_, err = r.create(gpu, engine.CreateOptions{})
			r.fails(err, outcome.Usage, "taken")
			r.down()
			_, err = os.Stat(key)
			equal(r, "the key is gone", os.IsNotExist(err), true)
			r.up(gpu)
		})
	scenario(t, "calls overlap", ec2sim.Conditions{Latency: time.Second}, func(r rig) {
		began := time.Now()
		r.up("pools: [{instanceTypes: [m5.xlarge], count: 50}]")
		equal(r, "round trips to create", time.Since(began), 7*time.Second)
		r.down()
		equal(r, "round trips to create and delete", time.Since(began), 14*time.Second)
	})
	scenario(t, "AWS chooses the zone when zones may not be read",
		ec2sim.Conditions{Denied: []string{"DescribeAvailabilityZones"}}, func(r rig) {
			const yaml = "pools: [{instanceTypes: [m5.xlarge]}, {instanceTypes: [m5.large], private: true}]"
			r.mentions(review(r.mustPlan(yaml)), bothPermissions)
			equal(r, "recorded zone", r.up(yaml).Zones[0], d)
			equal(r, "subnets", r.has(cloud.Subnet), "2d, 2d")
			equal(r, "the first names a zone", r.sent("CreateSubnet")[0].Params.Has("AvailabilityZone"), false)
			r.down()
			_, err := r.create(gpu, engine.CreateOptions{})
			r.fails(err, outcome.NoCapacity, "Unsupported", d)
			r.empty()
		})
	scenario(t, "a spread pool, with NAT in each zone", ec2sim.Conditions{NATDelay: time.Minute}, func(r rig) {
		r.up("placement: {strategy: all}\nnetwork: {nat: per-zone}\npools: [{instanceTypes: [g5g.xlarge], count: 4, " +
			"spread: true, private: true}]")
		equal(r, "machines", r.has(cloud.Instance), "2a g5g.xlarge, 2a g5g.xlarge, 2b g5g.xlarge, 2c g5g.xlarge")
		equal(r, "subnets", r.has(cloud.Subnet), "2a, 2a, 2b, 2b, 2c, 2c, 2d, 2d")
		equal(r, "NAT gateways", len(r.sent("CreateNatGateway")), 4)
		r.down()
	})
	scenario(t, "a failure rolls back, unless it is to be kept", ec2sim.Conditions{Denied: []string{"RunInstances"}},
		func(r rig) {
			_, err := r.create(gpu, engine.CreateOptions{})
			r.fails(err, outcome.Failed, "ec2:RunInstances", "iam-policy", "nothing is left")
			r.empty()
			s, err := r.create(gpu, engine.CreateOptions{KeepOnFailure: true})
			r.fails(err, outcome.Remains, s.IDs(cloud.VPC)[0], "zonedeck resume lab", "zonedeck delete lab")
			equal(r, "status", s.Status, record.Failed)
			r.aws.Set(func(c *ec2sim.Conditions) { c.Denied = nil })
			_, err = r.resume()
			r.ok(err)
			equal(r, "machines", r.has(cloud.Instance), "2a g5g.xlarge")
		})
	scenario(t, "a signal rolls back", ec2sim.Conditions{Boot: time.Minute, Lag: 2 * time.Second}, func(r rig) {
		ctx, signal := context.WithCancel(r.ctx)
		defer signal()
		r.aws.Set(func(c *ec2sim.Conditions) { c.Intercept = at("RunInstances", ec2sim.Fault{After: signal}) })
		_, err := r.Create(ctx, r.mustPlan(gpu), engine.CreateOptions{KeepOnFailure: true}, nil)
		r.fails(err, outcome.Interrupted, "nothing is left")
		r.empty()
	})
	scenario(t, "expired credentials start no rollback", ec2sim.Conditions{}, func(r rig) {
		expire := func() { r.aws.Set(func(c *ec2sim.Conditions) { c.Expired, c.Intercept = true, nil }) }
		r.aws.Set(func(c *ec2sim.Conditions) { c.Intercept = at("RunInstances", ec2sim.Fault{After: expire}) })
		s, err := r.create(gpu, engine.CreateOptions{})
		r.fails(err, outcome.Remains, "expired", "aws sso login", "zonedeck resume lab", r.aws.Instances()[0].ID)
		equal(r, "status", s.Status, record.Interrupted)
		equal(r, "calls to terminate", len(r.sent("TerminateInstances")), 0)
	})
	for _, action := range []string{
		"CreateVpc", "CreateSubnet", "CreateRouteTable", "AllocateAddress", "CreateNatGateway", "ImportKeyPair",
		"RunInstances", "CreateRoute",
	} {
		var struck atomic.Bool
		loseOnce := func(call ec2sim.Call) ec2sim.Fault {
			return ec2sim.Fault{
				LoseReply: call.Action == action && time.Now().Minute() > 0 && struck.CompareAndSwap(false, true),
			}
		}
		scenario(t, "the reply to "+action+" is lost", ec2sim.Conditions{Lag: 5 * time.Second, Intercept: loseOnce},
			func(r rig) {
				const yaml = "pools: [{instanceTypes: [m5.large], private: true}]"
				r.up("name: normal\n" + yaml)
				normal := len(r.aws.Leftovers())
				time.Sleep(time.Minute)
				r.up(yaml)
				equal(r, "the fault struck", struck.Load(), true)
				equal(r, "resources", len(r.aws.Leftovers()), 2*normal)
			})
	}
}

package engine_test

import (
	"fmt"
	"reflect"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
)

const everyKind = "ttl: 1h\npools: [{name: a, instanceTypes: [m5.xlarge]}, {name: b, instanceTypes: [m5.large], " +
	"private: true}]"

// The optional kinds have tests of their own, with the features that make them.
func TestEveryKindIsMadeSweptRemovedPricedAndAllowed(t *testing.T) {
	scenario(t, "by the table", ec2sim.Conditions{}, func(r rig) {
		r.up(everyKind)
		made := map[cloud.Kind]bool{}
		for _, res := range r.aws.Leftovers() {
			made[cloud.Kind(res.Kind)] = true
			facts := cloud.Kind(res.Kind).Facts()
			equal(r, res.ID+" is in the table", facts.Kind.Rank() >= 0, true)
			equal(r, res.ID+" has a deadline", res.Tags[cloud.TagExpires] != "", facts.BearsDeadline)
		}
		r.ok(r.Forget("lab"))
		time.Sleep(2 * time.Hour)
		calls := len(r.aws.Calls())
		r.ok(r.collect(nil))
		r.empty()
		swept := map[string]bool{}
		for _, call := range r.aws.Calls()[calls:] {
			swept[call.Service+":"+call.Action] = true
		}
		allowed := map[string]bool{"": true}
		for _, permission := range r.Permissions() {
			allowed[permission.Action] = true
		}
		for _, facts := range cloud.Kinds() {
			equal(r, facts.Label+" has a price", facts.Price.Billing != 0, true)
			equal(r, facts.Label+" has a rate", facts.Price.PerHour > 0, facts.Price.Billing == cloud.ByTheHour)
			if facts.Optional {
				// gc also looks for a global kind, which an older zonedeck leaves behind with no tag to name it.
				equal(r, facts.Label+" was searched for", swept[facts.Find], facts.Global)
				continue
			}
			equal(r, facts.Label+" was made", made[facts.Kind], facts.Make != "")
			equal(r, facts.Label+" was searched for", swept[facts.Find], facts.Swept)
			outlasts := facts.Make != "" && facts.Kind != cloud.NetworkInterface
			equal(r, facts.Label+" is swept", facts.Swept, outlasts)
			equal(r, facts.Label+" is in the policy",
				allowed[facts.Make] && allowed[facts.Find] && allowed[facts.Remove], true)
		}
	})
}

func TestTheDesiredGraph(t *testing.T) {
	scenario(t, "it is a function of the record, and its edges stay in their stage", ec2sim.Conditions{}, func(r rig) {
		s := r.up(everyKind + "\nsoftware: {kubernetes: {}}")
		before, calls := s.Clone(), len(r.aws.Calls())
		desired := engine.Desired(&s.Record)
		equal(r, "the record is as it was", reflect.DeepEqual(before, s.Record), true)
		equal(r, "calls", len(r.aws.Calls()), calls)
		equal(r, "tasks against steps", len(desired), len(s.Steps))
		equal(r, "it is done", desired.Done(&s.Record), true)
		for _, task := range desired {
			for _, key := range task.After {
				equal(r, task.Key+" finds "+key, desired.Stage(task.Stage).Has(key), true)
			}
		}
	})
	scenario(t, "resume brings a pool to its wanted count", ec2sim.Conditions{}, func(r rig) {
		s := r.up(pair)
		equal(r, "format", s.Format(), 1)
		s.Wanted = map[string]int{"main": 3}
		equal(r, "format", s.Format(), 2)
		r.ok(r.Store.Put(&s.Record))
		r.aws.Reclaim(s.Nodes[0].ID, "Server.SpotInstanceTermination")
		s, err := r.resume()
		r.ok(err)
		equal(r, "nodes", fmt.Sprint(len(s.Nodes), len(s.LiveNodes()), s.Status), "3 3ready")
		equal(r, "zones", s.Nodes[2].Zone, s.Nodes[0].Zone)
	})
}

func TestWhatIsNotOurs(t *testing.T) {
	scenario(t, "a borrowed resource is left alone, even with our tag on it", ec2sim.Conditions{}, func(r rig) {
		s := r.up("ttl: 1h\n" + pair)
		r.do("CreateVpc", "CidrBlock=10.9.0.0/16", "TagSpecification.1.ResourceType=vpc",
			"TagSpecification.1.Tag.1.Key="+cloud.TagID, "TagSpecification.1.Tag.1.Value="+s.ID)
		for _, res := range r.aws.Leftovers() {
			if res.Kind == string(cloud.VPC) && res.Tags[cloud.TagStep] == "" {
				s.Borrowed = []cloud.Borrowed{{Kind: cloud.VPC, ID: res.ID}}
			}
		}
		r.ok(r.Store.Put(&s.Record))
		r.extend()
		_, err := r.Delete(r.ctx, "", "lab", nil)
		r.ok(err)
		left := r.aws.Leftovers()
		equal(r, "left, and its tags", fmt.Sprint(len(left), left[0].ID, len(left[0].Tags)), "1"+s.Borrowed[0].ID+"1")
	})
	scenario(t, "gc and adopt keep off what a newer zonedeck made", ec2sim.Conditions{}, func(r rig) {
		s := r.up("ttl: 1h\n" + pair)
		r.do("CreateTags", "ResourceId.1="+s.IDs(cloud.VPC)[0], "Tag.1.Key="+cloud.TagFormat, "Tag.1.Value=99")
		time.Sleep(2 * time.Hour)
		other := r.elsewhere()
		_, err := other.Adopt(r.ctx, engine.Target{}, "lab", "")
		r.fails(err, outcome.Failed, "newer zonedeck")
		r.fails(other.collect(nil), outcome.Failed, "newer zonedeck")
		equal(r, "terminations", len(r.sent("TerminateInstances")), 0)
	})
}

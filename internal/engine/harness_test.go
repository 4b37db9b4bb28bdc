package engine_test

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// In us-west-2, g5g is offered in a, b and c; trn1 in b and d; trn1n in d; m5 in all four.
const (
	region     = "us-west-2"
	a, b, c, d = region + "a", region + "b", region + "c", region + "d"
	gpu        = "pools: [{instanceTypes: [g5g.xlarge]}]"
	pair       = "pools: [{instanceTypes: [m5.xlarge], count: 2}]"
)

// rig is the real engine, provider and store on a simulated account, under a fake clock.
type rig struct {
	*testing.T
	*engine.Engine
	aws *ec2sim.Sim
	ctx context.Context
}

func scenario(t *testing.T, name string, conditions ec2sim.Conditions, story func(rig)) {
	t.Helper()
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		synctest.Test(t, func(t *testing.T) {
			defer time.Sleep(time.Minute) // for lookups that were no longer waited for
			e, aws := enginetest.New(t, conditions)
			story(rig{t, e, aws, t.Context()})
		})
	})
}

// elsewhere is another computer on the same account.
func (r rig) elsewhere() rig {
	r.Engine = enginetest.On(r.T, r.aws)
	return r
}

// plan checks the environment that the YAML describes, which is named lab unless it says otherwise.
func (r rig) plan(yaml string) (*engine.Plan, error) {
	r.Helper()
	file, err := formats.Parse("lab.yaml", []byte("apiVersion: zonedeck/v1\n"+yaml), formats.Overrides{})
	r.ok(err)
	return r.Preflight(r.ctx, engine.Target{}, file)
}

func (r rig) mustPlan(yaml string) *engine.Plan {
	r.Helper()
	plan, err := r.plan(yaml)
	r.ok(err)
	return plan
}

func (r rig) create(yaml string, options engine.CreateOptions) (engine.Snapshot, error) {
	r.Helper()
	return r.Create(r.ctx, r.mustPlan(yaml), options, nil)
}

func (r rig) up(yaml string) engine.Snapshot {
	r.Helper()
	s, err := r.create(yaml, engine.CreateOptions{})
	r.ok(err)
	equal(r, "status", s.Status, record.Ready)
	return s
}

func (r rig) resume() (engine.Snapshot, error) {
	return r.Resume(r.ctx, "", "lab", engine.CreateOptions{}, nil)
}

func (r rig) down() engine.Snapshot {
	r.Helper()
	s, err := r.Delete(r.ctx, "", "lab", nil)
	r.ok(err)
	r.empty()
	return s
}

func (r rig) refresh() engine.Snapshot {
	r.Helper()
	s, err := r.Refresh(r.ctx, "", "lab")
	r.ok(err)
	return s
}

func (r rig) ok(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

// fails asserts the outcome, and that the message has each of the words.
func (r rig) fails(err error, code outcome.Code, words ...string) {
	r.Helper()
	if outcome.Of(err) != code {
		r.Fatalf("exit %d, want %d: %v", outcome.Of(err), code, err)
	}
	r.mentions(outcome.Explain(err, outcome.Typed), words...)
}

func (r rig) mentions(text string, words ...string) {
	r.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			r.Errorf("%q is missing from:\n%s", word, text)
		}
	}
}

func equal[T comparable](r rig, what string, got, want T) {
	r.Helper()
	if got != want {
		r.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (r rig) empty() {
	r.Helper()
	if left := r.aws.Leftovers(); len(left) > 0 {
		r.Errorf("left in the account: %+v", left)
	}
}

// has describes the account's resources of one kind, sorted, such as "2a g5g.xlarge, 2b m5.xlarge".
func (r rig) has(kind cloud.Kind) string {
	var found []string
	for _, res := range r.aws.Leftovers() {
		if res.Kind == string(kind) {
			found = append(found, strings.TrimSpace(strings.TrimPrefix(res.Zone, "us-west-")+" "+res.Type))
		}
	}
	slices.Sort(found)
	return strings.Join(found, ", ")
}

// sent lists the calls to one action, or with an empty one every write.
func (r rig) sent(action string) []ec2sim.Call {
	return slices.DeleteFunc(r.aws.Calls(), func(call ec2sim.Call) bool {
		return call.Action != action && (action != "" || !call.Write)
	})
}

// do makes a call as someone at the console would, from key=value pairs.
func (r rig) do(action string, pairs ...string) string {
	r.Helper()
	params := url.Values{}
	for _, pair := range pairs {
		key, value, _ := strings.Cut(pair, "=")
		params.Set(key, value)
	}
	reply, err := r.aws.Do(region, action, params)
	r.ok(err)
	return reply
}

// at applies a fault to every call of one action.
func at(action string, fault ec2sim.Fault) func(ec2sim.Call) ec2sim.Fault {
	return func(call ec2sim.Call) ec2sim.Fault {
		if call.Action == action {
			return fault
		}
		return ec2sim.Fault{}
	}
}

func full(instanceType string, zones ...string) (pools []ec2sim.Pool) {
	for _, zone := range zones {
		pools = append(pools, ec2sim.Pool{Zone: zone, Type: instanceType})
	}
	return pools
}

func review(plan *engine.Plan) string { return fmt.Sprint(report.Review(plan), plan.Warnings) }

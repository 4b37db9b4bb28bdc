package simulation

import (
	"context"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/url"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

const (
	region = "us-west-2"
	name   = "lab"
)

var zones = []string{region + "a", region + "b", region + "c", region + "d"}

// world is one account, the user's computer, and what the checks have to remember.
type world struct {
	t         *testing.T
	seed      uint64
	random    *rand.Rand
	latency   time.Duration
	aws       *ec2sim.Sim
	computer  *disk
	env       spec.Environment
	processes sync.WaitGroup

	// foreign is what must be there at the end, by ID. strangers may be there until they are sent away.
	foreign   map[string]ec2sim.Resource
	strangers []string
	// protected are the machines of an environment that has been ready, until something may rightly remove them.
	protected    []string
	callsChecked int
}

// simulate runs a story in a world of its own, under a fake clock.
func simulate(t *testing.T, seed uint64, story func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), latency: 100 * time.Millisecond,
			aws: ec2sim.New(ec2sim.Conditions{}), computer: newDisk(t.TempDir()), foreign: map[string]ec2sim.Resource{},
		}
		defer func() {
			w.processes.Wait()
			time.Sleep(time.Minute) // for the lookups that a finished command no longer waited for
		}()
		story(w)
	})
}

// luck is the source of chance for one request. Drawing on a shared source would let the scheduler decide who gets what.
func (w *world) luck(request string) *rand.Rand {
	hash := fnv.New64a()
	hash.Write([]byte(request))
	return rand.New(rand.NewPCG(w.seed^hash.Sum64(), uint64(time.Now().UnixNano())))
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

func (w *world) upTo(limit time.Duration) time.Duration {
	return time.Duration(w.random.Int64N(int64(limit)))
}

func pick[T any](w *world, options ...T) T { return options[w.random.IntN(len(options))] }

// do makes a call as someone at the console would.
func (w *world) do(action string, pairs ...string) {
	w.t.Helper()
	params := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		params.Set(pair[0], pair[1])
	}
	if _, err := w.aws.Do(region, action, params); err != nil {
		w.t.Fatalf("%s: %v", action, err)
	}
}

// addNeighbours fills the account with what is easily mistaken for ours.
func (w *world) addNeighbours(colleague bool) {
	w.do("CreateVpc", "CidrBlock", "10.0.0.0/16", "TagSpecification.1.ResourceType", "vpc",
		"TagSpecification.1.Tag.1.Key", "Name", "TagSpecification.1.Tag.1.Value", name)
	w.do("ImportKeyPair", "KeyName", "own", "PublicKeyMaterial",
		"c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE=")
	if colleague {
		theirs := spec.Environment{Name: name, Pools: []spec.Pool{{Count: 1, InstanceTypes: []string{"t3.micro"}}}}
		if end := w.run(newDisk(w.t.TempDir()), fate{}, create(theirs, engine.CreateOptions{})); end.err != nil {
			w.t.Fatal(end.err)
		}
	}
	for _, res := range w.aws.Leftovers() {
		w.foreign[res.ID] = res
	}
	w.callsChecked = len(w.aws.Calls())
}

// ours lists all that zonedeck has made for this story, tagged or not.
func (w *world) ours() []ec2sim.Resource {
	return slices.DeleteFunc(w.aws.Leftovers(), func(res ec2sim.Resource) bool {
		_, foreign := w.foreign[res.ID]
		strangersPart := res.Tags[cloud.TagID] == "" && slices.Contains([]string{"volume", "network-interface"}, res.Kind)
		return foreign || slices.Contains(w.strangers, res.ID) || res.Tags["GuardDutyManaged"] != "" || strangersPart
	})
}

func (w *world) oursOf(kind cloud.Kind) []ec2sim.Resource {
	return slices.DeleteFunc(w.ours(), func(res ec2sim.Resource) bool {
		return res.Kind != string(kind) || res.State == string(cloud.ShuttingDown) || res.State == "deleting"
	})
}

func (w *world) record() *record.Record {
	r, err := w.computer.Get(name)
	if err != nil {
		w.t.Fatal(err)
	}
	return r
}

// command is what a process does.
type command = func(context.Context, *engine.Engine) error

func create(env spec.Environment, options engine.CreateOptions) command {
	return func(ctx context.Context, e *engine.Engine) error {
		checked, err := env.Checked()
		if err != nil {
			panic(fmt.Sprintf("the story made a bad environment: %v", err))
		}
		plan, err := e.Preflight(ctx, engine.Target{}, &spec.File{Environment: checked})
		if err == nil {
			_, err = e.Create(ctx, plan, options, nil)
		}
		return err
	}
}

func resume(options engine.CreateOptions) command {
	return func(ctx context.Context, e *engine.Engine) error {
		_, err := e.Resume(ctx, "", name, options, nil)
		return err
	}
}

func remove(ctx context.Context, e *engine.Engine) error {
	_, err := e.Delete(ctx, "", name, nil)
	return err
}

func collect(ctx context.Context, e *engine.Engine) error {
	discovery, err := e.Discover(ctx, engine.Target{}, false)
	for _, found := range discovery.Expired(false) {
		if _, err := e.Collect(ctx, "", found, nil); err != nil {
			return err
		}
	}
	return err
}

// on makes a command of one of the engine's operations on a living environment.
func on(operation func(*engine.Engine, context.Context, string, string, engine.Observer) (engine.Snapshot, error)) command {
	return func(ctx context.Context, e *engine.Engine) error {
		_, err := operation(e, ctx, "", name, nil)
		return err
	}
}

func extend(ctx context.Context, e *engine.Engine) error {
	_, err := e.Extend(ctx, "", name, spec.Duration(time.Hour))
	return err
}

func refresh(ctx context.Context, e *engine.Engine) error {
	_, err := e.Refresh(ctx, "", name)
	return err
}

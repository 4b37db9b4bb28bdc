package simulation

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/software/fake"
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
	machines  *fake.Fleet
	computer  *computer
	env       spec.Environment
	processes sync.WaitGroup

	// foreign is what must be there at the end, by ID. strangers may be there until they are sent away.
	foreign   map[string]ec2sim.Resource
	strangers []string
	borrowed  []string
	// planted bear the environment's tag, though no command made them.
	planted      []string
	callsChecked int
	// history has every command that has ended, and deadline the latest that an extend has promised.
	history  []ending
	deadline time.Time

	witness
}

// computer is a disk, and what has been done at that computer.
type computer struct {
	*disk
	// adopted is set if it knows the environment only by its tags.
	adopted bool
	// condemned is set once a delete, or a gc after the deadline, has run here. A resume may then finish that.
	condemned bool
	// lostNATs were deleted by hand while it had a record of them.
	lostNATs []string
}

func (w *world) newComputer() *computer { return &computer{disk: newDisk(w.t.TempDir())} }

// simulate runs a story in a world of its own, under a fake clock.
func simulate(t *testing.T, seed uint64, story func(*world)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, seed: seed, random: rand.New(rand.NewPCG(seed, 0)), latency: 100 * time.Millisecond,
			aws: ec2sim.New(ec2sim.Conditions{}), foreign: map[string]ec2sim.Resource{},
		}
		w.computer = w.newComputer()
		w.machines = fake.New(fake.Options{Speed: installSpeed, Fail: w.installFails})
		defer func() {
			w.processes.Wait()
			time.Sleep(time.Minute) // for the lookups that a finished command no longer waited for
		}()
		story(w)
	})
}

// luck is the source of chance for one request. A shared source would let the scheduler decide who gets what.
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

func (w *world) logf(format string, args ...any) {
	w.t.Helper()
	w.t.Logf(time.Now().Format(time.TimeOnly)+" "+format, args...)
}

// do makes a call as someone at the console would.
func (w *world) do(action string, pairs ...string) {
	w.t.Helper()
	w.doIn(region, action, pairs...)
}

func (w *world) doIn(region, action string, pairs ...string) {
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
	const publicKey = "c3NoLWVkMjU1MTkgQUFBQUMzTnphQzFsWkRJMU5URTVBQUFBSUFBQUFBQUFBQUFB" +
		"QUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUFBQUE="
	w.do("CreateVpc", "CidrBlock", "10.0.0.0/16", "TagSpecification.1.ResourceType", "vpc",
		"TagSpecification.1.Tag.1.Key", "Name", "TagSpecification.1.Tag.1.Value", name)
	w.do("ImportKeyPair", "KeyName", "own", "PublicKeyMaterial", publicKey)
	if colleague {
		theirs := spec.Environment{Name: name, Pools: []spec.Pool{{Count: 1, InstanceTypes: []string{"t3.micro"}}}}
		if end := w.run(job{on: w.newComputer(), command: create(theirs, engine.CreateOptions{})})[0]; end.err != nil {
			w.t.Fatal(end.err)
		}
		w.witness = witness{} // that environment is not the story's
	}
	for _, res := range w.aws.Leftovers() {
		w.foreign[res.ID] = res
	}
	w.callsChecked = len(w.aws.Calls())
}

// resources is a part of what the simulator holds.
type resources []ec2sim.Resource

// ours lists all that zonedeck has made for this story, tagged or not.
func (w *world) ours() resources {
	return slices.DeleteFunc(w.aws.Leftovers(), func(res ec2sim.Resource) bool {
		_, foreign := w.foreign[res.ID]
		strangersPart := res.Tags[cloud.TagID] == "" && goesWithMachine(res)
		return foreign || slices.Contains(w.strangers, res.ID) || res.Tags["GuardDutyManaged"] != "" || strangersPart
	})
}

func (all resources) String() string {
	var lines strings.Builder
	for _, res := range all {
		fmt.Fprintf(&lines, "\n%s %s %s %s", res.ID, res.Zone, res.State, res.Tags[cloud.TagStep])
	}
	return lines.String()
}

func (all resources) where(match func(ec2sim.Resource) bool) (matching resources) {
	for _, res := range all {
		if match(res) {
			matching = append(matching, res)
		}
	}
	return matching
}

// live lists those of a kind that are not on their way out.
func (all resources) live(kind cloud.Kind) resources {
	return all.where(func(res ec2sim.Resource) bool { return res.Kind == string(kind) && !going(res) })
}

func (all resources) machinesOf(pool spec.Pool) resources {
	inPool := func(res ec2sim.Resource) bool { return res.Tags[cloud.TagPool] == pool.Name }
	return all.live(cloud.Instance).where(inPool)
}

func (all resources) has(id string) bool {
	return slices.ContainsFunc(all, func(res ec2sim.Resource) bool { return res.ID == id })
}

func going(res ec2sim.Resource) bool { return res.State == "shutting-down" || res.State == "deleting" }

// goesWithMachine reports whether the kind is a part of an instance, which no step records.
func goesWithMachine(res ec2sim.Resource) bool {
	return slices.Contains([]string{"volume", "network-interface", "spot-instances-request"}, res.Kind)
}

// deadlineOf is zero for a resource that has none.
func deadlineOf(res ec2sim.Resource) time.Time {
	deadline, _ := time.Parse(time.RFC3339, res.Tags[cloud.TagExpires])
	return deadline
}

// shown is the environment as the user's computer lists it, and whether that has ever heard of it.
func (w *world) shown() (s engine.Snapshot, known bool) {
	s, err := w.newProcess(job{on: w.computer}).engine.Get(name)
	return s, err == nil
}

package simulation

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestSeedsOfEKS(t *testing.T) {
	for seed := *first; seed < *first+max(*seeds/4, 1); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, clusterStory)
		})
	}
}

// clusterStory builds and uses a cluster in any weather, and with kills.
func clusterStory(w *world) {
	w.addNeighbours(false)
	w.chooseEnvironment()
	w.env.Network.CIDR = ""
	w.env.Software.Kubernetes = &spec.Kubernetes{Provider: spec.EKS, Addons: []spec.Addon{{Name: "coredns"}}}
	if w.chance(60) {
		w.chooseWeather()
	}
	w.chooseCapacity()
	delay, lag := w.upTo(pick(w, time.Second, time.Minute)), w.upTo(8*time.Second)
	w.aws.Set(func(c *ec2sim.Conditions) { c.ClusterDelay, c.ProfileLag = delay, lag })
	w.onCluster(w.chooseFate(70), w.creating())
	for range 1 + w.random.IntN(4) {
		if shown, known := w.shown(); !known || shown.Status == record.Deleted {
			break
		}
		time.Sleep(w.upTo(pick(w, time.Second, time.Minute, 2*time.Hour)))
		if w.chance(30) {
			w.reclaim()
		}
		w.onCluster(w.chooseFate(30), pick(w, w.resuming(), w.resuming(), extend, collect, remove))
	}
	w.finish()
}

// onCluster is act with the invariants of a cluster, some of whose parts bear no tag of ours.
func (w *world) onCluster(f fate, c command) ending {
	w.t.Helper()
	end := w.run(job{on: w.computer, fate: f, command: c})[0]
	w.history = append(w.history, end)
	w.logf("%s (%v %d): killed %t, %s: %v", end.verb, f.mishap, f.call, end.killed, end.told.Status, end.err)
	w.checkForeignUntouched()
	shown, _ := w.shown()
	clusters := w.aws.Clusters()
	for _, cluster := range clusters {
		if slices.Contains(cluster.Ranges, "0.0.0.0/0") {
			w.t.Fatalf("the API is open to %v", cluster.Ranges)
		}
		if !shown.Expires.IsZero() && cluster.State != "DELETING" && cluster.Ends.Before(shown.Expires) {
			w.t.Fatalf("the cluster ends at %s, and the deadline is %s", cluster.Ends, shown.Expires)
		}
	}
	switch {
	case end.succeeded() && end.told.Status == record.Deleted,
		end.verb == creates && !end.killed && end.err != nil && !end.is(outcome.Remains):
		w.checkNothingLeft(end, true)
	case end.succeeded() && (end.verb == creates || end.verb == resumes || end.verb == scales):
		w.checkMachines(end)
		for _, machine := range end.left.live(cloud.Instance) {
			if len(clusters) != 1 || clusters[0].Nodes[machine.ID] == nil {
				w.t.Fatalf("it is ready, but %s is no Ready node of %+v", machine.ID, clusters)
			}
		}
	}
	return end
}

// prepareCluster has a GPU pool whose first zone is full.
func (w *world) prepareCluster(ttl time.Duration) command {
	w.env = spec.Environment{
		Name: name, TTL: spec.Duration(ttl), Placement: spec.Placement{Strategy: spec.Single},
		Pools: []spec.Pool{{
			Name: "gpu", Count: 1, InstanceTypes: []string{"g5g.xlarge"},
			Labels: map[string]string{"node-role.kubernetes.io/gpu": "yes"},
		}},
		Software: spec.Software{Kubernetes: &spec.Kubernetes{Provider: spec.EKS}},
	}
	w.aws.Set(func(c *ec2sim.Conditions) {
		c.ClusterDelay, c.Full = time.Minute, []ec2sim.Pool{{Zone: zones[0], Type: "g5g.xlarge"}}
	})
	return create(w.env, engine.CreateOptions{})
}

func (w *world) mustOnCluster(c command) engine.Snapshot {
	w.t.Helper()
	end := w.onCluster(fate{}, c)
	if end.err != nil {
		w.t.Fatal(end.err)
	}
	return end.told
}

func TestEKSFromDayToDay(t *testing.T) {
	simulate(t, 1, func(w *world) {
		ready := w.mustOnCluster(w.prepareCluster(0))
		cluster := w.aws.Clusters()[0]
		labels := cluster.Nodes[ready.Nodes[0].ID]
		if labels["node-role.kubernetes.io/gpu"] != "yes" || labels["zonedeck/gpu"] == "" || len(cluster.Objects) != 1 {
			t.Fatalf("want a labelled node and NVIDIA's plugin, got %+v", cluster)
		}
		w.aws.Set(func(c *ec2sim.Conditions) { c.CallerIP = "198.51.100.9" })
		w.env.Pools[0].Count = 2
		w.mustOnCluster(command{scales, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
			if _, err := e.AllowMe(ctx, "", name); err != nil {
				return engine.Snapshot{}, err
			}
			change, _ := engine.PlanScale(ready, "gpu", 2)
			return e.Scale(ctx, "", name, change, engine.CreateOptions{}, nil)
		}})
		dated := w.mustOnCluster(command{expires, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
			s, _, err := e.Expire(ctx, "", name, spec.Duration(time.Hour))
			return s, err
		}})
		cluster = w.aws.Clusters()[0]
		if !slices.Equal(cluster.Ranges, []string{"198.51.100.9/32"}) ||
			cluster.Ends.Sub(dated.Expires) != 5*time.Minute {
			t.Fatalf("want the new address alone, and an end just after %s, got %+v", dated.Expires, cluster)
		}
		w.finish()
	})
}

func TestEKSLeavesOnlyVolumesAndNamesThem(t *testing.T) {
	simulate(t, 1, func(w *world) {
		ready := w.mustOnCluster(w.prepareCluster(time.Hour))
		w.aws.AddWorkload(ready.IDs(cloud.VPC)[0])
		time.Sleep(2 * time.Hour)
		if standing := w.aws.Clusters(); len(standing) > 0 {
			t.Fatalf("the ttl has left %+v", standing)
		}
		end := w.run(job{on: w.newComputer(), command: collect})[0]
		left, named := w.aws.Leftovers(), end.told.Untouched
		if end.err != nil || len(left) != 1 || left[0].Kind != "volume" || len(named) != 1 ||
			named[0].ID != left[0].ID {
			t.Fatalf("gc named %v, and left %+v: %v", named, left, end.err)
		}
	})
}

func TestEKSSparesALaterClusterOfTheSameName(t *testing.T) {
	simulate(t, 1, func(w *world) {
		w.mustOnCluster(w.prepareCluster(time.Hour))
		if early := w.run(job{on: w.newComputer(), command: w.creating()})[0]; !early.is(outcome.Refused) {
			t.Fatalf("a create under the name that is taken ended with: %v", early.err)
		}
		time.Sleep(2 * time.Hour)
		later := w.run(job{on: w.newComputer(), command: w.prepareCluster(0)})[0]
		deleted := w.run(job{on: w.computer, command: remove})[0]
		clusters := w.aws.Clusters()
		if later.err != nil || deleted.err != nil || len(clusters) != 1 || len(clusters[0].Nodes) != 1 {
			t.Fatalf("want the later cluster whole, got %+v (%v, %v)", clusters, later.err, deleted.err)
		}
	})
}

func TestEKSFailuresAreExplainedAndRolledBack(t *testing.T) {
	for said, trouble := range map[string]func(*ec2sim.Conditions){
		"could not build the control plane": func(c *ec2sim.Conditions) { c.ClustersFail = true },
		"The end of the boot log of gpu-1":  func(c *ec2sim.Conditions) { c.NodesNeverJoin = true },
		"ec2:RunInstances":                  func(c *ec2sim.Conditions) { c.Denied = []string{"RunInstances"} },
	} {
		simulate(t, 1, func(w *world) {
			creating := w.prepareCluster(time.Hour)
			w.aws.Set(trouble)
			end := w.onCluster(fate{}, creating)
			if !end.is(outcome.Failed) || !strings.Contains(end.err.Error(), said) {
				t.Fatalf("want a rollback that says %q, got: %v", said, end.err)
			}
			begins := func(c ec2sim.Call) bool { return c.Action == "CreateCluster" }
			if slices.ContainsFunc(w.aws.Calls(), begins) && said == "ec2:RunInstances" {
				t.Fatal("the control plane was begun without the right to launch")
			}
		})
	}
}

func TestEKSInterruptedWhileItIsBuilt(t *testing.T) {
	simulate(t, 1, func(w *world) {
		creating := w.prepareCluster(time.Hour)
		w.aws.Set(func(c *ec2sim.Conditions) { c.ClusterDelay = 12 * time.Minute })
		end := w.onCluster(fate{},
			command{creates, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
				ctx, cancel := context.WithCancel(ctx)
				time.AfterFunc(time.Minute, cancel)
				return creating.do(ctx, e)
			}})
		if !end.is(outcome.Interrupted) {
			t.Fatalf("want a whole rollback, got: %v", end.err)
		}
	})
}

func TestEKSIsExtendedAndDeletedWhereItWasAdopted(t *testing.T) {
	simulate(t, 1, func(w *world) {
		ready := w.mustOnCluster(w.prepareCluster(time.Hour))
		w.computer = w.newComputer()
		w.mustOnCluster(adopt(region, ready.ID))
		if got := w.mustOnCluster(extend); got.Cluster == nil || got.Cluster.Endpoint != ready.Cluster.Endpoint {
			t.Fatalf("want the endpoint %s, got %+v", ready.Cluster.Endpoint, got.Cluster)
		}
		w.mustOnCluster(remove)
	})
}

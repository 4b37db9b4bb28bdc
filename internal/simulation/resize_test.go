package simulation

import (
	"context"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

const (
	scales  verb = "scale"
	expires verb = "expire"
)

func TestSeedsOfScaleAndExpire(t *testing.T) {
	for seed := *first; seed < *first+max(*seeds/3, 1); seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			simulate(t, seed, resizeStory)
		})
	}
}

// resizeStory changes the size and the deadline of a ready environment, in any weather, and with kills.
func resizeStory(w *world) {
	w.addNeighbours(false)
	w.chooseEnvironment()
	w.chooseSoftware()
	w.beginSmoothly()
	for range 2 + w.random.IntN(4) {
		if shown, _ := w.shown(); shown.Status != record.Ready {
			break
		}
		time.Sleep(w.upTo(pick(w, time.Millisecond, 3*time.Second, 3*time.Minute)))
		if w.chance(20) {
			w.chooseCapacity()
		}
		pick(w, w.scaling, w.scaling, w.expiring)()
	}
	w.finish()
}

// scaling holds that a pool ends at its old size or its new one, and that only the machines named in the question go.
func (w *world) scaling() {
	w.t.Helper()
	shown, _ := w.shown()
	pool := &w.env.Pools[w.random.IntN(len(w.env.Pools))]
	change, err := engine.PlanScale(shown, pool.Name, 1+w.random.IntN(4))
	if err != nil {
		return
	}
	w.logf("%s goes from %d to %d", pool.Name, change.From, change.To)
	for _, node := range change.Leaving {
		w.agreed = append(w.agreed, node.ID)
	}
	scale := command{scales, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
		return e.Scale(ctx, "", name, change, engine.CreateOptions{}, nil)
	}}
	last := w.act(w.maybeInInstall(w.chooseFate(14)), scale)
	wanted := func() int {
		shown, _ = w.shown()
		return shown.Wanted[pool.Name]
	}
	pool.Count = wanted()
	if last.succeeded() && pool.Count != change.To || last.is(outcome.NoCapacity) && pool.Count != change.From {
		w.t.Fatalf("the scale ended with %v, but %d machines are wanted", last.err, pool.Count)
	}
	for try := 0; try < 4 && shown.Phase != record.Ready; try++ {
		w.together(w.here(resume(engine.CreateOptions{})))
		pool.Count = wanted()
	}
	if shown.Status != record.Ready {
		return
	}
	has := w.ours().machinesOf(*pool)
	if len(has) != pool.Count || pool.Count != change.From && pool.Count != change.To {
		w.t.Fatalf("a scale from %d to %d wants %d, and has: %v", change.From, change.To, pool.Count, has)
	}
}

// expiring holds that the tags, which gc and the machines go by, come to agree with the record.
func (w *world) expiring() {
	w.t.Helper()
	ttl := pick(w, 2*time.Hour, 5*time.Hour, 30*time.Hour)
	expire := command{expires, func(ctx context.Context, e *engine.Engine) (engine.Snapshot, error) {
		s, _, err := e.Expire(ctx, "", name, spec.Duration(ttl))
		return s, err
	}}
	end := w.act(w.chooseFate(10), expire)
	if !end.succeeded() {
		time.Sleep(3 * time.Minute) // for a last request to arrive, and for reads to be trusted
	} else if left := end.told.Expires.Sub(end.began); left < ttl || left > ttl+end.ended.Sub(end.began)+time.Second {
		w.t.Fatalf("a ttl of %s gave %s", ttl, left)
	}
	refreshed := w.act(fate{}, refresh)
	if !refreshed.succeeded() {
		return
	}
	if end.succeeded() && !refreshed.told.Expires.Equal(end.told.Expires) {
		w.t.Fatalf("the deadline was set to %s, and then read as %s", end.told.Expires, refreshed.told.Expires)
	}
	ours := w.ours()
	for _, res := range slices.Concat(ours.live(cloud.VPC), ours.live(cloud.Instance)) {
		if !deadlineOf(res).Equal(refreshed.told.Expires) {
			w.t.Fatalf("%s ends at %s, but the deadline is %s", res.ID, deadlineOf(res), refreshed.told.Expires)
		}
	}
}

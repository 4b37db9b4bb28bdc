package simulation

import (
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/record"
)

// longLagStory has reads lag for far longer than AWS's usually do. Every ID arrives,
// since the search for one that did not rests on the usual lag.
func longLagStory(w *world) {
	lag := 10*time.Second + w.upTo(100*time.Second)
	w.aws.Set(func(c *ec2sim.Conditions) { c.Lag = lag })
	w.chooseCapacity()
	afterALaunch := fate{mishap: killedAfterCommit, action: "RunInstances", call: 1}
	w.act(pick(w, fate{}, fate{mishap: signalled, call: 1 + w.random.IntN(70)}, afterALaunch), w.creating())
	for range w.random.IntN(3) {
		if shown, known := w.shown(); known && shown.Status != record.Deleted {
			time.Sleep(w.upTo(lag))
			pick(w,
				func() { w.act(fate{}, refresh) },
				func() { w.act(fate{}, w.resuming()) },
				func() { w.act(w.chooseFate(40), remove) },
			)()
		}
	}
	w.finish()
}

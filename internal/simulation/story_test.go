package simulation

import (
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

// randomStory lets the seed choose everything.
func randomStory(w *world) {
	w.addNeighbours(w.chance(15))
	w.chooseEnvironment()
	if w.chance(8) {
		longLagStory(w)
		return
	}
	w.chooseHunt()
	w.chooseCompany()
	w.chooseSoftware()
	pick(w, w.beginRoughly, w.beginRoughly, w.beginSmoothly)()
	for range 1 + w.random.IntN(5) {
		if shown, known := w.shown(); !known || shown.Status == record.Deleted {
			break
		}
		time.Sleep(w.upTo(pick(w, time.Millisecond, 3*time.Second, 30*time.Second, 2*time.Hour)))
		w.nextEvent()
	}
	w.finish()
}

// beginRoughly has the create itself meet every kind of trouble.
func (w *world) beginRoughly() {
	w.chooseWeather()
	w.chooseCapacity()
	creating := w.here(w.creating())
	if w.chance(20) {
		w.overlap(creating, w.here(pick(w, w.creating(), w.resuming(), remove, extend, refresh)))
	} else {
		w.together(creating)
	}
}

// beginSmoothly keeps the trouble for later, since few rough creates live to meet what befalls a ready environment.
func (w *world) beginSmoothly() {
	if w.hunts() {
		w.chooseCapacity()
	}
	w.act(fate{}, w.creating())
	w.chooseWeather()
}

func (w *world) creating() command { return create(w.env, w.chooseOptions()) }

func (w *world) resuming() command { return resume(w.chooseOptions()) }

// here gives a command a fate, and the user's computer to run on.
func (w *world) here(c command) job {
	usualCalls, long := map[verb]int{creates: 70, resumes: 30, deletes: 40, collects: 50}[c.verb]
	if !long {
		usualCalls = 8
	}
	return job{command: c, on: w.computer, fate: w.maybeInInstall(w.chooseFate(usualCalls))}
}

// event is one thing that happens, or a mishap and the user's answer to it.
type event []func()

// nextEvent chooses among those that can matter to the environment as it is.
func (w *world) nextEvent() {
	resuming := func() { w.together(w.here(w.resuming())) }
	deleting := func() { w.together(w.here(remove)) }
	extending := func() { w.together(w.here(extend)) }
	managing := func() { w.together(w.here(pick(w, extend, refresh, stop, start))) }
	collecting := func() { w.together(w.here(collect)) }
	refreshing := func() { w.act(fate{}, refresh) }
	expiring := func() { time.Sleep(time.Duration(w.env.TTL)) }

	events := []event{
		{resuming}, {deleting}, {managing}, {collecting},
		{w.chooseCapacity}, {w.meddle}, {w.loseComputer},
		{w.meddle, deleting},
		{w.reclaim, refreshing},
		{w.reclaim, resuming},
		{w.reclaim, w.chooseCapacity, resuming},
		{w.twoAtOnce}, {w.extendTwice},
		{w.reclaim, w.twoAtOnce},
		{w.reclaim, w.contend},
	}
	switch shown, _ := w.shown(); {
	case shown.Phase != record.Ready && w.chance(60):
		events = []event{{resuming}, {resuming}, {deleting}, {w.twoAtOnce}, {w.contend}}
	case len(w.natsInUse()) > 0 && w.chance(25):
		events = []event{{w.deleteNAT, refreshing}}
	case w.env.TTL > 0 && w.chance(40):
		events = []event{
			{expiring, collecting},
			{expiring, w.twoAtOnce},
			{w.reclaim, w.repairWhileExtending},
			{w.reclaim, w.chooseCapacity, w.repairWhileExtending},
			{w.reclaim, w.dieAtLaunch, extending, resuming},
			{extending, w.reclaim, w.dieAtLaunch, extending, resuming},
		}
	}
	for _, happen := range pick(w, events...) {
		happen()
	}
}

// dieAtLaunch leaves a launch in doubt, so that it must be repeated as it was, whatever has changed since.
func (w *world) dieAtLaunch() {
	death := fate{mishap: pick(w, killedBeforeCall, killedBeforeCall, killedBeforeReply), call: 1}
	death.action = "RunInstances"
	w.act(death, w.resuming())
}

// contend overlaps, on one computer, two commands that both have writes to make.
func (w *world) contend() {
	w.inAnyOrder(w.here(w.resuming()), w.here(pick(w, w.resuming(), remove)))
}

// overlap starts the second job a little after the first. The delay is never
// nothing, since the scheduler would then choose which goes first.
func (w *world) overlap(first, second job) {
	w.t.Helper()
	second.delay = time.Microsecond + w.upTo(pick(w, w.latency, 5*w.latency, 20*w.latency))
	if first.verb == creates && second.verb != creates {
		second.delay += 10 * w.latency // past the pre-flight, before which there is nothing to act on
	}
	w.together(first, second)
}

// twoAtOnce overlaps any two commands.
func (w *world) twoAtOnce() {
	first := pick(w, w.resuming(), w.resuming(), remove, collect, refresh, stop, start)
	second := pick(w, w.resuming(), w.resuming(), remove, collect, refresh, stop, start, extend)
	w.inAnyOrder(w.here(first), w.hereOrElsewhere(second))
}

// extendTwice holds that, of two extensions on one computer, neither swallows the other's hour.
func (w *world) extendTwice() {
	delay := time.Microsecond + w.upTo(5*w.latency)
	both := w.together(job{on: w.computer, command: extend}, job{on: w.computer, command: extend, delay: delay})
	apart := both[0].told.Expires.Sub(both[1].told.Expires).Abs()
	if both[0].succeeded() && both[1].succeeded() && apart < time.Hour {
		w.t.Fatalf("two extensions by an hour each ended only %s apart", apart)
	}
}

func (w *world) repairWhileExtending() {
	w.inAnyOrder(w.here(w.resuming()), w.hereOrElsewhere(extend))
}

func (w *world) inAnyOrder(a, b job) {
	if w.chance(35) {
		a, b = b, a
	}
	w.overlap(a, b)
}

// hereOrElsewhere may give the command to a second computer, which first adopts the environment, unless it is for gc.
func (w *world) hereOrElsewhere(c command) job {
	j := w.here(c)
	if !w.wasReady || w.chance(50) {
		return j
	}
	if c.verb == collects {
		j.on = w.newComputer()
	} else if other, adopted := w.adoptElsewhere(); adopted {
		j.on = other
	}
	return j
}

func (w *world) adoptElsewhere() (other *computer, adopted bool) {
	other = w.newComputer()
	other.adopted = true
	shown, _ := w.shown()
	time.Sleep(time.Minute)
	return other, w.together(job{on: other, command: adopt(shown.Region, shown.ID)})[0].succeeded()
}

// loseComputer carries on from another one.
func (w *world) loseComputer() {
	if shown, _ := w.shown(); len(shown.Unemptied()) > 0 {
		return // tags would tell of each region's part apart, and the story adopts only one
	}
	if other, adopted := w.adoptElsewhere(); adopted {
		w.computer = other
	}
}

// reclaim has AWS take some of the machines back.
func (w *world) reclaim() {
	for _, machine := range w.ours().live(cloud.Instance) {
		if w.chance(50) {
			w.logf("AWS reclaims %s", machine.ID)
			w.aws.Reclaim(machine.ID, "Server.SpotInstanceTermination")
		}
	}
}

// standing reports whether the environment has been ready, and no one has set out to remove it.
func (w *world) standing() bool {
	return w.wasReady && !w.computer.condemned && len(w.doomed) == 0 && len(w.ours().in(w.home).live(cloud.Subnet)) > 0
}

func (w *world) natsInUse() resources {
	if !w.standing() {
		return nil
	}
	ours := w.ours()
	return ours.live(cloud.NATGateway).where(ours.need)
}

// deleteNAT has someone delete a NAT gateway in the console.
func (w *world) deleteNAT() {
	nat := pick(w, w.natsInUse()...)
	id := nat.ID
	w.logf("someone deletes %s", id)
	w.doIn(nat.Region, "DeleteNatGateway", "NatGatewayId", id)
	w.computer.lostNATs = append(w.computer.lostNATs, id)
	time.Sleep(pick(w, time.Second, 5*time.Minute, 2*time.Hour)) // going, gone, and no longer listed
}

// meddle has someone else put something into the environment.
func (w *world) meddle() {
	if !w.standing() {
		return
	}
	ours := w.ours().in(w.home)
	subnet, vpc := ours.live(cloud.Subnet)[0], ours.live(cloud.VPC)[0]
	pick(w,
		func() { w.strangers = append(w.strangers, w.aws.AddStranger(subnet.ID)) },
		func() { w.aws.AddGuardDuty(vpc.ID) },
		func() { w.plantAddress(vpc.Tags[cloud.TagID]) },
	)()
}

// plantAddress makes something that only a sweep by tag can know of.
func (w *world) plantAddress(environment string) {
	w.doIn(w.home, "AllocateAddress", "TagSpecification.1.ResourceType", "elastic-ip",
		"TagSpecification.1.Tag.1.Key", cloud.TagID, "TagSpecification.1.Tag.1.Value", environment)
	addresses := w.ours().in(w.home).live(cloud.Address)
	w.planted = append(w.planted, addresses[len(addresses)-1].ID)
	time.Sleep(10 * time.Second)
}

package awsapi

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/wait"
)

var silences = map[string]ec2sim.Fault{
	"hangs":  {Delay: time.Hour},
	"resets": {Drop: true},
	"blank":  {Drop: true, Garble: ec2sim.BlankReply},
}

// outage makes EC2's calls suffer the fault from now until the time is up.
func outage(length time.Duration, fault ec2sim.Fault) account {
	end := time.Now().Add(length)
	return newAccount(ec2sim.Conditions{Intercept: func(call ec2sim.Call) ec2sim.Fault {
		if call.Service == "ec2" && time.Now().Before(end) {
			return fault
		}
		return ec2sim.Fault{}
	}})
}

// insist reads, as the engine would if it had no limits of its own.
func (a account) insist() error {
	for pace := wait.Pace("test"); ; check(pace.Wait(ctx)) {
		if _, err := a.Zones(ctx); cloud.KindOf(err) != cloud.Unanswered {
			return err
		}
	}
}

func TestAnOutageOfUnderAMinuteIsRiddenOut(t *testing.T) {
	for name, fault := range silences {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { equal(t, outage(59*time.Second, fault).insist(), nil) })
		})
	}
}

func TestASilentEndpointIsGivenUpOnAndTriedAgainLater(t *testing.T) {
	for name, fault := range silences {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, began := outage(100*time.Second, fault), time.Now()
				failsAs(t, a.insist(), cloud.Silent)
				failsAs(t, errorOf(a.CreateVPC(ctx, "10.0.0.0/16", ours)), cloud.Silent)
				equal(t, time.Since(began) < 80*time.Second, true)
				equal(t, errorOf(a.Identity(ctx)), nil) // another endpoint

				time.Sleep(restFor)
				equal(t, errorOf(a.Zones(ctx)), nil)
			})
		})
	}
}

func TestAWriteThatWasSentStaysInDoubt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := outage(time.Hour, silences["hangs"])
		for _, want := range []cloud.ErrorKind{cloud.Unanswered, cloud.Unanswered, cloud.Unanswered, cloud.Silent} {
			failsAs(t, errorOf(a.CreateVPC(ctx, "10.0.0.0/16", ours)), want)
		}
	})
}

func TestFailuresFarApartAreNoSilence(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := outage(time.Hour, silences["hangs"])
		for range 10 {
			brief, cancel := context.WithTimeout(ctx, time.Second)
			failsAs(t, errorOf(a.CreateVPC(brief, "10.0.0.0/16", ours)), cloud.Unanswered)
			cancel()
			time.Sleep(time.Minute)
		}
	})
}

func TestASuspendedProcessGetsItsLastTry(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var watch silence
		began := time.Now()
		watch.begin()
		time.Sleep(time.Hour)
		equal(t, watch.end(began, false), false)
		limit, ok := watch.begin()
		equal(t, []any{limit, ok}, []any{shortestTry, true})
	})
}

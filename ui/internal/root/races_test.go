package root_test

import (
	"io"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
)

func TestAnAnswerNeverReachesANewEnvironmentOfTheSameName(t *testing.T) {
	for name, keys := range map[string]struct{ ask, answer []string }{
		"delete": {[]string{"D", "lab"}, []string{"enter"}},
		"forget": {[]string{"F", "lab"}, []string{"enter"}},
		"stop":   {[]string{"z"}, []string{"down", "enter"}},
		"extend": {[]string{"e"}, []string{"enter"}},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, ec2sim.Conditions{}, func(d *driver) {
				d.build(d.core, lab)
				d.open()
				d.press("2")
				d.press(keys.ask...)
				if _, err := d.core.Delete(d.Context(), "", "lab", nil); err != nil {
					d.Fatal(err)
				}
				second, before := d.build(d.core, lab), d.calls(writes)
				d.press(keys.answer...)
				d.shows("another environment has taken this name")
				if now, err := d.core.Get("lab"); err != nil || now.ID != second.ID || d.calls(writes) != before {
					d.Fatalf("the new lab is %s after %d writes: %v", now.Status, d.calls(writes)-before, err)
				}
			})
		})
	}
}

func TestACreateThatLosesItsNameSaysSo(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(d.file(lab))
		d.press("c")
		d.shows("Network")
		d.build(d.core, lab)
		d.press("enter")
		d.pass(time.Minute)
		d.shows("✗ the name lab is taken")
	})
}

func TestEditingStopsAnOldPlanFromBeingCreated(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(d.file(lab))
		d.press("c")
		d.shows("Network")
		d.pass(6 * time.Minute)
		d.press("enter", "e")
		d.pass(time.Minute)
		if d.calls(writes) > 0 {
			d.Fatalf("it was created under the form:\n%s", d.screen())
		}
	})
}

func TestFailuresOutlastOtherNews(t *testing.T) {
	scenario(t, ec2sim.Conditions{Latency: time.Second, Shutdown: 20 * time.Second}, func(d *driver) {
		for _, name := range []string{"a", "b", "c"} {
			d.build(d.core, strings.Replace(lab, "lab", name, 1))
		}
		d.open()
		d.sim.Set(func(c *ec2sim.Conditions) { c.Denied = []string{"StopInstances"} })
		d.press("2")
		d.press("z", "down", "enter", "j", "z", "down", "enter", "j", "D", "c", "enter", "1")
		d.pass(2 * time.Minute)
		d.shows("a: ", "b: ", "StopInstances")
	})
}

func TestQuittingFinishesARepair(t *testing.T) {
	scenario(t, slowBoot, func(d *driver) {
		made := d.build(d.core, lab)
		d.sim.Reclaim(made.Nodes[0].ID, "Server.SpotInstanceTermination")
		time.Sleep(time.Minute)
		d.open()
		d.press("2")
		d.shows("degraded")
		d.press("u")
		d.shows("pending")
		d.press("q")
		d.shows("still repairing lab", "Finish, then quit")
		d.press("down", "enter")
		if err := d.model.Finish(io.Discard); err != nil {
			d.Fatal(err)
		}
		if now, err := d.core.Get("lab"); err != nil || now.Status != record.Ready {
			d.Fatalf("lab is %s: %v", now.Status, err)
		}
	})
}

func TestStoppingLeavesTheStoryOfTheCreate(t *testing.T) {
	scenario(t, slowBoot, func(d *driver) {
		d.launch()
		d.shows("Ready in")
		d.press("z", "down", "enter")
		d.shows("lab is stopped", "Machines")
		d.lacks("running")
	})
}

func TestSortingBeforeThePricesComeEndsOnTheCheapest(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		if _, err := d.core.Catalogue(d.Context(), engine.Target{Region: "us-west-2"}, nil); err != nil {
			d.Fatal(err)
		}
		d.sim.Set(func(c *ec2sim.Conditions) { c.Latency = 10 * time.Second })
		d.open() // on the saved catalogue
		d.press("o")
		d.shows("▌  a1.medium")
		d.pass(2 * time.Minute)
		d.shows(" 1 of 1,163", ".nano")
	})
}

package root_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

func in(region string) func(*root.Config) { return func(c *root.Config) { c.Target.Region = region } }

func inDemo(c *root.Config) { c.Demo = true }

func named(action string) func(ec2sim.Call) bool {
	return func(c ec2sim.Call) bool { return c.Action == action }
}

func (d *driver) clipboard() (content string) {
	for _, msg := range d.others {
		if fmt.Sprintf("%T", msg) == "tea.setClipboardMsg" {
			content = fmt.Sprint(msg)
		}
	}
	return content
}

func TestAFilterLeavesNoOtherType(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(in("us-east-1"))
		d.press("/", "accel=trainium vcpu=8", "enter")
		d.shows("trn1.2xlarge", "Trainium", "1a", "1f")
		if rest := strings.ReplaceAll(d.screen(), "trn1.2xlarge", ""); strings.Contains(rest, "xlarge") {
			d.Fatalf("another type is on screen:\n%s", d.screen())
		}
	})
}

func TestAPinThatCannotWorkIsRefusedWithWhatWould(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(d.file(lab))
		d.press("lll", "p")
		d.shows("Not pinned", "does not offer g5g.xlarge", "would work")
		d.press("l", "p")
		d.shows("is a Local Zone", "lax-1a")
		d.press("hh", "p")
		d.shows("[2c]", "Pinned: us-west-2c")
		d.press("a")
		d.shows("2a★", "Automatic")
	})
}

func TestTheCursorStaysOnItsTypeAcrossARefresh(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("/", "m5.2xlarge", "enter", "esc", "r")
		d.pass(3 * time.Second)
		d.shows("▌  m5.2xlarge")
	})
}

func TestTheSavedCatalogueShowsBeforeAWSAnswers(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		if _, err := d.core.Catalogue(d.Context(), engine.Target{Region: "us-west-2"}, nil); err != nil {
			d.Fatal(err)
		}
		time.Sleep(time.Hour)
		d.sim.Set(func(c *ec2sim.Conditions) { c.Latency = 20 * time.Second })
		d.open()
		for _, word := range []string{"g4dn.xlarge", "1h ago", "123456789012"} {
			if !strings.Contains(d.screen(), word) {
				d.Fatalf("no %q:\n%s", word, d.screen())
			}
		}
	})
}

func TestALateReplyFromAnotherRegionIsDropped(t *testing.T) {
	slow := func(c ec2sim.Call) (fault ec2sim.Fault) {
		if c.Region == "us-west-2" && c.Action == "DescribeAvailabilityZones" {
			fault.Delay = 8 * time.Second
		}
		return fault
	}
	scenario(t, ec2sim.Conditions{Intercept: slow}, func(d *driver) {
		d.open()
		d.press("R")
		d.shows("Virginia")
		d.press("us-east-1", "enter")
		d.pass(30 * time.Second)
		d.shows("1f", "us-east-1a")
		d.lacks("us-west-2")
	})
}

func TestScoresAreAskedForOnlyOnDemand(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("vvv", "jj", "r")
		d.shows("Spot placement scores", "always score low")
		if n := d.calls(named("GetSpotPlacementScores")); n > 0 {
			d.Fatalf("asked %d times without enter", n)
		}
		d.press("enter")
		d.shows("How likely")
	})
}

func TestAFilesRequirementsAreResolved(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		const requirements = "{vCpuCount: {min: 4, max: 4}, memoryMiB: {min: 16384, max: 16384}}"
		d.open(d.file("pools: [{instanceRequirements: " + requirements + "}]"))
		d.shows("● m5.xlarge", "Automatic", " more")
	})
}

func TestAFilesWarningsAreOnTheReview(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(d.file(lab), func(c *root.Config) { c.File.Warnings = []string{"kubernetes is not applied"} })
		d.press("c")
		d.shows("2 warnings")
		d.press("G")
		d.shows("kubernetes is not applied")
	})
}

func TestCopyGivesACommandThatMakesTheSameThing(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open(inDemo)
		d.press("/", "g5.xlarge", "enter", "space", "l", "p", "y")
		want := "zonedeck --demo create --region us-west-2 --name g5-xlarge --type g5.xlarge --zone us-west-2b " +
			"--os gpu --ttl 8h"
		if got := d.clipboard(); got != want {
			d.Fatalf("copied %q, want %q", got, want)
		}
		d.press("/", "ctrl+u", "m5.xlarge", "enter", "space", "y")
		command, document, _ := strings.Cut(d.clipboard(), "\n")
		pools := d.parse(strings.TrimSuffix(document, "EOF")).Environment.Pools
		if command != "zonedeck --demo create -f /dev/fd/3 3<<'EOF'" || len(pools) != 2 {
			d.Fatalf("copied %q", d.clipboard())
		}
	})
}

func TestSaveAsksBeforeReplacingAFile(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		path := filepath.Join(d.TempDir(), "mine.yaml")
		if err := os.WriteFile(path, []byte("mine"), 0o600); err != nil {
			d.Fatal(err)
		}
		d.open()
		d.press("S", path, "enter")
		d.shows("Replace the file?")
		d.press("enter")
		if data, _ := os.ReadFile(path); string(data) != "mine" {
			d.Fatalf("it was replaced with %s", data)
		}
		d.press("S", path, "enter")
		d.press("down", "enter")
		d.shows("Saved")
		if _, err := formats.Load(path, nil, formats.Overrides{}); err != nil {
			d.Fatal(err)
		}
	})
}

func TestTheFirstScreenLeadsToARegionOrTheDemo(t *testing.T) {
	t.Run("region", func(t *testing.T) {
		scenario(t, ec2sim.Conditions{Denied: []string{"DescribeRegions"}}, func(d *driver) {
			d.open(noRegion)
			d.press("R")
			d.shows("Type a region's full name")
			d.press("eu-west-1", "enter")
			d.shows("g4dn.xlarge", "eu-west-1")
		})
	})
	t.Run("demo", func(t *testing.T) {
		scenario(t, failing("InvalidClientTokenId"), func(d *driver) {
			demo, _ := enginetest.New(d, ec2sim.Conditions{})
			d.open(in("eu-west-1"), func(c *root.Config) { c.OpenDemo = func() *engine.Engine { return demo } })
			d.press("d")
			d.shows("DEMO", "us-west-2a", "made-up prices")
		})
	})
}

func TestRemappedKeysActAndShow(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		path := filepath.Join(d.TempDir(), "config.yaml")
		if err := os.WriteFile(path, []byte("keys: {pin: z}"), 0o600); err != nil {
			d.Fatal(err)
		}
		keys, err := keymap.Load(path)
		if err != nil {
			d.Fatal(err)
		}
		d.open(func(c *root.Config) { c.Keys = keys })
		d.press("p")
		d.shows("z pin", "Automatic")
		d.press("z")
		d.shows("Pinned")
	})
}

func TestAnIdleInterfaceWakesOnlyForItsSlowTick(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.pass(10 * time.Second)
		messages, calls := len(d.others), len(d.sim.Calls())
		d.pass(time.Minute)
		if woken := len(d.others) - messages; woken > 9 || len(d.sim.Calls()) > calls {
			d.Fatalf("%d messages and %d calls in an idle minute", woken, len(d.sim.Calls())-calls)
		}
	})
}

func TestWhatCouldNotBeReadIsNotPassedOffAsAnAnswer(t *testing.T) {
	scenario(t, ec2sim.Conditions{Denied: []string{"GetProducts", "DescribeInstanceTypeOfferings"}}, func(d *driver) {
		d.open(d.file("{pools: [{instanceTypes: [m5.large], zones: [us-west-2b]}]}"))
		d.shows("A pin will be refused")
		d.press("a")
		d.shows("AWS will choose")
		d.press("o")
		d.shows("Not in order of price", "GetProducts")
		d.press("w")
		d.shows("12 of 12 unknown", "DescribeInstanceTypeOfferings")
		d.press("v")
		d.shows("12 of 12 unknown", "? denied")
	})
}

func TestAChangeOfRegionSaysThatItDropsThePins(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("p", "R")
		d.shows("Tokyo")
		d.press("east-1", "enter")
		d.shows("The pins in us-west-2 were dropped", "Automatic: us-east-1a")
	})
}

func TestRefreshFindsARegionThatWasSetMeanwhile(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		configured := d.core.Connector
		d.open(noRegion)
		d.core.Connector = configured
		d.press("r")
		d.shows("g4dn.xlarge", "123456789012 · us-west-2")
	})
}

func TestAKeyUnderADialogSaysWhyItDoesNothing(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("enter", "c")
		d.shows("c (create) does nothing here. esc closes this first.")
	})
}

func TestAnEmptyResultNamesTheTermAtFault(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("/", "a100", "enter")
		d.shows("try accel=a100")
	})
}

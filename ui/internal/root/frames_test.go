package root_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

var update = flag.Bool("update", false, "rewrite the golden frames")

// These vary with the order in which parallel steps happen to run.
var (
	hexID    = regexp.MustCompile(`\b[0-9a-f]{17}\b|\b[0-9a-f]{12}\b`)
	duration = regexp.MustCompile(`\b\d\.\ds\b`)
	spinner  = regexp.MustCompile(`[\x{2800}-\x{28ff}]`)
)

func steady(frame string) string {
	frame = hexID.ReplaceAllStringFunc(frame, func(id string) string {
		if id == "123456789012" {
			return id
		}
		return strings.Repeat("0", len(id))
	})
	return spinner.ReplaceAllString(duration.ReplaceAllString(frame, "0.0s"), "⠋")
}

// golden compares the screen, at both sizes, with testdata/NAME.txt.
func (d *driver) golden(name string) {
	d.Helper()
	var got strings.Builder
	for _, size := range [][2]int{{160, 45}, {80, 24}} {
		d.resize(size[0], size[1])
		fmt.Fprintf(&got, "%dx%d\n", size[0], size[1])
		for line := range strings.Lines(steady(d.screen())) {
			got.WriteString(strings.TrimRight(line, " \n") + "\n")
		}
	}
	path := filepath.Join("testdata", name+".txt")
	if *update {
		if err := os.WriteFile(path, []byte(got.String()), 0o644); err != nil {
			d.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		d.Fatal(err)
	}
	if diff := cmp.Diff(strings.Split(string(want), "\n"), strings.Split(got.String(), "\n")); diff != "" {
		d.Errorf("%s differs; if that is meant, run with -update:\n%s", path, diff)
	}
}

const lab = "{name: lab, ttl: 8h, pools: [{name: gpu, instanceTypes: [g5g.xlarge]}]}"

func full(zones ...string) (pools []ec2sim.Pool) {
	for _, zone := range zones {
		pools = append(pools, ec2sim.Pool{Zone: "us-west-" + zone, Type: "g5g.xlarge"})
	}
	return pools
}

func TestFramesOfTheMatrix(t *testing.T) {
	scenario(t, ec2sim.Conditions{DeniedRegions: []string{"eu-west-1"}}, func(d *driver) {
		d.open()
		d.golden("matrix")
		d.press("/", "m5.xlarge", "enter", "space", "/", "ctrl+u", "g5g", "enter", "space", "right", "p")
		d.golden("matrix-pinned")
		d.press("enter")
		d.golden("type")
		d.press("esc", "v")
		d.shows("cheapest", "Pinned")
		d.golden("matrix-spot")
		d.press("w")
		d.shows("fits in")
		d.golden("world")
		d.press("esc", "vvv", "/", " gpumem=x")
		d.golden("matrix-bad-filter")
		d.press("backspace", "99", "enter")
		d.golden("matrix-empty")
		d.press("esc", "?")
		d.golden("help")
		d.press("esc", "R")
		d.shows("Tokyo")
		d.golden("regions")
		d.press("virginia", "enter", "x", "down")
		d.shows("1f")
		d.pass(5 * time.Second)
		d.golden("matrix-six-zones")
	})
}

func TestFramesOfAnEnvironmentsLife(t *testing.T) {
	firstZoneFull := ec2sim.Conditions{Boot: 20 * time.Second, Shutdown: 20 * time.Second, Full: full("2a")}
	scenario(t, firstZoneFull, func(d *driver) {
		d.open()
		d.press("2")
		d.golden("environments-empty")
		d.press("1", "/", "g5g.xlarge", "enter", "c", "lab", "down", "2")
		d.golden("form")
		d.press("enter")
		d.shows("Network")
		d.golden("review")
		d.press("enter")
		d.shows("pending", "0:05")
		d.golden("progress-failover")
		d.press("q")
		d.golden("quit")
		d.press("enter")
		d.shows("Ready in")
		d.build(d.core, "{name: notebook, pools: [{instanceTypes: [m5.xlarge], capacityType: spot}]}")
		d.pass(time.Until(time.Date(2000, 1, 1, 0, 10, 0, 0, time.UTC)))
		d.press("2", "r")
		d.shows("notebook")
		d.golden("environments")
		d.press("enter")
		d.golden("environment")
		d.press("1")
		d.golden("matrix-refused")
		d.press("2", "D", "la")
		d.golden("delete")
		d.press("b", "enter")
		d.shows("Nothing is left")
		d.golden("receipt")
	})
}

func TestFramesOfAFile(t *testing.T) {
	scenario(t, ec2sim.Conditions{Full: full("2a", "2b", "2c")}, func(d *driver) {
		d.open(d.file(`{name: lab, pools: [
			{name: head, instanceTypes: [m5.xlarge, m6i.xlarge]},
			{name: gpu, count: 2, instanceTypes: [g5g.xlarge]}]}`))
		d.golden("matrix-file")
		d.press("c")
		d.shows("Network")
		d.press("enter")
		d.shows("rolled back")
		d.golden("progress-failed")
	})
}

func TestFramesOfDiscovery(t *testing.T) {
	scenario(t, ec2sim.Conditions{DeniedRegions: []string{"eu-west-1"}}, func(d *driver) {
		d.build(enginetest.On(d, d.sim), lab)
		d.open()
		d.press("2", "w")
		d.shows("not here")
		d.golden("discover")
	})
}

// regionless stands in for a computer whose AWS configuration names no region.
type regionless struct{ cloud.Cloud }

func (regionless) Region() string { return "" }

func noRegion(c *root.Config) {
	c.Target.Region = ""
	c.Engine.Connector = connector{c.Engine.Connector, func(inner cloud.Cloud, region string) cloud.Cloud {
		if region == "" {
			return regionless{inner}
		}
		return inner
	}}
}

func failing(code string) ec2sim.Conditions {
	return ec2sim.Conditions{Intercept: func(ec2sim.Call) ec2sim.Fault { return ec2sim.Fault{Code: code, Status: 400} }}
}

func TestFramesWithNoCatalogue(t *testing.T) {
	denied := ec2sim.Conditions{Denied: []string{"DescribeInstanceTypeOfferings", "GetProducts"}}
	for name, state := range map[string]struct {
		conditions ec2sim.Conditions
		change     []func(*root.Config)
		shows      string
	}{
		"loading":        {ec2sim.Conditions{Latency: 10 * time.Second}, nil, "Reading"},
		"denied":         {denied, nil, "AWS will choose"},
		"failed":         {failing("InternalFailure"), nil, "could not be read"},
		"expired":        {ec2sim.Conditions{Expired: true}, nil, "have expired"},
		"no-credentials": {failing("InvalidClientTokenId"), nil, "Welcome"},
		"no-region":      {ec2sim.Conditions{}, []func(*root.Config){noRegion}, "No region"},
	} {
		t.Run(name, func(t *testing.T) {
			scenario(t, state.conditions, func(d *driver) {
				d.open(state.change...)
				d.shows(state.shows)
				d.golden("matrix-" + name)
			})
		})
	}
}

package root_test

import (
	"context"
	"fmt"
	"image/color"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

var sgr = regexp.MustCompile("\x1b\\[[0-9;]*m")

// checkFrame fails if the frame is not the terminal's size, or has any control character but its own styles.
func (d *driver) checkFrame(width, height int) {
	d.Helper()
	lines := strings.Split(d.model.View().Content, "\n")
	if len(lines) != height {
		d.Fatalf("%d lines at %dx%d", len(lines), width, height)
	}
	for _, line := range lines {
		if ansi.StringWidth(line) > width || strings.ContainsFunc(sgr.ReplaceAllString(line, ""), unicode.IsControl) {
			d.Fatalf("at %dx%d: %q", width, height, line)
		}
	}
}

func TestNoKeysOrSizesBreakTheFrame(t *testing.T) {
	keys := []string{"enter", "enter", "enter", "esc", "esc", "esc", "2", "c", "lab", "backspace", "gpu>", "界"}
	for _, scope := range []keymap.Scope{keymap.Everywhere, keymap.Matrix, keymap.Environments} {
		for _, b := range keymap.Default().In(scope) {
			// One writes where the test runs, and the other ends it.
			if b.Action != keymap.Save && b.Action != keymap.Quit {
				keys = append(keys, b.Keys[0])
			}
		}
	}
	worlds := []ec2sim.Conditions{
		slowBoot,
		{Latency: time.Second, Full: full("2a", "2b")},
		{Denied: []string{"DescribeAvailabilityZones"}},
	}
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			scenario(t, worlds[seed%3], func(d *driver) {
				random := rand.New(rand.NewPCG(seed, 0))
				if seed%2 == 0 {
					d.build(d.core, "{name: lab, ttl: 1h, pools: [{count: 3, instanceTypes: [m5.large]}]}")
					d.open(inDemo)
				} else {
					d.open(inDemo, d.file(lab))
				}
				for range 250 {
					if random.IntN(20) == 0 {
						d.deliver(tea.PasteMsg{Content: "a\x1b[2J\nb"})
					}
					d.press(keys[random.IntN(len(keys))])
					d.pass(time.Duration(random.IntN(3)) * step)
					for _, limit := range [][2]int{{50, 14}, {200, 60}} {
						width, height := 1+random.IntN(limit[0]), 1+random.IntN(limit[1])
						d.resize(width, height)
						d.checkFrame(width, height)
					}
				}
			})
		})
	}
}

const hostile = "\x1b]0;owned\a\x1b[2J\r\u009b\u202e"

type hostileCloud struct{ cloud.Cloud }

func (c hostileCloud) Types(ctx context.Context, patterns []string) ([]placement.InstanceType, error) {
	types, err := c.Cloud.Types(ctx, patterns)
	for i := range types {
		types[i].Network, types[i].Accelerator.Model = hostile+"fast", hostile+"chip"
	}
	return types, err
}

func (hostileCloud) ConsoleOutput(context.Context, string) (string, error) {
	return "", fmt.Errorf("%sno log\n%[1]s", hostile)
}

func TestControlCharactersNeverReachTheScreen(t *testing.T) {
	scenario(t, ec2sim.Conditions{User: hostile + "eve"}, func(d *driver) {
		wrap := func(inner cloud.Cloud, _ string) cloud.Cloud { return hostileCloud{inner} }
		d.core.Connector = connector{d.core.Connector, wrap}
		d.open(d.file(lab), func(c *root.Config) { c.File.Warnings = []string{hostile + "beware"} })
		d.resize(160, 45)
		for _, scene := range []struct{ key, shows string }{
			{"j", "chip"}, {"c", "beware"}, {"enter", "Ready in"}, {"2", "eve"}, {"L", "no log"},
		} {
			d.press(scene.key)
			d.shows(scene.shows)
			d.checkFrame(160, 45)
			if strings.Contains(d.model.View().Content, "\u202e") {
				d.Fatalf("a direction override is on screen:\n%s", d.screen())
			}
		}
	})
}

func TestColoursSuitTheTerminal(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		styles := func() []string { return sgr.FindAllString(d.model.View().Content, -1) }
		words, onDark := d.screen(), styles()

		d.deliver(tea.BackgroundColorMsg{Color: color.White})
		if d.screen() != words || slices.Equal(styles(), onDark) {
			d.Error("a light background should change the colours, and nothing else")
		}

		d.deliver(tea.ColorProfileMsg{Profile: colorprofile.ASCII}) // which is what NO_COLOR gives
		colourless := regexp.MustCompile(`^\x1b\[(0(;[127])*)?m$`)
		if i := slices.IndexFunc(styles(), func(s string) bool { return !colourless.MatchString(s) }); i >= 0 {
			d.Errorf("%q is a colour", styles()[i])
		}
		reversed := func(s string) bool { return strings.HasSuffix(s, ";7m") }
		if d.screen() != words || !slices.ContainsFunc(styles(), reversed) {
			d.Error("with no colour, the words and the cursor should remain")
		}
	})
}

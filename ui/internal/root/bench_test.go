package root_test

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

var (
	benchTarget = engine.Target{Region: "us-east-1"}
	price       = regexp.MustCompile(`0\.\d{3}`)
)

// offline leaves the interface with only what was saved, and keeps the simulator's work out of the figures.
type offline struct{ cloud.Cloud }

var errOffline = errors.New("offline")

func (offline) Types(ctx context.Context, _ []string) ([]placement.InstanceType, error) {
	<-ctx.Done()
	return nil, errOffline
}

func (offline) Offerings(context.Context, []string) (placement.Offerings, error) {
	return nil, errOffline
}

// savedCatalogue returns an engine that has a whole region's types and prices on disk.
func savedCatalogue(b *testing.B) *engine.Engine {
	core, _ := enginetest.New(b, ec2sim.Conditions{})
	_, catalogueErr := core.Catalogue(b.Context(), benchTarget, nil)
	_, pricesErr := core.Prices(b.Context(), benchTarget, nil)
	if err := errors.Join(catalogueErr, pricesErr); err != nil {
		b.Fatal(err)
	}
	wrap := func(inner cloud.Cloud, _ string) cloud.Cloud { return offline{inner} }
	core.Connector = connector{core.Connector, wrap}
	return core
}

// startUp runs a new interface, drawing after every message as Bubble Tea does,
// until a frame has the types and their prices.
func startUp(ctx context.Context, core *engine.Engine, width, height int) *root.Model {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	model := root.New(ctx, root.Config{Engine: core, Target: benchTarget, Keys: keymap.Default()})
	inbox := make(chan tea.Msg, 64)
	start := func(cmds ...tea.Cmd) {
		for _, cmd := range cmds {
			if cmd != nil {
				go func() { inbox <- cmd() }()
			}
		}
	}
	model.Update(tea.WindowSizeMsg{Width: width, Height: height})
	for start(model.Init()); !price.MatchString(model.View().Content); {
		msg := <-inbox
		if batch, ok := msg.(tea.BatchMsg); ok {
			start(batch...)
			continue
		}
		_, cmd := model.Update(msg)
		start(cmd)
	}
	return model
}

func atEachSize(b *testing.B, run func(b *testing.B, core *engine.Engine, width, height int)) {
	core := savedCatalogue(b)
	for _, size := range [][2]int{{80, 24}, {160, 45}} {
		b.Run(fmt.Sprintf("%dx%d", size[0], size[1]), func(b *testing.B) { run(b, core, size[0], size[1]) })
	}
}

// benchmarkKeys times one key, from Update to the finished frame, going round the keys given.
func benchmarkKeys(b *testing.B, keys ...string) {
	presses := keystrokes(keys...)
	atEachSize(b, func(b *testing.B, core *engine.Engine, width, height int) {
		model := startUp(b.Context(), core, width, height)
		for i := 0; b.Loop(); i++ {
			model.Update(presses[i%len(presses)])
			model.View()
		}
	})
}

func BenchmarkFirstFrame(b *testing.B) {
	atEachSize(b, func(b *testing.B, core *engine.Engine, width, height int) {
		for b.Loop() {
			startUp(b.Context(), core, width, height)
		}
	})
}

func BenchmarkMove(b *testing.B) { benchmarkKeys(b, "jjjjl", "pgdown", "pgdown", "Ghkkkkg") }

func BenchmarkFilterTyping(b *testing.B) {
	benchmarkKeys(b, "/", "accel=nvidia gpumem>=24 g*", "esc")
}

func BenchmarkSort(b *testing.B) { benchmarkKeys(b, "o") }

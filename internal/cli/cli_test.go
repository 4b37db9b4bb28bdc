package cli

import (
	"log/slog"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
)

// oneEngine is a Home with nothing but its engine.
type oneEngine struct {
	Home
	core *engine.Engine
}

func (h oneEngine) Engine(bool, *slog.Logger) *engine.Engine { return h.core }

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, syscall.ENOSPC }

func TestAChangeThatCannotBeShownIsStillASuccess(t *testing.T) {
	for _, output := range []string{"table", "json", "yaml"} {
		synctest.Test(t, func(t *testing.T) {
			core, sim := enginetest.New(t, ec2sim.Conditions{})
			run := func(line string, want int, said string) {
				t.Helper()
				var stderr strings.Builder
				p := New(oneEngine{core: core}, "")
				p.stdout, p.stderr = fullDisk{}, &stderr
				code := p.Run(t.Context(), strings.Fields(line+" --region us-west-2 -o "+output))
				if code != want || !strings.Contains(stderr.String(), said) {
					t.Fatalf("%s -o %s: exit %d, after:\n%s", line, output, code, stderr.String())
				}
			}
			const unshown = "the work is done, but its result could not be written"
			const create = "create --name lab --type m5.large --ttl 1h --yes"
			for _, change := range []string{create, "stop lab", "start lab", "extend lab 1h", "allow-me lab"} {
				run(change, 0, unshown)
			}
			run("describe lab", 1, "no space left") // to write is all that it had to do
			run("forget lab --yes", 0, "Forgot")
			for _, change := range []string{"adopt lab", "resume lab", "delete lab --yes", create} {
				run(change, 0, unshown)
			}
			time.Sleep(2 * time.Hour)
			run("gc --yes", 0, unshown)
			if left := sim.Leftovers(); len(left) > 0 {
				t.Errorf("left: %v", left)
			}
		})
	}
}

func TestAdviceInTheDemoStaysInTheDemo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		core, _ := enginetest.New(t, ec2sim.Conditions{})
		const create = "create --name lab --type m5.large --yes"
		for _, step := range [][2]string{
			{"list", "list --discover"}, {create, "delete lab"}, {create, "describe lab"}, {"stop lab", "start lab"},
			{"ssh lab", "start lab"}, {"ssh lab -A", "export NAME"}, {"forget lab", "adopt "},
		} {
			var said strings.Builder
			p := New(oneEngine{core: core}, "")
			p.stdout, p.stderr = &said, &said
			p.Run(t.Context(), strings.Fields("--demo --region us-west-2 "+step[0]))
			if !strings.Contains(said.String(), "zonedeck --demo "+step[1]) {
				t.Errorf("%s does not advise %s in the demo:\n%s", step[0], step[1], said.String())
			}
		}
	})
}

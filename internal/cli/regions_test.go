package cli

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/internal/outcome"
)

// exitsWith runs a command line, asserts its exit code, and returns all that it printed.
func exitsWith(ctx context.Context, t *testing.T, core *engine.Engine, want outcome.Code, line string) string {
	t.Helper()
	var stdout, stderr strings.Builder
	p := New(oneEngine{core: core}, "")
	p.stdout, p.stderr = &stdout, &stderr
	if code := p.Run(ctx, strings.Fields(line)); outcome.Code(code) != want {
		t.Errorf("%s: exit %d, want %d, after:\n%s", line, code, want, stderr.String())
	}
	return stdout.String() + stderr.String()
}

func TestAnInterruptedWorldIsNoAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // for the lookups that were not waited for
		core, _ := enginetest.New(t, ec2sim.Conditions{Latency: time.Second})
		ctx, interrupt := context.WithCancel(t.Context())
		time.AfterFunc(1500*time.Millisecond, interrupt) // the types have come, and the prices have not
		exitsWith(ctx, t, core, outcome.Interrupted, "matrix g6.xlarge --regions us-west-2,us-east-2 --spot")
	})
}

func TestDeletingWhatIsFoundInTwoRegions(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Minute) // for the lookups that were not waited for
		core, sim := enginetest.New(t, ec2sim.Conditions{Intercept: func(call ec2sim.Call) ec2sim.Fault {
			if call.Region == "us-west-2" && (call.Action == "RunInstances" || call.Action == "DeleteVpc") {
				return ec2sim.Fault{Code: "UnauthorizedOperation"}
			}
			return ec2sim.Fault{}
		}})
		exitsWith(t.Context(), t, core, outcome.Remains, "create --name lab --type m5.large --regions us-east-2 --yes")
		sim.Set(func(c *ec2sim.Conditions) { c.Intercept, c.Latency = nil, time.Second })
		said := exitsWith(t.Context(), t, core, 0, "delete lab --discover --all-regions --yes")
		if !strings.Contains(said, "lab has moved on to us-east-2") || len(sim.Leftovers()) > 0 {
			t.Errorf("left %v, after:\n%s", sim.Leftovers(), said)
		}
	})
}

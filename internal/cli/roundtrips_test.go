package cli

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/enginetest"
)

// TestRoundTrips counts on a fake clock, where each call takes a second and nothing else takes any time.
// With -v it prints the table in docs/performance.md.
func TestRoundTrips(t *testing.T) {
	const create = "create --name lab --type m5.xlarge --yes"
	table := "\n| Command | Round trips | Calls |\n|---|---|---|\n"
	for _, tc := range []struct {
		before, command string
		trips, calls    int // at most
	}{
		{"", "matrix g5g.xlarge m5.xlarge -o json", 1, 4},
		{"", "matrix g6.* -o json", 2, 5},
		{"", "matrix --where gpu>=1 -o json", 2, 25},
		{"", "matrix --where gpu>=1 -o json --region us-east-1", 2, 25},
		{"", "matrix p5.48xlarge --all-regions -o json", 2, 40},
		{"", "plan --type m5.xlarge", 3, 25},
		{"", "plan --type g6.xlarge --regions * --prefer price", 5, 250},
		{"", "matrix g6.xlarge --all-regions --spot", 4, 100},
		{"", create, 7, 35},
		{"", create + " --count 50", 7, 35},
		{create, "delete lab --yes", 7, 60},
		{create + " --count 50", "delete lab --yes", 7, 60},
	} {
		synctest.Test(t, func(t *testing.T) {
			core, sim := enginetest.New(t, ec2sim.Conditions{Latency: time.Second})
			run := func(line string) {
				var stderr strings.Builder
				p := New(oneEngine{core: core}, "")
				p.stdout, p.stderr = io.Discard, &stderr
				if code := p.Run(t.Context(), strings.Fields(line)); code != 0 {
					t.Fatalf("%s: exit %d, after:\n%s", line, code, stderr.String())
				}
			}
			label := "`" + tc.command + "`"
			if tc.before != "" {
				run(tc.before)
				label += fmt.Sprintf(", of %d", len(sim.Instances()))
			}
			began, earlier := time.Now(), len(sim.Calls())
			run(tc.command)
			trips := time.Since(began).Seconds()
			time.Sleep(time.Minute) // for the lookups that were not waited for
			calls := len(sim.Calls()) - earlier
			if trips > float64(tc.trips) || calls > tc.calls {
				t.Errorf("%s: %g round trips and %d calls, want at most %d and %d",
					label, trips, calls, tc.trips, tc.calls)
			}
			table += fmt.Sprintf("| %s | %g | %d |\n", label, trips, calls)
		})
	}
	t.Log(table)
}

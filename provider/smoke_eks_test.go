//go:build smoke

package provider_test

import (
	"context"
	"crypto/rand"
	"flag"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/app"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

const smallestCluster = `
ttl: 1h
pools:
  - instanceTypes: [t4g.small]
    rootVolumeGiB: 20
software:
  kubernetes: {provider: eks}
`

// TestSmokeEKS makes a real cluster of one node, moves its schedule, and deletes it:
//
//	go test -tags smoke -run TestSmokeEKS -v -timeout 90m ./provider
func TestSmokeEKS(t *testing.T) {
	if !strings.Contains(flag.Lookup("test.run").Value.String(), t.Name()) {
		t.Skip("it spends money, so it runs only when asked for by name: -run TestSmokeEKS")
	}
	if deadline, ok := t.Deadline(); ok && time.Until(deadline) < 85*time.Minute {
		t.Fatal("it needs time to clean up after a slow create: pass -timeout 90m")
	}
	ctx, stop := signal.NotifyContext(t.Context(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	t.Cleanup(stop) // after the delete, which a signal must not cut short
	ctx, cancel := context.WithTimeout(ctx, 45*time.Minute)
	defer cancel()

	e, name := app.FindHome().Engine(false, nil), "smoke-"+strings.ToLower(rand.Text()[:6])
	plan := preflight(ctx, t, e, name, smallestCluster)
	t.Logf("Creating %s in %s. If this test is killed, run: zonedeck delete %[1]s", name, plan.Target.Region)
	t.Cleanup(func() { remove(t, e, name) })
	if _, err := e.Create(ctx, plan, engine.CreateOptions{}, nil); err != nil {
		t.Fatal(err)
	}
	env, err := e.Extend(ctx, "", name, spec.Duration(10*time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	if env.Status != record.Ready || len(env.Nodes) != 1 || !env.Nodes[0].Joined {
		t.Fatalf("it is %s with %+v, want one Ready node", env.Status, env.Nodes)
	}
	t.Logf("%s is a node of %s", env.Nodes[0].ID, env.Cluster.Endpoint)
}

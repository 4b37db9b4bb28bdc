package e2e

import (
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/program"
)

// The tests run in their own folder, and reach the rest of the project from there.
const (
	projectDir  = "../.."
	examplesDir = projectDir + "/examples"
)

// TestMain puts the test binary on the PATH as zonedeck, so the tests run the real program with no second build.
func TestMain(m *testing.M) {
	// These tests mostly wait, so more of them fit than there are cores. The command line still wins.
	check(flag.Set("test.parallel", "8"))
	testscript.Main(m, map[string]func(){"zonedeck": func() { program.Main("") }})
}

// check and must are for a test's own scaffolding, which has no reason to fail.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// need finds a program. CI installs every one, so there its absence is a failure.
func need(t *testing.T, names ...string) string {
	t.Helper()
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is not installed", names[0])
	}
	t.Skipf("%s is not installed", names[0])
	return ""
}

// isolate serves a new account on loopback. The environment that it returns is the whole of what
// the program gets, so it knows no other account, no other home, and no ssh but the stand-in.
func isolate(dir string, cleanup func(func())) (sim *ec2sim.Sim, env []string) {
	sim = ec2sim.New(ec2sim.Conditions{})
	server := httptest.NewServer(sim)
	cleanup(server.Close)
	return sim, []string{
		"PATH=" + must(filepath.Abs("testdata/bin")) + ":" + os.Getenv("PATH"),
		"HOME=" + dir,
		"ZONEDECK_HOME=" + filepath.Join(dir, "store"),
		"ZONEDECK_CHECKIP_URL=" + server.URL,
		"AWS_ENDPOINT_URL=" + server.URL,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_REGION=us-west-2",
		"AWS_ACCESS_KEY_ID=test-key-id",
		"AWS_SECRET_ACCESS_KEY=test-secret",
		"GORACE=atexit_sleep_ms=0", // by default, a second at every exit
	}
}

// inventory gives a line for each thing in the account.
func inventory(sim *ec2sim.Sim) string {
	var lines strings.Builder
	for _, res := range sim.Leftovers() {
		facts := fmt.Sprintln(res.Kind, res.ID, res.Region, res.Zone, res.Type, res.State, res.Tags)
		fmt.Fprintln(&lines, strings.Join(strings.Fields(facts), " "))
	}
	return lines.String()
}

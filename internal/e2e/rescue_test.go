package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const rescueQuestion = "[r/s/k/d]"

func failOnATerminal(t *testing.T) (*rig, *terminal) {
	r := newRig(t)
	const failing = "{pools: [{name: cpu, instanceTypes: [m5.large]}], " +
		"software: {scripts: [{name: data, run: exit 3}]}}"
	check(os.WriteFile(filepath.Join(r.dir, "lab.yaml"), []byte(failing), 0o600))
	tty := r.openTerminal("zonedeck --demo create -f lab.yaml --yes")
	tty.shows("script:data failed on cpu-1", rescueQuestion)
	return r, tty
}

func TestAFailedInstallCanBeLookedAtAndKept(t *testing.T) {
	r, tty := failOnATerminal(t)
	tty.press("s\r")
	tty.shows("This is what would run")
	tty.press("k\r")
	tty.shows("zonedeck --demo resume lab")
	tty.exits(5)
	if listed := r.run("zonedeck --demo list -o json"); !strings.Contains(listed, `"status": "failed"`) {
		t.Errorf("want lab kept, as failed:\n%s", listed)
	}
}

func TestAFailedInstallCanBeRetriedAndDeleted(t *testing.T) {
	r, tty := failOnATerminal(t)
	tty.press("r\rd\r")
	tty.shows("lab was deleted")
	tty.exits(1)
	if log := r.run("zonedeck --demo logs lab"); strings.Count(log, "script:data failed") != 2 {
		t.Errorf("want two tries in the log:\n%s", log)
	}
	if left := r.run("zonedeck --demo list --discover -o json"); strings.TrimSpace(left) != "[]" {
		t.Errorf("left in the demo: %s", left)
	}
}

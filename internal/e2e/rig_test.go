package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// patience only keeps a broken test from hanging. No test measures time.
const patience = 3 * time.Minute

// rig is a computer and an account, for the tests that a script cannot express.
type rig struct {
	t   *testing.T
	sim *ec2sim.Sim
	dir string
	env []string
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{t: t, dir: t.TempDir()}
	r.sim, r.env = isolate(r.dir, t.Cleanup)
	return r
}

// command takes a line of shell. bash execs a lone command, so a signal reaches the program itself.
func (r *rig) command(line string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(r.t.Context(), patience)
	r.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, "bash", "--norc", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env, cmd.WaitDelay = r.dir, r.env, 10*time.Second
	return cmd
}

func (r *rig) start(line string) *process {
	p := &process{t: r.t, line: line, cmd: r.command(line)}
	p.cmd.Stdout, p.cmd.Stderr = &p.stdout, &p.stderr
	check(p.cmd.Start())
	return p
}

// run returns the stdout of a command that must succeed.
func (r *rig) run(line string) string {
	r.t.Helper()
	p := r.start(line)
	p.exits(0)
	return p.stdout.String()
}

// statuses gives the status of each listed environment, by name.
func (r *rig) statuses() map[string]string {
	r.t.Helper()
	var listed []struct{ Name, Status string }
	check(json.Unmarshal([]byte(r.run("zonedeck list -o json")), &listed))
	statuses := map[string]string{}
	for _, e := range listed {
		statuses[e.Name] = e.Status
	}
	return statuses
}

// wantLab checks the status of the environment named lab, which is empty if it is not listed.
func (r *rig) wantLab(want string) {
	r.t.Helper()
	if got := r.statuses()["lab"]; got != want {
		r.t.Fatalf("lab is %q, want %q", got, want)
	}
}

func (r *rig) wantCount(kind string, want int) {
	r.t.Helper()
	if all := inventory(r.sim); strings.Count("\n"+all, "\n"+kind+" ") != want {
		r.t.Errorf("want %d of kind %s; the account has:\n%s", want, kind, all)
	}
}

func (r *rig) wantNothingLeft() {
	r.t.Helper()
	if left := inventory(r.sim); left != "" {
		r.t.Errorf("left in the account:\n%s", left)
	}
}

type process struct {
	t              *testing.T
	line           string
	cmd            *exec.Cmd
	stdout, stderr transcript
}

func (p *process) signal(s os.Signal) { check(p.cmd.Process.Signal(s)) }

// wait returns the exit code, which is -1 if a signal ended the process.
func (p *process) wait() int {
	_ = p.cmd.Wait() // the code says it all
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) exits(want int) {
	p.t.Helper()
	if got := p.wait(); got != want {
		p.t.Fatalf("%s\nexited %d, want %d\nstdout:\n%s\nstderr:\n%s", p.line, got, want, &p.stdout, &p.stderr)
	}
}

// says waits for a text on stderr.
func (p *process) says(text string) {
	p.t.Helper()
	await(p.t, p.stderr.String, text)
}

// await polls until what look returns holds every text.
func await(t *testing.T, look func() string, texts ...string) {
	t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		seen, all := look(), true
		for _, text := range texts {
			all = all && strings.Contains(seen, text)
		}
		if all {
			return
		}
		if time.Now().After(deadline) {
			t.Fatalf("never saw %q in:\n%s", texts, seen)
		}
	}
}

// transcript is output that can be read while it is being written.
type transcript struct {
	mu   sync.Mutex
	text strings.Builder
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.Write(p)
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}

//go:build boot

package lab

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// patience only keeps a broken case from hanging.
const patience = 20 * time.Minute

// computer is a user's computer and their account, whose instances boot.
type computer struct {
	t       testing.TB
	account account
	rack    *rack
	awsPort string
	dir     string
	env     []string
}

// newComputer starts in a folder that holds the files of testdata/cases.
func newComputer(t testing.TB, guests model) *computer {
	c := &computer{t: t, account: account{ec2sim.New(ec2sim.Conditions{})}, dir: filepath.Join(*cache, t.Name())}
	check(os.RemoveAll(c.dir))
	check(os.CopyFS(c.dir, os.DirFS("testdata/cases")))
	aws := httptest.NewServer(c.account)
	t.Cleanup(aws.Close)
	c.awsPort = fmt.Sprint(aws.Listener.Addr().(*net.TCPAddr).Port)
	c.rack = newRack(t, c.account, c.dir, guests)
	proxy := httptest.NewServer(c.rack)
	t.Cleanup(proxy.Close)

	port := proxy.Listener.Addr().(*net.TCPAddr).Port
	c.write("ssh_config", fmt.Sprintf("ProxyCommand socat - PROXY:127.0.0.1:%%h:%%p,proxyport=%d\n", port))
	folders := []string{programDir, must(filepath.Abs("testdata/bin")), mirrorDir + "/bin", os.Getenv("PATH")}
	c.env = []string{
		"PATH=" + strings.Join(folders, ":"),
		"HOST_PATH=" + os.Getenv("PATH"),
		"HOME=" + c.dir,
		"HTTPS_PROXY=" + proxy.URL,
		"ZONEDECK_HOME=" + filepath.Join(c.dir, "store"),
		"ZONEDECK_CHECKIP_URL=" + aws.URL,
		"ZONEDECK_PATIENCE=10",
		"AWS_ENDPOINT_URL=" + aws.URL,
		"AWS_ENDPOINT_URL_SIGNIN=" + aws.URL,
		"AWS_EC2_METADATA_DISABLED=true",
		"AWS_REGION=" + region,
		"AWS_ACCESS_KEY_ID=test-key-id",
		"AWS_SECRET_ACCESS_KEY=test-secret",
	}
	t.Cleanup(c.holdAfterFailure)
	return c
}

func (c *computer) holdAfterFailure() {
	if *hold && c.t.Failed() {
		c.write("enter", fmt.Sprintf("cd && exec env -i %s bash --norc \"$@\"\n", shellquote.Join(c.env...)))
		c.t.Logf("holding; for a shell, run: HOME=%s sh %[1]s/enter", c.dir)
		select {}
	}
}

func (c *computer) write(name, content string) {
	check(os.WriteFile(filepath.Join(c.dir, name), []byte(content), 0o600))
}

// step runs a part of a case under its own name. The parts share a guest, so none is tried after a failure.
func (c *computer) step(name string, part func(*computer)) {
	passed := c.t.(*testing.T).Run(name, func(t *testing.T) {
		inner := *c
		inner.t = t
		part(&inner)
	})
	if !passed {
		c.t.FailNow()
	}
}

// command takes a line of shell, whose stderr goes to the test's log as it comes.
// bash execs a lone command, so a signal reaches the program itself.
func (c *computer) command(line string) *exec.Cmd {
	c.t.Helper()
	c.t.Log(time.Now().Format(time.TimeOnly), "$", line)
	cmd := exec.CommandContext(c.t.Context(), "bash", "--norc", "-e", "-o", "pipefail", "-c", line)
	cmd.Dir, cmd.Env, cmd.Stderr = c.dir, c.env, c.t.Output()
	cmd.WaitDelay = 10 * time.Second
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	return cmd
}

func (c *computer) start(line string) *exec.Cmd {
	c.t.Helper()
	cmd := c.command(line)
	check(cmd.Start())
	return cmd
}

// run returns the stdout of a line that must succeed, less the space around it.
func (c *computer) run(line string) string {
	c.t.Helper()
	stdout, err := c.command(line).Output()
	if err != nil {
		c.t.Fatalf("%v; stdout:\n%s", err, stdout)
	}
	return strings.TrimSpace(string(stdout))
}

func (c *computer) want(line, want string) {
	c.t.Helper()
	if got := c.run(line); got != want {
		c.t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// awaitOnGuest repeats a command, as root, until it succeeds. It does so there, since a login is dear.
func (c *computer) awaitOnGuest(command string) {
	c.t.Helper()
	loop := "until " + command + "; do sleep 3; done"
	c.run(onGuest(shellquote.Join("sudo", "timeout", fmt.Sprint(patience.Seconds()), "sh", "-c", loop)))
}

func (c *computer) await(what string, happened func() bool) {
	c.t.Helper()
	ctx, cancel := context.WithTimeout(c.t.Context(), patience)
	defer cancel()
	for !happened() {
		select {
		case <-ctx.Done():
			c.t.Fatalf("waited in vain for: %s", what)
		case <-time.After(5 * time.Second):
		}
	}
}

// onGuest gives the line that runs a script on the first node. Every case calls its environment lab.
func onGuest(script string) string {
	return "zonedeck ssh lab -- " + shellquote.Join(script)
}

type description struct {
	Status  string
	Expires time.Time
}

func (c *computer) describe() description {
	c.t.Helper()
	var d description
	check(json.Unmarshal([]byte(c.run("zonedeck describe lab -o json")), &d))
	return d
}

func (c *computer) wantStatus(want string) {
	c.t.Helper()
	if got := c.describe().Status; got != want {
		c.t.Errorf("lab is %s, want %s", got, want)
	}
}

func (c *computer) deleteAll() {
	c.t.Helper()
	c.run("zonedeck delete lab --yes")
	if left := c.account.Leftovers(); len(left) > 0 {
		c.t.Errorf("left in the account: %v", left)
	}
}

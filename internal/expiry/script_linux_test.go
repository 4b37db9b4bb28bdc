package expiry

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"
)

// need finds a program. CI installs every one, so there its absence is a failure.
func need(t *testing.T, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil && os.Getenv("CI") == "" {
		t.Skip(err)
	}
	return must(path, err)
}

// machine is a scratch folder that stands for an instance's disk, with a metadata service of its own.
type machine struct {
	t        *testing.T
	root     string
	bootHook string

	mu      sync.Mutex
	replies []reply // to the coming reads of the tag; the last one repeats
}

type reply struct {
	status int
	body   string
}

var (
	past   = time.Now().Add(-time.Hour)
	future = time.Now().Add(time.Hour)
	failed = reply{http.StatusInternalServerError, tag(past).body}
)

func tag(deadline time.Time) reply { return reply{http.StatusOK, deadline.UTC().Format(time.RFC3339)} }

func launch(t *testing.T, deadline time.Time) *machine {
	t.Parallel()
	m := &machine{t: t, root: t.TempDir()}
	metadata := httptest.NewServer(m)
	t.Cleanup(metadata.Close)
	m.bootHook = script(m.root, metadata.URL, deadline)

	// The PATH holds nothing else, so the real poweroff is out of reach.
	for _, name := range []string{"poweroff", "systemctl", "sleep"} {
		m.write("bin/"+name, "#!/bin/sh\necho "+name+" \"$@\" >>\"$HOME/calls\"\n")
	}
	for _, name := range []string{"cat", "curl", "date", "grep", "mkdir", "mv", "sync"} {
		must(0, os.Symlink(need(t, name), m.path("bin/"+name)))
	}
	m.becomes("i-first")
	m.boot()
	return m
}

// ServeHTTP demands a session token, as IMDSv2 does.
func (m *machine) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	answer := reply{http.StatusUnauthorized, ""}
	switch request := r.Method + " " + r.URL.Path; {
	case request == "PUT /latest/api/token" && r.Header.Get("X-aws-ec2-metadata-token-ttl-seconds") != "":
		answer = reply{http.StatusOK, "token"}
	case request == "GET /latest/meta-data/tags/instance/zonedeck:expires" &&
		r.Header.Get("X-aws-ec2-metadata-token") == "token":
		answer = m.replies[0]
		if len(m.replies) > 1 {
			m.replies = m.replies[1:]
		}
	}
	w.WriteHeader(answer.status)
	_, _ = io.WriteString(w, answer.body)
}

func (m *machine) path(name string) string { return filepath.Join(m.root, name) }
func (m *machine) read(name string) string { return string(must(os.ReadFile(m.path(name)))) }

func (m *machine) write(name, content string) {
	must(0, os.MkdirAll(filepath.Dir(m.path(name)), 0o700))
	must(0, os.WriteFile(m.path(name), []byte(content), 0o700))
}

func (m *machine) becomes(instance string) { m.write("var/lib/cloud/data/instance-id", instance+"\n") }

// run returns the calls that a command made to the stand-ins.
func (m *machine) run(command string) string {
	m.t.Helper()
	m.write("calls", "")
	cmd := exec.Command("/bin/sh", "-c", command)
	cmd.Env = []string{"PATH=" + m.path("bin"), "HOME=" + m.root}
	if output, err := cmd.CombinedOutput(); err != nil {
		m.t.Fatalf("%v\n%s", err, output)
	}
	return m.read("calls")
}

func (m *machine) boot() string { return m.run(m.bootHook) }

// tick does what the timer does, and reports whether the machine powered off.
func (m *machine) tick(replies ...reply) bool {
	m.t.Helper()
	m.mu.Lock()
	m.replies = replies
	m.mu.Unlock()
	_, command, _ := strings.Cut(m.read("etc/systemd/system/zonedeck-expiry.service"), "ExecStart=")
	return strings.Contains(m.run(command), "poweroff")
}

func TestShellcheck(t *testing.T) {
	shellcheck, m := need(t, "shellcheck"), launch(t, future)
	m.write("boot.sh", m.bootHook)
	scripts := []string{"tell.sh", m.path("boot.sh"), m.path("var/lib/zonedeck/check.sh")}
	output, err := exec.Command(shellcheck, scripts...).CombinedOutput()
	if err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func TestBootStartsTheTimer(t *testing.T) {
	m := launch(t, past)
	const want = "systemctl daemon-reload\nsystemctl enable --now --no-block zonedeck-expiry.timer\n"
	if got := m.boot(); got != want {
		t.Errorf("the boot called:\n%swant:\n%s", got, want)
	}
	if timer := m.read("etc/systemd/system/zonedeck-expiry.timer"); !strings.Contains(timer, "OnUnitInactiveSec=1min") {
		t.Errorf("the timer does not repeat:\n%s", timer)
	}
}

func TestPowersOffOnlyPastTheDeadline(t *testing.T) {
	east := time.FixedZone("", 9*60*60)
	for name, c := range map[string]struct {
		atLaunch time.Time
		replies  []reply
		want     bool
	}{
		"not yet":                     {future, []reply{tag(future)}, false},
		"passed":                      {past, []reply{tag(past)}, true},
		"passed, with no metadata":    {past, []reply{failed}, true},
		"extended":                    {past, []reply{tag(future)}, false},
		"extended, read at sixth try": {past, []reply{failed, failed, failed, failed, failed, tag(future)}, false},
		"shortened":                   {future, []reply{tag(past)}, true},
		"shortened, with an offset":   {future, []reply{{http.StatusOK, past.In(east).Format(time.RFC3339)}}, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := launch(t, c.atLaunch).tick(c.replies...); got != c.want {
				t.Errorf("powered off = %t, want %t", got, c.want)
			}
		})
	}
}

func TestABadReadChangesNothing(t *testing.T) {
	m := launch(t, future)
	const file = "var/lib/zonedeck/deadline-i-first"
	before := m.read(file)
	bad := []reply{failed, {http.StatusNotFound, "Not Found"}}
	// date would take the first five for times in the past.
	for _, body := range []string{
		"", "0", "yesterday", "2020-01-01", "2020-01-01T00:00:0", "2020-13-45T00:00:00Z", "<html>busy</html>",
	} {
		bad = append(bad, reply{http.StatusOK, body})
	}
	for _, answer := range bad {
		if off, after := m.tick(answer), m.read(file); off || after != before {
			t.Errorf("after %+v: powered off = %t, and the deadline went from %q to %q", answer, off, before, after)
		}
	}
}

func TestAnExtensionOutlivesAReboot(t *testing.T) {
	m := launch(t, past)
	m.tick(tag(future))
	m.boot()
	if m.tick(failed) {
		t.Error("it went back to the deadline that it was launched with")
	}
}

func TestAnImageDoesNotInheritTheDeadline(t *testing.T) {
	m := launch(t, past)
	m.becomes("i-second")
	if m.tick(failed) {
		t.Error("a machine with no ttl powered off at the deadline of the one that its image came from")
	}
}

func TestAMachineThatCannotReadItsTagsIsTold(t *testing.T) {
	m := launch(t, past)
	hidden := reply{http.StatusNotFound, ""}
	m.run(tell(m.root, future))
	m.boot()
	if m.tick(hidden) {
		t.Error("it powered off before the deadline that it was told")
	}
	m.run(tell(m.root, past))
	if !m.tick(hidden) {
		t.Error("it ran on past the deadline that it was told")
	}
}

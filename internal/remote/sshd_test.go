package remote

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// lab is an environment of a public and a private node. Every address in it is a loopback one.
type lab struct {
	keys Keys
	rec  *record.Record
	dir  string // sshd's files
	home string // the login user's, on both nodes
}

func newLab(t *testing.T) *lab {
	login := must(user.Current()).Username
	node := func(name, public, private string) record.Node {
		return record.Node{ID: "i-" + name, Name: name, Pool: name, Type: "m5.large", State: cloud.Ready,
			User: login, PublicIP: public, PrivateIP: private, Launched: time.Now()}
	}
	nodes := []record.Node{node("gate", "127.0.0.1", "127.0.0.2"), node("inner", "", "127.0.0.3")}
	return &lab{
		keys: Keys{Dir: filepath.Join(t.TempDir(), `it's 100%d "my" $keys`), Random: rand.Reader},
		rec:  &record.Record{ID: "id", Name: "lab", Nodes: nodes},
		dir:  t.TempDir(),
		home: t.TempDir(),
	}
}

func (l *lab) route(node string) Route {
	return must(RouteTo(l.keys, l.rec, must(PickNode(l.rec, node))))
}

func (l *lab) machine(node string) Machine { return SSH{}.Dial(l.route(node)) }

// serve runs a real sshd for each connection to a loopback port, and sends the test's ssh there.
func serve(t *testing.T) *lab {
	const sshd = "/usr/sbin/sshd"
	if _, err := os.Stat(sshd); err != nil && os.Getenv("CI") == "" {
		t.Skip("sshd is not installed")
	}
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // its service would have made this; sshd says so if it is missing
	}
	l := newLab(t)
	must(l.keys.Ensure("host"))
	write(l.dir, "host_key", read(l.keys.Path("host")))
	write(l.dir, "authorized_keys", must(l.keys.Ensure(l.rec.ID)))
	write(l.dir, "config", fmt.Sprintf(`HostKey "%[1]s/host_key"
AuthorizedKeysFile "%[1]s/authorized_keys"
AuthenticationMethods publickey
KexAlgorithms curve25519-sha256
StrictModes no
PermitUserRC no
SetEnv "HOME=%[2]s"
PermitOpen localhost:* 127.0.0.1:*
`, l.dir, l.home))

	listener := must(net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)}))
	var sessions sync.WaitGroup
	sessions.Go(func() {
		for {
			conn, err := listener.AcceptTCP()
			if err != nil {
				return
			}
			socket := must(conn.File())
			cmd := exec.CommandContext(t.Context(), sshd, "-i", "-e", "-f", filepath.Join(l.dir, "config"))
			cmd.Stdin, cmd.Stdout = socket, socket
			check(cmd.Start())
			check(socket.Close())
			check(conn.Close())
			sessions.Go(func() { _ = cmd.Wait() }) // it exits 255 whenever a client leaves
		}
	})
	t.Cleanup(func() {
		check(listener.Close())
		sessions.Wait()
	})
	t.Setenv("REAL_SSH", must(exec.LookPath("ssh")))
	t.Setenv("PATH", must(filepath.Abs("testdata"))+":"+os.Getenv("PATH"))
	t.Setenv("SHELL", "/bin/sh")
	t.Setenv("SSH_AUTH_SOCK", "")
	t.Setenv("SSHD_DIR", l.dir)
	t.Setenv("SSHD_PORT", fmt.Sprint(listener.Addr().(*net.TCPAddr).Port))
	return l
}

func write(dir, name, content string) string {
	path := filepath.Join(dir, name)
	check(os.MkdirAll(filepath.Dir(path), 0o700))
	check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func read(path ...string) string {
	content, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		return err.Error()
	}
	return string(content)
}

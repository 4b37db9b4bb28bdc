package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strconv"
	"strings"
	"syscall"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

// holdOpen runs once ssh listens. It lasts as long as its input, so a tunnel ends even if zonedeck is killed.
const (
	tunnelOpen = "zonedeck-tunnel-open"
	holdOpen   = "echo " + tunnelOpen + "; exec cat >/dev/null"
)

// ErrPortTaken is inside the error for a tunnel whose local port another program has.
var ErrPortTaken = errors.New("is in use on this computer")

func (m sshMachine) Forward(ctx context.Context, tunnel Tunnel) error {
	if err := tunnel.check(); err != nil {
		return err
	}
	local, err := freePort(tunnel.Local)
	if err != nil {
		return err
	}
	tunnel.Local = local

	var said tail
	var open bool
	watch := writerFunc(func(p []byte) (int, error) {
		n, err := said.Write(p)
		if !open && strings.Contains(said.String(), tunnelOpen) {
			open = true
			tunnel.announce()
		}
		return n, err
	})
	input, held := io.Pipe()
	defer held.Close()
	return m.run(ctx, tunnelFlags(tunnel), Call{Command: holdOpen, Stdin: input, Stdout: watch})
}

// ParseTunnel reads [LOCAL:]PORT, or ssh's own LOCAL:localhost:PORT.
func ParseTunnel(written string) (Tunnel, error) {
	ports := strings.NewReplacer(":localhost:", ":", ":127.0.0.1:", ":").Replace(strings.TrimSpace(written))
	local, far, both := strings.Cut(ports, ":")
	if !both {
		far = local
	}
	from, badLocal := strconv.ParseUint(local, 10, 16)
	to, badFar := strconv.ParseUint(far, 10, 16)
	if badLocal != nil || badFar != nil || from == 0 || to == 0 {
		return Tunnel{}, outcome.Usagef("%q is not PORT or LOCAL:PORT, such as 8888 or 9999:8888", written)
	}
	return Tunnel{Local: int(from), Remote: int(to)}, nil
}

// URL is where a browser finds the tunnel.
func (t Tunnel) URL() string { return fmt.Sprintf("http://localhost:%d", t.Local) }

func (t Tunnel) check() error {
	const highest = 65535
	if t.Local < 0 || t.Local > highest || t.Remote < 1 || t.Remote > highest {
		return fmt.Errorf("cannot forward %d:%d: a port is a number from 1 to %d", t.Local, t.Remote, highest)
	}
	return nil
}

func (t Tunnel) announce() {
	if t.Listening != nil {
		t.Listening(t.Local)
	}
}

// freePort checks that a port is free or, given 0, finds one.
func freePort(port int) (int, error) {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: port})
	if errors.Is(err, syscall.EADDRINUSE) {
		return 0, fmt.Errorf("port %d %w; choose another local port", port, ErrPortTaken)
	}
	if err != nil {
		return 0, fmt.Errorf("cannot open local port %d: %w", port, err)
	}
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port, nil
}

func tunnelFlags(tunnels ...Tunnel) []string {
	if len(tunnels) == 0 {
		return nil
	}
	flags := []string{"-o", "ExitOnForwardFailure=yes"}
	for _, tunnel := range tunnels {
		flags = append(flags, "-L", fmt.Sprintf("127.0.0.1:%d:localhost:%d", tunnel.Local, tunnel.Remote))
	}
	return flags
}

package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

func TestRunCarriesStreamsAndTheCode(t *testing.T) {
	l := serve(t)
	for _, node := range []string{"gate", "inner"} {
		var stdout, stderr strings.Builder
		const command = "tr a-z A-Z; echo oops >&2; exit 7"
		err := l.machine(node).Run(t.Context(), command, strings.NewReader("hello"), &stdout, &stderr)
		exit, _ := errors.AsType[*ExitError](err)
		if exit == nil || *exit != (ExitError{node, 7, "oops"}) {
			t.Errorf("%s: got %v, want exit 7 with oops", node, err)
		}
		if stdout.String() != "HELLO" || stderr.String() != "oops\n" {
			t.Errorf("%s printed %q and %q", node, &stdout, &stderr)
		}
	}
	if got := read(l.dir, "jumps"); got != "127.0.0.3:22\n" {
		t.Errorf("jumps: %q, want one, to the private node", got)
	}
}

func TestRunEndsWithItsContextOrItsInput(t *testing.T) {
	l := serve(t)
	ctx, cancel := context.WithCancel(t.Context())
	silent, _ := io.Pipe()
	defer silent.Close()
	started := writerFunc(func(p []byte) (int, error) {
		cancel()
		return len(p), nil
	})
	if err := l.machine("inner").Run(ctx, "echo up; cat", silent, started, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
	broken := iotest.ErrReader(io.ErrNoProgress)
	if err := l.machine("gate").Run(t.Context(), "cat", broken, nil, nil); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("with input that cannot be read: got %v", err)
	}
}

func TestAFailedLoginSaysWhy(t *testing.T) {
	l := serve(t)
	attempt := func() (ConnectError, string) {
		err := l.machine("gate").Run(t.Context(), "true", nil, nil, nil)
		failure, ok := errors.AsType[*ConnectError](err)
		if !ok {
			t.Fatalf("got %v, want a ConnectError", err)
		}
		return *failure, outcome.Explain(err, outcome.Typed)
	}
	write(l.dir, "authorized_keys", "")
	if got, said := attempt(); !got.Denied || strings.Contains(said, "allow-me") {
		t.Errorf("a refused key: %s", said)
	}
	write(l.dir, "host_key", read(l.keys.Path(l.rec.ID)))
	if got, said := attempt(); !got.NewHostKey {
		t.Errorf("another host key: %s", said)
	}
	t.Setenv("SSHD_PORT", fmt.Sprint(must(freePort(0))))
	if got, said := attempt(); got.Denied || !strings.Contains(said, "zonedeck allow-me lab") {
		t.Errorf("a closed port: %s", said)
	}
}

func TestForwardListensWhenItSaysSo(t *testing.T) {
	l := serve(t)
	service := must(net.Listen("tcp", "127.0.0.1:0"))
	defer service.Close()
	go func() {
		if conn, err := service.Accept(); err == nil {
			fmt.Fprint(conn, "notebook")
			conn.Close()
		}
	}()
	port := service.Addr().(*net.TCPAddr).Port
	ctx, cancel := context.WithCancel(t.Context())
	var got, address string
	err := l.machine("inner").Forward(ctx, Tunnel{Remote: port, Listening: func(local int) {
		defer cancel()
		address = fmt.Sprint("127.0.0.1:", local)
		conn := must(net.Dial("tcp", address))
		defer conn.Close()
		got = string(must(io.ReadAll(conn)))
	}})
	if got != "notebook" || !errors.Is(err, context.Canceled) {
		t.Errorf("read %q, and ended with %v", got, err)
	}
	if conn, err := net.Dial("tcp", address); err == nil {
		conn.Close()
		t.Error("the port is still open")
	}
	if err := l.machine("gate").Forward(t.Context(), Tunnel{Local: port, Remote: port}); !errors.Is(err, ErrPortTaken) {
		t.Errorf("on a port in use: got %v", err)
	}
}

package remote

import (
	"cmp"
	"context"
	"errors"
	"io"
	"strings"
)

// Call is one command on its way to a node.
type Call struct {
	Route          Route
	Command        string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// withStreams fills in the streams that are nil.
func (c Call) withStreams() Call {
	if c.Stdin == nil {
		c.Stdin = strings.NewReader("")
	}
	if c.Stdout == nil {
		c.Stdout = io.Discard
	}
	if c.Stderr == nil {
		c.Stderr = io.Discard
	}
	return c
}

// Fake is the Dialer of simulated machines. It starts no process and opens no socket.
//
// A tunnel only says that it listens. It and a copy first run true, so that Handle can put a node out of reach.
type Fake struct {
	// Handle answers a command, whose streams are never nil. It fails with a *ConnectError or an *ExitError.
	// Without it, every command succeeds and prints nothing.
	Handle func(context.Context, Call) error
	// Disks holds a folder for each node's files. Without it, an upload keeps nothing and a download finds nothing.
	Disks string
}

// Dial implements Dialer.
func (f Fake) Dial(route Route) Machine { return fakeMachine{f, route} }

type fakeMachine struct {
	Fake
	route Route
}

func (m fakeMachine) Run(ctx context.Context, command string, stdin io.Reader, stdout, stderr io.Writer) error {
	if ctx.Err() != nil || m.Handle == nil {
		return context.Cause(ctx)
	}
	return m.Handle(ctx, Call{m.route, command, stdin, stdout, stderr}.withStreams())
}

func (m fakeMachine) Copy(ctx context.Context, transfer Transfer) error {
	if err := m.Run(ctx, "true", nil, nil, nil); err != nil {
		return err
	}
	if m.Disks != "" {
		return m.copyOnDisk(transfer)
	}
	if transfer.Direction == Download {
		return errors.New(m.route.Node.Name + " is simulated, and holds no files")
	}
	files, err := gather(transfer)
	if err != nil {
		return err
	}
	return pack(io.Discard, files, transfer.Progress)
}

func (m fakeMachine) Forward(ctx context.Context, tunnel Tunnel) error {
	if err := tunnel.check(); err != nil {
		return err
	}
	if err := m.Run(ctx, "true", nil, nil, nil); err != nil {
		return err
	}
	tunnel.Local = cmp.Or(tunnel.Local, tunnel.Remote)
	tunnel.announce()
	<-ctx.Done()
	return context.Cause(ctx)
}

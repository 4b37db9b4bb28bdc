package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"time"
)

// jumpPace spreads the logins through one jump node, whose sshd starts to drop them when 10 are under way.
const jumpPace = 200 * time.Millisecond

// Broadcast is one command for many nodes. It gets no input.
type Broadcast struct {
	Command string
	// Stdout and Stderr get whole lines, each behind its node's name, and never two at once.
	Stdout, Stderr io.Writer
	// Waiting is called for each node whose sshd is not up yet.
	Waiting func(Route)
}

// Run runs the command on all the nodes side by side, and returns how it ended on each.
func (b Broadcast) Run(ctx context.Context, dialer Dialer, routes []Route) []error {
	stdout, stderr := takingTurns(b.Stdout, b.Stderr)
	var width int
	for _, route := range routes {
		width = max(width, len(route.Node.Name))
	}
	errs := make([]error, len(routes))
	var group sync.WaitGroup
	for i, route := range routes {
		if route.jump != nil && ctx.Err() == nil {
			time.Sleep(jumpPace)
		}
		group.Go(func() {
			errs[i] = route.Await(ctx, dialer, func() { b.Waiting(route) })
			if errs[i] != nil {
				return
			}
			prefix := fmt.Sprintf("%-*s ", width+1, route.Node.Name+":")
			out, errOut := &labelled{to: stdout, prefix: prefix}, &labelled{to: stderr, prefix: prefix}
			errs[i] = dialer.Dial(route).Run(ctx, b.Command, nil, out, errOut)
			out.finish()
			errOut.finish()
		})
	}
	group.Wait()
	return errs
}

// labelled passes on whole lines, each behind a prefix.
type labelled struct {
	to      io.Writer
	prefix  string
	pending []byte
}

// longestLine bounds what is held for a command that never ends its line, as a progress bar does not.
const longestLine = 1 << 20

func (l *labelled) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		l.pending = append(l.pending, piece...)
		if !bytes.HasSuffix(piece, []byte("\n")) && len(l.pending) < longestLine {
			break
		}
		if err := l.flush(); err != nil {
			return 0, err
		}
	}
	return len(p), nil
}

func (l *labelled) flush() error {
	_, err := fmt.Fprintf(l.to, "%s%s\n", l.prefix, bytes.TrimSuffix(l.pending, []byte("\n")))
	l.pending = l.pending[:0]
	return err
}

func (l *labelled) finish() {
	if len(l.pending) > 0 {
		_ = l.flush() // the command has ended, so there is nothing left for a failure to stop
	}
}

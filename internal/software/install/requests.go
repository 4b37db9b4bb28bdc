package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// ErrNothingInstalled means that no installation has ever begun on the machine.
var ErrNothingInstalled = errors.New("zonedeck has installed nothing on this machine")

var errSilence = errors.New("ssh ended well, but zonedeck's installer did not answer")

// maxAnswer bounds a short answer, and the chatter of a login shell before any answer.
const maxAnswer = 1 << 20

// Log copies the machine's log to w from an offset. With follow it goes on until the installation ends, the
// machine reboots or the connection drops. The bytes are as the machine wrote them: show them through Plain.
func Log(ctx context.Context, m Machine, w io.Writer, offset int64, follow bool) error {
	r := request{verb: wire.Log, args: []string{strconv.FormatInt(offset, 10)}}
	if follow {
		r.args = append(r.args, "follow")
	}
	return r.send(ctx, m, &answer{body: w})
}

// Stop ends the installation that is under way on the machine, if any. What is done stays done.
func Stop(ctx context.Context, m Machine) error {
	if _, err := (request{verb: wire.Stop}).ask(ctx, m); !errors.Is(err, ErrNothingInstalled) {
		return err
	}
	return nil
}

// Forget removes from the cluster the nodes whose machines are gone.
func Forget(ctx context.Context, controlPlane Machine, nodes ...string) error {
	r := request{verb: wire.Forget}
	for _, name := range nodes {
		r.args = append(r.args, NodeName(name))
	}
	if r.args == nil {
		return nil
	}
	_, err := r.ask(ctx, controlPlane)
	return err
}

// A request is one call of control.sh. Every one is safe to repeat.
type request struct {
	verb  wire.Verb
	args  []string
	stdin string
}

// send fails unless the installer itself answered.
func (r request) send(ctx context.Context, m Machine, a *answer) error {
	err := m.Run(ctx, wire.Command(r.verb, r.args...), strings.NewReader(r.stdin), a, io.Discard)
	exit, exited := errors.AsType[*remote.ExitError](err)
	switch {
	case exited && exit.Code == wire.NothingInstalled:
		return ErrNothingInstalled
	case err == nil && !a.greeted:
		return errSilence
	}
	return err
}

// ask returns a short answer.
func (r request) ask(ctx context.Context, m Machine) (string, error) {
	var body shortBuffer
	err := r.send(ctx, m, &answer{body: &body})
	return body.text.String(), err
}

// insist repeats a request while the machine is out of reach or the command fails.
func insist(ctx context.Context, limit time.Duration, node Node, r request) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("no answer came in %s", limit))
	defer cancel()
	pauses := wait.Pace(node.Name)
	for {
		body, err := r.ask(ctx, node.Machine)
		_, unreached := errors.AsType[*remote.ConnectError](err)
		_, exited := errors.AsType[*remote.ExitError](err)
		if !unreached && !exited || pauses.Wait(ctx) != nil {
			return body, err
		}
	}
}

// An answer passes on what follows the greeting.
type answer struct {
	// hello, if set, gets the words of the greeting, and may refuse the rest.
	hello   func(words []string) error
	body    io.Writer
	greeted bool
	before  []byte
}

func (a *answer) Write(p []byte) (int, error) {
	if a.greeted {
		return a.body.Write(p)
	}
	a.before = append(a.before, p...)
	_, rest, _ := bytes.Cut(a.before, []byte(wire.Greeting))
	words, rest, whole := bytes.Cut(rest, []byte("\n"))
	if !whole && len(a.before) > maxAnswer {
		return 0, errSilence
	}
	if !whole {
		return len(p), nil
	}
	if a.hello != nil {
		if err := a.hello(strings.Fields(string(words))); err != nil {
			return 0, err
		}
	}
	a.greeted = true
	_, err := a.body.Write(rest)
	return len(p), err
}

type shortBuffer struct{ text strings.Builder }

func (b *shortBuffer) Write(p []byte) (int, error) {
	if b.text.Len()+len(p) > maxAnswer {
		return 0, errors.New("the machine's answer is over 1 MB")
	}
	return b.text.Write(p)
}

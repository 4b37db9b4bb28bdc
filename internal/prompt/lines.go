package prompt

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/charmbracelet/x/ansi"

	"github.com/zonedeck/zonedeck/internal/text"
)

// Lines is the User of a command, who is asked a line at a time.
type Lines struct {
	In  io.Reader
	Out io.Writer
	// Terminal says that both are one. Without it, nothing is asked.
	Terminal bool
	// Interrupt ends the question that is open. Later ones are still put, since a rollback needs credentials too.
	Interrupt context.Context

	turn sync.Mutex
	used atomic.Bool
}

// Draw lets a command update its progress, unless the user is being asked something.
func (l *Lines) Draw(draw func()) {
	if l.turn.TryLock() {
		defer l.turn.Unlock()
		draw()
	}
}

// Used reports whether the user may have kept the command waiting.
func (l *Lines) Used() bool { return l.used.Load() }

// begin takes the terminal, and returns the context that ends the turn early.
func (l *Lines) begin() context.Context {
	l.turn.Lock()
	if l.Terminal {
		l.used.Store(true)
		fmt.Fprint(l.Out, "\r", ansi.EraseLineRight)
	}
	if l.Interrupt.Err() != nil {
		return context.Background()
	}
	return l.Interrupt
}

// Code implements User.
func (l *Lines) Code(challenge Challenge) (string, error) {
	if !l.Terminal {
		return "", ErrNoTerminal
	}
	ctx := l.begin()
	defer l.turn.Unlock()
	if challenge.Again {
		fmt.Fprintln(l.Out, Refusal)
	}
	for input := bufio.NewReader(l.In); ; {
		fmt.Fprintf(l.Out, "MFA code for %s: ", text.Line(challenge.Device))
		typed := readLine(ctx, input)
		if !strings.HasSuffix(typed, "\n") {
			fmt.Fprintln(l.Out)
			return "", ErrDeclined
		}
		code, err := ParseCode(typed)
		if err == nil {
			return code, nil
		}
		fmt.Fprintf(l.Out, "Not taken: %v.\n", err)
	}
}

func readLine(ctx context.Context, input *bufio.Reader) string {
	lines := make(chan string, 1)
	go func() {
		line, _ := input.ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
		return ""
	case line := <-lines:
		return line
	}
}

// Run implements User.
func (l *Lines) Run(helper *exec.Cmd) error {
	ctx := l.begin()
	defer l.turn.Unlock()
	if err := helper.Start(); err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = helper.Cancel() })()
	return helper.Wait()
}

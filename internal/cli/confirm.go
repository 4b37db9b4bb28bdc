package cli

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/charmbracelet/x/term"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

func isTerminal[Stream any](stream Stream) bool {
	file, ok := any(stream).(*os.File)
	return ok && term.IsTerminal(file.Fd())
}

func (p *Program) canAsk() bool { return isTerminal(p.stdin) && isTerminal(p.stderr) }

// confirm asks a question whose answer is no unless the user types yes.
func (p *Program) confirm(ctx context.Context, question string) error {
	answer, _ := p.ask(ctx, question+" [y/N]")
	switch {
	case ctx.Err() != nil:
		return &outcome.Error{Code: outcome.Interrupted, Err: errors.New("interrupted; nothing was changed")}
	case answer != "y" && answer != "yes":
		return errors.New("not confirmed; nothing was changed")
	}
	return nil
}

// ask returns a line in lower case. It is not whole if the input ended, or the user interrupted.
func (p *Program) ask(ctx context.Context, question string) (answer string, whole bool) {
	fmt.Fprint(p.stderr, question, " ")
	lines := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(p.stdin).ReadString('\n')
		lines <- line
	}()
	select {
	case <-ctx.Done():
	case answer = <-lines:
	}
	whole = strings.HasSuffix(answer, "\n")
	if !whole {
		p.say("")
	}
	return strings.ToLower(strings.TrimSpace(answer)), whole
}

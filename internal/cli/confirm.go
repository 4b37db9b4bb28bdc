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
	fmt.Fprintf(p.stderr, "%s [y/N] ", question)
	answers := make(chan string, 1)
	go func() {
		answer, _ := bufio.NewReader(p.stdin).ReadString('\n')
		answers <- strings.ToLower(strings.TrimSpace(answer))
	}()
	select {
	case <-ctx.Done():
		p.say("")
		return &outcome.Error{Code: outcome.Interrupted, Err: errors.New("interrupted; nothing was changed")}
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("not confirmed; nothing was changed")
		}
		return nil
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/remote"
)

// unreachable is what ssh itself exits with when it cannot connect.
const unreachable outcome.Code = 255

// runOnAll fails with the code of the first node, in the environment's order, that failed.
func (p *Program) runOnAll(ctx context.Context, name string, command []string) error {
	shells, err := p.engine().Shells(ctx, p.target.Profile, name)
	if err != nil {
		return err
	}
	if p.demo {
		return p.showInsteadOfRunning(shells, command, nil)
	}
	broadcast := remote.Broadcast{
		Command: strings.Join(command, " "), // as ssh joins them
		Stdout:  p.stdout, Stderr: p.stderr, Waiting: p.sayWaiting,
	}
	errs := broadcast.Run(ctx, p.engine().Dialer, shells)
	if ctx.Err() != nil {
		return outcome.ErrInterrupted
	}
	var first outcome.Code
	for _, err := range errs {
		exit, exited := errors.AsType[*remote.ExitError](err)
		switch {
		case exited:
			exit.Detail = "" // it has been printed
			first = cmp.Or(first, outcome.Code(exit.Code))
		case err != nil:
			first = cmp.Or(first, unreachable)
		}
	}
	if first == outcome.Done {
		return nil
	}
	return outcome.Wrap(first, errors.Join(errs...))
}

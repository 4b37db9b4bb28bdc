package cli

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
)

// building is an operation that may install software.
type building func(engine.CreateOptions, engine.Observer) (engine.Snapshot, error)

func (p *Program) resuming(ctx context.Context, name string) building {
	return func(options engine.CreateOptions, observe engine.Observer) (engine.Snapshot, error) {
		return p.engine().Resume(ctx, p.target.Profile, name, options, observe)
	}
}

// bringUpOrAsk is bringUp, but on a terminal the user decides what becomes of a failed installation,
// since its machines may have been hard to get.
func (p *Program) bringUpOrAsk(ctx context.Context, options engine.CreateOptions, build building) error {
	options.KeepFailedInstall = p.canAsk() && !options.KeepOnFailure
	for {
		began := time.Now()
		e, err := p.watch(ctx, func(observe engine.Observer) (engine.Snapshot, error) {
			return build(options, observe)
		})
		if err == nil {
			p.showResult(ctx, e)
			return nil
		}
		if !options.KeepFailedInstall || ctx.Err() != nil || !report.InstallFailed(e, began) {
			return err
		}
		if err := p.rescue(ctx, e, err); err != nil {
			return err
		}
		build = p.resuming(ctx, e.Ref())
	}
}

// rescue asks what to do about a failed installation. It returns nil for another try.
func (p *Program) rescue(ctx context.Context, e engine.Snapshot, cause error) error {
	if failure, ok := errors.AsType[*engine.InstallFailure](cause); ok {
		p.say("\n%s\nThe whole log: %s", failure, p.voice(outcome.Run(outcome.VerbLogs, e.Name, failure.Node)))
	} else {
		p.say("\n%s", outcome.Headline(cause))
	}
	p.say("\nThe machines of %s still run, and bill.", e.Name)
	mayDelete := !e.EverReady() // one that has been in use may hold someone's work
	question := either(mayDelete, "Retry, open a shell, keep them or delete them? [r/s/k/d]",
		"Retry, open a shell or keep them as they are? [r/s/k]")
	for {
		answer, whole := p.ask(ctx, question)
		switch {
		case !whole, answer == "k", answer == "keep":
			kept := outcome.Errorf(outcome.Of(cause), "%s is kept, without all of its software, and bills on", e.Name)
			return record.ResumeOrDelete(e.Name).On(kept)
		case answer == "r", answer == "retry":
			return nil
		case answer == "s", answer == "shell":
			if err := p.lookAround(ctx, e); err != nil {
				p.say("No shell: %s", p.explain(err))
			}
		case mayDelete && (answer == "d" || answer == "delete"):
			return p.abandon(ctx, e)
		}
	}
}

// lookAround opens a shell on the node that failed, and returns when it ends.
func (p *Program) lookAround(ctx context.Context, e engine.Snapshot) error {
	shell, err := p.engine().Shell(ctx, p.target.Profile, e.Ref(), report.FailedNode(&e.Record))
	if err != nil {
		return err
	}
	if p.demo {
		return p.showInsteadOfRunning([]engine.Shell{shell}, nil, nil)
	}
	ssh := shell.Command(nil)
	ssh.Stdin, ssh.Stdout, ssh.Stderr = p.stdin, p.stderr, p.stderr // stdout may be a script's pipe
	err = ssh.Run()
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil // the code is that of the user's last command, or ssh has said what went wrong
	}
	return err
}

func (p *Program) abandon(ctx context.Context, e engine.Snapshot) error {
	_, err := p.watch(ctx, func(observe engine.Observer) (engine.Snapshot, error) {
		return p.engine().Delete(ctx, p.target.Profile, e.Ref(), observe)
	})
	if err != nil {
		return err
	}
	return fmt.Errorf("the installation failed, and %s was deleted; nothing is left in AWS", e.Name)
}

// Package cli is the command line: the commands, their flags and their output.
// Results go to stdout; progress, warnings and errors go to stderr.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"strings"
	"sync"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Home is where zonedeck keeps things, and the maker of its engines.
type Home interface {
	Engine(demo bool, log *slog.Logger) *engine.Engine
	OpenLog() (log *slog.Logger, path string, err error)
	ConfigPath() string
}

// Program is one run of zonedeck.
type Program struct {
	home    Home
	version string

	stdin          io.Reader
	stdout, stderr io.Writer

	target      engine.Target
	demo, debug bool
	output      format
	log         *slog.Logger
	// accepted is set once the command line has been parsed; any error before that is one of usage.
	accepted bool

	mu      sync.Mutex
	engines map[bool]*engine.Engine // by whether it is the demo's
}

// New returns a program on the process's own streams.
func New(home Home, version string) *Program {
	return &Program{
		home: home, version: version, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr,
		output: tableFormat, engines: map[bool]*engine.Engine{},
	}
}

// Run carries out a command line and returns the exit code.
func (p *Program) Run(ctx context.Context, args []string) int {
	root := p.Command()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	code := outcome.Of(err)
	message := outcome.Explain(err, report.Typed(p.demo || report.IsFromDemo(err)))
	_, badFile := errors.AsType[*fault.Error](err)
	switch {
	case !p.accepted:
		code = outcome.Usage
		message = fmt.Sprintf("%s\nSee: %s --help", strings.TrimSpace(message), command.CommandPath())
	case badFile:
		code = outcome.Usage
	case code == outcome.Failed && errors.Is(err, context.Canceled):
		code, message = outcome.Interrupted, "interrupted"
	}
	p.say("Error: %s", message)
	return int(code)
}

// LeaveNow is for a second signal. It says what is unfinished and how to finish it, and returns the exit code.
func (p *Program) LeaveNow() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	code := outcome.Interrupted
	for demo, e := range p.engines {
		for _, s := range e.UnderWay() {
			code = outcome.Remains
			next := s.Finish().Say(report.Typed(demo))
			fmt.Fprintf(p.stderr, "\nLeaving at once. Still in %s, and perhaps billing:\n%s\n%s\n",
				s.Region, s.Remaining(), next)
		}
	}
	return int(code)
}

func (p *Program) engine() *engine.Engine { return p.engineFor(p.demo) }

func (p *Program) engineFor(demo bool) *engine.Engine {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.engines[demo] == nil {
		p.engines[demo] = p.home.Engine(demo, p.log)
	}
	return p.engines[demo]
}

// say writes a line of progress or advice to stderr.
func (p *Program) say(format string, args ...any) {
	fmt.Fprintln(p.stderr, text.Clean(fmt.Sprintf(format, args...)))
}

// voice words a command so that it can be pasted.
func (p *Program) voice(c outcome.Command) string { return report.Typed(p.demo)(c) }

func (p *Program) explain(err error) string { return outcome.Explain(err, p.voice) }

func (p *Program) warn(warnings []string) {
	for _, warning := range warnings {
		p.say("Warning: %s", warning)
	}
}

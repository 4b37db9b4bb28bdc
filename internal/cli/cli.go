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

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui"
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
	return &Program{home: home, version: version, stdin: os.Stdin, stdout: os.Stdout, stderr: os.Stderr, output: tableFormat, engines: map[bool]*engine.Engine{}}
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
	_, badFile := errors.AsType[*fault.Error](err)
	switch {
	case !p.accepted:
		code, err = outcome.Usage, fmt.Errorf("%s\nSee: %s --help", strings.TrimSpace(err.Error()), command.CommandPath())
	case badFile:
		code = outcome.Usage
	case code == outcome.Failed && errors.Is(err, context.Canceled):
		code, err = outcome.Interrupted, errors.New("interrupted")
	}
	p.say("Error: %v", err)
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
			fmt.Fprintln(p.stderr, text.ForDemo(demo, fmt.Sprintf("\nLeaving at once. Still in %s, and perhaps billing:\n%s\nFinish it with: %s", s.Region, s.Remaining(), s.FinishCommand())))
		}
	}
	return int(code)
}

// Command builds the tree of commands.
func (p *Program) Command() *cobra.Command {
	var path string
	root := &cobra.Command{
		Use:   "zonedeck",
		Short: "Find a zone that offers your EC2 machines, build them there, and leave nothing behind",
		Long: `zonedeck shows which zones offer the instance types that you need, builds a VPC and the
machines in one that does, moves on when a zone is full, and deletes it all again.

With no command it opens the terminal UI. Try it with no AWS account: zonedeck --demo`,
		Version:       p.version,
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRunE: func(*cobra.Command, []string) error { return p.prepare() },
		RunE:              func(c *cobra.Command, _ []string) error { return p.openUI(c.Context(), path) },
	}
	root.SetOut(p.stdout)
	root.SetErr(p.stderr)
	root.Flags().VarP((*fileFlag)(&path), "file", "f", "open the matrix on this environment file")
	global := root.PersistentFlags()
	global.StringVar(&p.target.Region, "region", "", "AWS region (default: the file's, then AWS_REGION, then the profile's)")
	global.StringVar(&p.target.Profile, "profile", "", "AWS profile")
	global.BoolVar(&p.demo, "demo", false, "use a simulated account, with a store of its own")
	global.BoolVar(&p.debug, "debug", false, "log every call to AWS in a file")
	global.VarP(&p.output, "output", "o", "table, json or yaml")
	complete(root, "output", fixed(tableFormat, jsonFormat, yamlFormat))
	complete(root, "profile", func(context.Context) []string { return p.engine().Profiles() })

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
		}
		root.AddCommand(commands...)
	}
	group("Choose and build", p.matrixCommand(), p.planCommand(), p.createCommand(), p.exportCommand())
	group("Use", p.listCommand(), p.describeCommand(), p.sshCommand(), p.consoleCommand(), p.allowMeCommand(), p.extendCommand(), p.stopCommand(), p.startCommand())
	group("Remove and recover", p.deleteCommand(), p.gcCommand(), p.resumeCommand(), p.adoptCommand(), p.forgetCommand())
	root.AddCommand(p.doctorCommand(), p.policyCommand(), p.schemaCommand(), p.versionCommand())
	addCompletionCommand(root)
	return root
}

func (p *Program) prepare() (err error) {
	p.accepted = true
	p.target.Region = strings.ToLower(strings.TrimSpace(p.target.Region))
	if p.debug {
		var path string
		if p.log, path, err = p.home.OpenLog(); err == nil {
			p.say("Logging calls to %s", path)
		}
	}
	return err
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

func (p *Program) openUI(ctx context.Context, path string) (err error) {
	options := ui.Options{
		Engine: p.engine(), Target: p.target, Demo: p.demo, ConfigPath: p.home.ConfigPath(),
		OpenDemo: func() *engine.Engine { return p.engineFor(true) },
	}
	if path != "" {
		if options.File, err = formats.Load(path, p.stdin, formats.Overrides{Region: p.target.Region}); err != nil {
			return err
		}
	}
	if !isTerminal(p.stdout) {
		return usage("the UI needs a terminal; for scripts, see the commands in zonedeck --help")
	}
	return ui.Run(ctx, options)
}

// say writes a line of progress or advice to stderr.
func (p *Program) say(format string, args ...any) {
	fmt.Fprintln(p.stderr, text.ForDemo(p.demo, text.Clean(fmt.Sprintf(format, args...))))
}

func (p *Program) warn(warnings []string) {
	for _, warning := range warnings {
		p.say("Warning: %s", warning)
	}
}

func usage(format string, args ...any) error {
	return &outcome.Error{Code: outcome.Usage, Err: fmt.Errorf(format, args...)}
}

// takes checks the number of arguments, naming them if it is wrong. A most below zero means any number.
func takes(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		if most == 0 && len(args) > 0 && c.Flags().Lookup("file") != nil {
			return fmt.Errorf("%q needs a flag in front of it, such as -f, --type or --name", args[0])
		}
		if len(args) < least || most >= 0 && len(args) > most {
			return fmt.Errorf("wrong number of arguments; usage: zonedeck %s", c.Use)
		}
		return nil
	}
}

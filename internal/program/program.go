// Package program is zonedeck as a process: its signals and its exit.
// It is apart from package main so that the end-to-end tests can run it.
package program

import (
	"context"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/zonedeck/zonedeck/internal/app"
	"github.com/zonedeck/zonedeck/internal/cli"
)

// Main runs the process's command line, and exits. Without a version, it takes the module's.
func Main(version string) {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		version = info.Main.Version
	}
	program := cli.New(app.FindHome(), version)

	// A reader that has gone away, such as tee after Ctrl-C, must not kill a rollback.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // under nohup, a closed terminal must not roll back
		signal.Notify(signals, syscall.SIGHUP)
	}
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		<-signals
		cancel()
		awaitSecond(signals)
		os.Exit(program.LeaveNow())
	}()
	os.Exit(program.Run(ctx, os.Args[1:]))
}

// awaitSecond passes over an echo of the first signal: closing a
// terminal sends SIGHUP twice, from the kernel and from the shell.
func awaitSecond(signals <-chan os.Signal) {
	first := time.Now()
	for s := range signals {
		if s != syscall.SIGHUP || time.Since(first) > 100*time.Millisecond {
			return
		}
	}
}

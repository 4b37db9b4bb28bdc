// Package ui is zonedeck's terminal interface.
package ui

import (
	"context"
	"errors"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Options say what the interface opens on.
type Options struct {
	Engine     *engine.Engine
	Target     engine.Target
	File       *spec.File
	Demo       bool
	OpenDemo   func() *engine.Engine
	ConfigPath string
}

// Run shows the interface until the user quits or ctx ends.
func Run(context.Context, Options) error {
	return errors.New("the terminal interface is not built yet")
}

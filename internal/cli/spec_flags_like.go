package cli

import (
	"errors"
	"strconv"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// loadLike is formats.Load for --like.
func (p *Program) loadLike(name, path string, overrides formats.Overrides) (*spec.File, error) {
	if path != "" {
		return nil, outcome.Usagef("--like stands in place of a file; give one of the two")
	}
	env, err := p.engine().Like(name)
	if err != nil {
		return nil, err
	}
	return formats.Like(env, overrides)
}

// portsFlag is decimal, as a file's ports are. It may be repeated.
type portsFlag []int

func (f *portsFlag) Type() string   { return "ports" }
func (f *portsFlag) String() string { return "" }

func (f *portsFlag) Set(value string) error {
	for word := range strings.SplitSeq(value, ",") {
		port, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			return errors.New("give numbers, such as 8888,6006")
		}
		*f = append(*f, port)
	}
	return nil
}

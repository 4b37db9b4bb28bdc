// Package report says what is true of a plan or an environment, and what to do next.
// The commands and the UI only lay it out, so they cannot disagree.
package report

import (
	"errors"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// Actions are alternatives, the likeliest first.
type Actions []outcome.Command

// Next lists what would mend an environment. It is empty for one that is well, or being worked on.
func Next(s engine.Snapshot) Actions {
	live := len(s.LiveNodes())
	switch {
	case s.Status == record.Expired:
		return Actions{outcome.Delete(s.Name), outcome.Extend(s.Name)}
	case !NeedsAttention(s.Status) && s.Status != record.Stopped:
		return nil
	case s.Goal == record.Down, len(s.Missing) > 0:
		return Actions{outcome.Delete(s.Name)}
	case s.Adopted && live < max(len(s.Nodes), 1): // a replacement needs the file that it was made from
		return Actions{outcome.Delete(s.Name)}
	case s.Phase == record.Ready && live == len(s.Nodes) &&
		(!s.LacksSoftware() || slices.ContainsFunc(s.Nodes, isStopped)):
		return Actions{outcome.Start(s.Name)}
	}
	return Actions{outcome.Resume(s.Name), outcome.Delete(s.Name)}
}

// NeedsAttention reports whether an environment waits for someone to act, and may be billing meanwhile.
func NeedsAttention(status record.Status) bool {
	return slices.Contains([]record.Status{record.Interrupted, record.Failed, record.Degraded, record.Expired}, status)
}

// Has reports whether one of the actions is that verb.
func (a Actions) Has(verb outcome.Verb) bool {
	return slices.ContainsFunc(a, func(c outcome.Command) bool { return c.Verb == verb })
}

// Say words the actions in a front end's voice.
func (a Actions) Say(voice outcome.Voice) string {
	said := make([]string, len(a))
	for i, command := range a {
		said[i] = voice(command)
	}
	return strings.Join(said, ", or ")
}

// Typed is the voice for commands that the user may paste into a shell.
func Typed(demo bool) outcome.Voice {
	if demo {
		return outcome.TypedInDemo
	}
	return outcome.Typed
}

type demoError struct{ error }

func (e demoError) Unwrap() error { return e.error }

// FromDemo marks an error as the demo's, for a program that entered the demo after it started.
func FromDemo(err error) error { return demoError{err} }

// IsFromDemo reports whether an error's remedies must stay in the demo.
func IsFromDemo(err error) bool {
	_, marked := errors.AsType[demoError](err)
	return marked
}

func isStopped(n record.Node) bool { return n.State == cloud.Stopped || n.State == cloud.Stopping }

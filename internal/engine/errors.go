package engine

import (
	"errors"
	"fmt"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// Outcome is how an operation ended. Its value is the program's exit code.
type Outcome int

// The outcomes.
const (
	Done        Outcome = 0
	Failed      Outcome = 1 // and this run left nothing in AWS
	Usage       Outcome = 2 // bad usage, an invalid file, or an unknown or taken name
	Refused     Outcome = 3 // by the pre-flight; nothing was created
	NoCapacity  Outcome = 4
	Remains     Outcome = 5 // resources remain; the message lists them
	Interrupted Outcome = 130
)

// Error is a failure with its outcome. Its text, which may run to several lines,
// says what happened, what is left and what to do next.
type Error struct {
	Outcome Outcome
	Err     error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

func errorf(outcome Outcome, format string, args ...any) error {
	return &Error{outcome, fmt.Errorf(format, args...)}
}

// OutcomeOf returns Done for nil, and Failed for an error that names no outcome.
func OutcomeOf(err error) Outcome {
	if err == nil {
		return Done
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Outcome
	}
	return Failed
}

// advised is an error from AWS with the way out of it.
type advised struct {
	error
	advice string
}

func (a advised) Error() string { return a.error.Error() + "\n" + a.advice }
func (a advised) Unwrap() error { return a.error }

// withAdvice adds, once, what to do about the kinds of failure that have a general remedy.
func withAdvice(err error, profile string) error {
	if _, already := errors.AsType[advised](err); already {
		return err
	}
	login := "aws sso login"
	if profile != "" {
		login += " --profile " + shellquote.Join(profile)
	}
	switch cloud.KindOf(err) {
	case cloud.Expired:
		return advised{err, "The credentials have expired (or this computer's clock is wrong). Renew them, for example with: " + login}
	case cloud.NoCredentials:
		return advised{err, "Set up credentials with aws configure or " + login + ", or try zonedeck --demo, which needs none."}
	case cloud.Denied:
		return advised{err, "zonedeck iam-policy prints the permissions that are needed, and zonedeck doctor tests them."}
	case cloud.Throttled:
		return advised{err, "AWS is limiting this account's request rate; try again in a minute."}
	case cloud.Unreachable, cloud.Unanswered:
		return advised{err, "Check the network and the region's name, then try again."}
	default:
		return err
	}
}

// lockedOut reports whether the credentials are no good, so that nothing more can be done with them.
func lockedOut(err error) bool {
	kind := cloud.KindOf(err)
	return kind == cloud.Expired || kind == cloud.NoCredentials
}

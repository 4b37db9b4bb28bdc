package engine

import (
	"errors"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
)

// The engine's names for the outcomes.
const (
	Failed      = outcome.Failed
	Usage       = outcome.Usage
	Refused     = outcome.Refused
	NoCapacity  = outcome.NoCapacity
	Remains     = outcome.Remains
	Interrupted = outcome.Interrupted
)

var errorf = outcome.Errorf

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

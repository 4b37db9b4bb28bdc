package account

import (
	"errors"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
)

// advised marks an error that has been given its advice.
type advised struct{ error }

func (a advised) Unwrap() error { return a.error }

// Advise adds, once, what to do about this very refusal, and then about its kind.
func Advise(err error, profile string) error {
	if _, already := errors.AsType[advised](err); already || err == nil {
		return err
	}
	advice := cloud.AdviceOf(err)
	if advice != "" {
		err = advised{outcome.With(err, advice)}
	}
	if advice != "" && LockedOut(err) { // it names the very way to log in, which the general remedy only guesses
		return err
	}
	if remedy, found := remedyFor(err, profile); found {
		err = advised{remedy.On(err)}
	}
	return err
}

func remedyFor(err error, profile string) (remedy outcome.Remedy, found bool) {
	login := "aws sso login"
	if profile != "" {
		login += " --profile " + shellquote.Join(profile)
	}
	switch cloud.KindOf(err) {
	case cloud.Expired:
		return outcome.Advise("The credentials have expired (or this computer's clock is wrong). " +
			"Renew them, for example with: " + login), true
	case cloud.NoCredentials:
		return outcome.Advise("Set up credentials with aws login, aws configure or " + login +
			", or try zonedeck --demo, which needs none."), true
	case cloud.Denied:
		return outcome.Advise("%s prints the permissions that are needed, and %s tests them.",
			outcome.Run(outcome.VerbPolicy), outcome.Run(outcome.VerbDoctor)), true
	case cloud.OverQuota:
		return outcome.Advise("%s shows the environments that may be using it up.",
			outcome.Run(outcome.VerbList, "--discover")), true
	case cloud.Throttled:
		return outcome.Advise("AWS is limiting this account's request rate; try again in a minute."), true
	case cloud.Unreachable, cloud.Unanswered, cloud.Silent:
		return outcome.Advise("Check the network and the region's name, then try again."), true
	default:
		return remedy, false
	}
}

// LockedOut reports whether nothing more can be done for now: the credentials are no good, or AWS has fallen silent.
func LockedOut(err error) bool {
	kind := cloud.KindOf(err)
	return kind == cloud.Expired || kind == cloud.NoCredentials || kind == cloud.Silent
}

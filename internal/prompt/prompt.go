// Package prompt lets a call that needs credentials reach the person who started it.
// They travel in its context, so whichever front end has the terminal is the one that asks.
package prompt

import (
	"context"
	"errors"
	"os/exec"
	"regexp"
	"strings"
)

// User is the person at a front end. Each method blocks until they are done, or the front end is told to stop.
type User interface {
	// Code asks for an MFA code, and returns one that ParseCode has accepted.
	Code(Challenge) (string, error)
	// Run gives the terminal to a credential helper, which may ask what it likes, and draws nothing meanwhile.
	// The command has its streams, and comes from exec.CommandContext.
	Run(helper *exec.Cmd) error
}

// Challenge is a role's demand for an MFA code.
type Challenge struct {
	Role, Device string // ARNs, though a hardware device has a serial number
	// Again is set when AWS has just refused a code.
	Again bool
}

var (
	// ErrNoTerminal means that there is no one to ask.
	ErrNoTerminal = errors.New("this profile needs an MFA code, and there is no terminal to ask on")
	// ErrDeclined means that the user gave no code.
	ErrDeclined = errors.New("this profile needs an MFA code, and none was given")
)

var sixDigits = regexp.MustCompile(`^[0-9]{6}$`)

// ParseCode takes a code as authenticators show it, with or without a space in the middle.
func ParseCode(typed string) (string, error) {
	code := strings.Join(strings.Fields(typed), "")
	if !sixDigits.MatchString(code) {
		return "", errors.New("an MFA code has six digits")
	}
	return code, nil
}

// Refusal is what to tell the user before asking again.
const Refusal = "AWS refused that code. Each works only once, so wait for the next."

type userKey struct{}

// With returns a context whose calls may ask the user. With nil, they may ask no one.
func With(ctx context.Context, user User) context.Context {
	return context.WithValue(ctx, userKey{}, user)
}

// From returns the user behind a context, or Nobody and false.
func From(ctx context.Context) (user User, present bool) {
	if user, ok := ctx.Value(userKey{}).(User); ok {
		return user, true
	}
	return Nobody{}, false
}

// Nobody is the User of a program that has no front end.
type Nobody struct{}

// Code implements User.
func (Nobody) Code(Challenge) (string, error) { return "", ErrNoTerminal }

// Run implements User.
func (Nobody) Run(helper *exec.Cmd) error { return helper.Run() }

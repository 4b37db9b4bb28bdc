// Package outcome says how an operation ended, and what the user can do about it.
package outcome

import (
	"errors"
	"fmt"
	"strings"

	"github.com/zonedeck/zonedeck/internal/text"
)

// Code is how an operation ended. Its value is the program's exit code.
type Code int

// The outcomes.
const (
	Done        Code = 0
	Failed      Code = 1 // and this run left nothing in AWS
	Usage       Code = 2 // bad usage, an invalid file, or an unknown or taken name
	Refused     Code = 3 // by the pre-flight; nothing was created
	NoCapacity  Code = 4
	Remains     Code = 5 // resources remain; the message lists them
	Interrupted Code = 130
)

// Error is a failure with its outcome. Its text, which may run to several lines, says what happened and what is left.
type Error struct {
	Code Code
	Err  error
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// ErrInterrupted is the failure of an operation that the user stopped.
var ErrInterrupted error = &Error{Interrupted, errors.New("interrupted")}

// Wrap gives an error an outcome.
func Wrap(code Code, err error) error { return &Error{code, err} }

// Errorf is fmt.Errorf with an outcome.
func Errorf(code Code, format string, args ...any) error {
	return &Error{code, fmt.Errorf(format, args...)}
}

// Usagef is Errorf for a mistake of the user's.
func Usagef(format string, args ...any) error { return Errorf(Usage, format, args...) }

// Of returns Done for nil, and Failed for an error that names no outcome.
func Of(err error) Code {
	if err == nil {
		return Done
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Code
	}
	return Failed
}

// Headline is an error's first line, for a record or a row.
func Headline(err error) string {
	line, _, _ := strings.Cut(err.Error(), "\n")
	return text.Line(strings.TrimSuffix(line, ":"))
}

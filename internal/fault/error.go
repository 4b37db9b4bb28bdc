// Package fault words a mistake in a file, a flag or an environment, and says where it is.
package fault

import (
	"strconv"
	"strings"
)

// Error is a mistake in a file, a flag or an environment. It reads "FILE:LINE: field: cause; advice".
type Error struct {
	File   string // empty when no file is at fault
	Line   int    // 0 when no one line is
	Field  string // as the user wrote it, such as "pools[0].count" or "--ttl"
	Cause  string
	Advice string
	Err    error // the failed read, if it was one
}

// New returns a mistake that is not yet placed.
func New(cause, advice string) *Error { return &Error{Cause: cause, Advice: advice} }

// OnLine returns a mistake on a line of a file.
func OnLine(line int, cause, advice string) *Error {
	return &Error{Line: line, Cause: cause, Advice: advice}
}

func (e *Error) Error() string {
	var b strings.Builder
	if e.File != "" {
		b.WriteString(e.File)
		if e.Line > 0 {
			b.WriteString(":" + strconv.Itoa(e.Line))
		}
		b.WriteString(": ")
	}
	if e.Field != "" {
		b.WriteString(e.Field + ": ")
	}
	b.WriteString(e.Cause)
	if e.Advice != "" {
		b.WriteString("; " + e.Advice)
	}
	return Printable(b.String())
}

func (e *Error) Unwrap() error { return e.Err }

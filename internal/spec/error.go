package spec

import (
	"strconv"
	"strings"
	"unicode"
)

// Error is a mistake in a file, a flag or an Environment. It is the type of
// every error in this package, and reads "FILE:LINE: field: cause; advice".
type Error struct {
	Path   string // empty when no file is at fault
	Line   int    // 0 when no one line is
	Field  string // as the user wrote it, such as "pools[0].count" or "--ttl"
	Cause  string
	Advice string
	Err    error // the failed read, if it was one
}

func (e *Error) Error() string {
	var b strings.Builder
	if e.Path != "" {
		b.WriteString(e.Path)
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
	return printable(b.String())
}

func (e *Error) Unwrap() error { return e.Err }

// A fault is an Error, and the value that it concerns.
type fault struct {
	at  path
	err *Error
}

// A faultLog lets work go on past a mistake, so that its steps need no error returns.
type faultLog struct{ faults []fault }

func (l *faultLog) report(at path, err *Error) {
	if err != nil {
		l.faults = append(l.faults, fault{at, err})
	}
}

func (l *faultLog) fail(at path, cause, advice string) {
	l.report(at, &Error{Cause: cause, Advice: advice})
}

// printable replaces whatever could drive a terminal.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}

// shorten cuts text from a file to a length that suits a message.
func shorten(text string) string {
	const longest = 80
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return text
}

func quote(text string) string { return strconv.Quote(shorten(text)) }

func join[S ~string](words []S) string { return strings.Join(plain(words), ", ") }

func plain[S ~string](words []S) []string {
	texts := make([]string, len(words))
	for i, word := range words {
		texts[i] = string(word)
	}
	return texts
}

package outcome

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Remedy is what to do next.
type Remedy struct {
	// Wording has a %s for each command. If it starts in lower case, it continues the error's own sentence.
	Wording  string
	Commands []Command
}

// Advise returns a remedy.
func Advise(wording string, commands ...Command) Remedy { return Remedy{wording, commands} }

// Say words the remedy in a front end's voice.
func (r Remedy) Say(voice Voice) string {
	var said strings.Builder
	rest := r.Wording
	for _, command := range r.Commands {
		before, after, _ := strings.Cut(rest, "%s")
		said.WriteString(before + voice(command))
		rest = after
	}
	return said.String() + rest
}

// On attaches the remedy to an error. The error's text stays as it is: Explain adds the remedy.
func (r Remedy) On(err error) error { return &remedied{err, r} }

// With is Advise and On in one.
func With(err error, wording string, commands ...Command) error {
	return Advise(wording, commands...).On(err)
}

type remedied struct {
	error
	remedy Remedy
}

func (r *remedied) Unwrap() error { return r.error }

// remediedIn lists the errors in a tree that have a remedy, a cause before what wraps it.
func remediedIn(err error) (found []*remedied) {
	switch e := err.(type) { //nolint:errorlint // this is errors.As's walk, but it goes on past a match
	case *remedied:
		return append(remediedIn(e.error), e)
	case interface{ Unwrap() error }:
		return remediedIn(e.Unwrap())
	case interface{ Unwrap() []error }:
		for _, inner := range e.Unwrap() {
			found = append(found, remediedIn(inner)...)
		}
	}
	return found
}

// Remedies lists the remedies in an error's tree.
func Remedies(err error) (remedies []Remedy) {
	for _, r := range remediedIn(err) {
		remedies = append(remedies, r.remedy)
	}
	return remedies
}

// Explain words an error for the user: what happened and what is left, and then each remedy once.
func Explain(err error, voice Voice) string {
	message := err.Error()
	var given []string
	for _, r := range remediedIn(err) {
		advice := r.remedy.Say(voice)
		if slices.Contains(given, advice) {
			continue
		}
		given = append(given, advice)
		first, size := utf8.DecodeRuneInString(r.remedy.Wording)
		switch {
		case !unicode.IsLower(first):
			message += "\n" + advice
		case strings.HasSuffix(message, r.Error()):
			message += "; " + advice
		default:
			message += "\n" + string(unicode.ToUpper(first)) + advice[size:]
		}
	}
	return message
}

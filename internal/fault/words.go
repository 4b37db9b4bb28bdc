package fault

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/zonedeck/zonedeck/internal/text"
)

// EmptyEntry is the cause for a list with a blank in it.
const EmptyEntry = "the list has an empty entry"

// Negative reports a number below zero.
func Negative[N int | float64](n N) *Error {
	if n >= 0 {
		return nil
	}
	return New(fmt.Sprintf("%v is negative", n), "use 0 or more")
}

// Choices advises on a word that is not among the allowed ones.
func Choices(word string, allowed []string) string {
	advice := "use one of " + Join(allowed)
	if near, ok := text.Suggest(word, allowed); ok {
		return fmt.Sprintf("did you mean %s? Otherwise %s", near, advice)
	}
	return advice
}

// Printable replaces whatever could drive a terminal.
func Printable(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return unicode.ReplacementChar
	}, message)
}

// Shorten cuts text from a file to a length that suits a message.
func Shorten(typed string) string {
	const longest = 80
	if runes := []rune(typed); len(runes) > longest {
		return string(runes[:longest]) + "..."
	}
	return typed
}

// Quote shortens and quotes text from a file.
func Quote(typed string) string { return strconv.Quote(Shorten(typed)) }

// Join lists words with commas.
func Join(words []string) string { return strings.Join(words, ", ") }

package spec

import "github.com/zonedeck/zonedeck/internal/text"

// Suggest is text.Suggest.
func Suggest(word string, candidates []string) (string, bool) { return text.Suggest(word, candidates) }

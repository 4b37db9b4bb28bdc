package spec

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Suggest returns the candidate nearest to word, if word could be a typo of it.
// Letter case does not count, and the earlier candidate wins a tie.
func Suggest(word string, candidates []string) (string, bool) {
	word = fold(word)
	best, nearest := "", min(len(word)/3, 3)+1
	for _, candidate := range candidates {
		if len(word)-len(candidate) >= nearest {
			continue
		}
		if d := distance(word, fold(candidate)); d < nearest {
			best, nearest = candidate, d
		}
	}
	return best, best != ""
}

// distance is the edit distance, but a single swap of neighbours counts as one slip.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	if d == 2 && len(a) == len(b) {
		for i := range len(a) - 1 {
			if a[i] != b[i] {
				if a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:] {
					return 1
				}
				break
			}
		}
	}
	return d
}

// choices advises on a word that is not among the allowed ones.
func choices(word string, allowed []string) string {
	advice := "use one of " + join(allowed)
	if near, ok := Suggest(word, allowed); ok {
		return fmt.Sprintf("did you mean %s? Otherwise %s", near, advice)
	}
	return advice
}

// fold makes words equal that differ only in letter case and stray spaces.
func fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

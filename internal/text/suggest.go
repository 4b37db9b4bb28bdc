package text

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Fold makes words equal that differ only in letter case and stray spaces.
func Fold(word string) string { return strings.ToLower(strings.TrimSpace(word)) }

// Suggest returns the candidate nearest to word, if word could be a typo of it.
// Letter case does not count, and the earlier candidate wins a tie.
func Suggest(word string, candidates []string) (string, bool) {
	word = Fold(word)
	best, nearest := "", min(len(word)/3, 3)+1
	for _, candidate := range candidates {
		if len(word)-len(candidate) >= nearest {
			continue
		}
		if slips := Slips(word, candidate); slips < nearest {
			best, nearest = candidate, slips
		}
	}
	return best, best != ""
}

// Slips is the edit distance between two folded words, but a single swap of neighbours counts as one.
func Slips(a, b string) int {
	a, b = Fold(a), Fold(b)
	distance := levenshtein.ComputeDistance(a, b)
	if distance == 2 && neighboursSwapped(a, b) {
		return 1
	}
	return distance
}

func neighboursSwapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}

package text_test

import (
	"testing"

	"github.com/zonedeck/zonedeck/internal/text"
)

func TestSuggest(t *testing.T) {
	candidates := []string{"name", "os", "count", "instanceTypes", "g5.xlarge", "g5g.xlarge"}
	for word, want := range map[string]string{
		"naem": "name", "INSTANCE_TYPE": "instanceTypes", "g5g.xlrage": "g5g.xlarge", "g5xlarge": "g5.xlarge",
		"id": "", "colour": "", "": "", "banana.split": "",
	} {
		if got, ok := text.Suggest(word, candidates); got != want || ok != (want != "") {
			t.Errorf("Suggest(%q) = %q, %v; want %q", word, got, ok, want)
		}
	}
}

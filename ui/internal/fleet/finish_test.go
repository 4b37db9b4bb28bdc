package fleet

import (
	"errors"
	"testing"
)

func TestAFailureNamesItsEnvironmentOnce(t *testing.T) {
	for message, want := range map[string]string{
		"lab expired 2m ago": "lab expired 2m ago",
		"no label fits":      "lab: no label fits",
	} {
		if got := About("lab", errors.New(message)).Error(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

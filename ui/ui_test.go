package ui_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/ui"
)

func TestABadConfigIsAUsageErrorBeforeAnythingIsDrawn(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte("keys: {pin: c}"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := ui.Run(t.Context(), ui.Options{ConfigPath: path}); outcome.Of(err) != outcome.Usage {
		t.Fatalf("got %v", err)
	}
}

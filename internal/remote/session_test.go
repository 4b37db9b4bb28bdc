package remote

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

func TestTheTokenIsAnArgumentOnlyForAPluginKnownToBeOld(t *testing.T) {
	const hidden, shown = "AWS_SSM_START_SESSION_RESPONSE secret\n", "secret secret\n"
	const plugin = `#!/bin/sh
if [ "$1" = --version ]; then echo "$VERSION"; else echo "$1 $AWS_SSM_START_SESSION_RESPONSE"; fi
`
	folder := t.TempDir()
	check(os.WriteFile(filepath.Join(folder, Plugin), []byte(plugin), 0o700))
	t.Setenv("PATH", folder)
	for version, want := range map[string]string{"1.2.707.0": hidden, "": hidden, "dev": hidden, "1.2.497.0": shown} {
		t.Setenv("VERSION", version)
		var given strings.Builder
		check(Carry(t.Context(), cloud.Session{Response: "secret"}, nil, &given, nil))
		if given.String() != want {
			t.Errorf("version %q was given %q, want %q", version, &given, want)
		}
	}
}

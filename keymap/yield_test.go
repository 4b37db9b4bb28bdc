package keymap

import (
	"os"
	"path/filepath"
	"testing"
)

func TestALaterActionGivesWayToTheUsersKey(t *testing.T) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte("keys: {stop: t}"), 0o600); err != nil {
		t.Fatal(err)
	}
	m, err := Load(path)
	if err != nil {
		t.Fatal(err)
	}
	if m.Key(Stop) != "t" || m.Key(Tunnel) != "alt+t" {
		t.Errorf("stop is %s, and tunnel is %s", m.Key(Stop), m.Key(Tunnel))
	}
}

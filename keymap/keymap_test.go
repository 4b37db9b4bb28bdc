package keymap_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/keymap"
)

var update = flag.Bool("update", false, "rewrite the key tables in the manual")

func load(t *testing.T, config string) (keymap.Map, error) {
	path := filepath.Join(t.TempDir(), "config.yaml")
	if err := os.WriteFile(path, []byte(config), 0o600); err != nil {
		t.Fatal(err)
	}
	return keymap.Load(path)
}

func TestTheDefaultsHaveNoConflict(t *testing.T) {
	if _, err := load(t, "# nothing yet\n"); err != nil {
		t.Fatal(err)
	}
	if _, err := keymap.Load(filepath.Join(t.TempDir(), "absent.yaml")); err != nil {
		t.Fatal(err)
	}
}

func TestOverridesReplaceAnActionsKeys(t *testing.T) {
	m, err := load(t, "keys:\n  pin: P\n  profile: [ctrl+p, f2]\n  ssh: p\n  matrix: 9\n")
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]keymap.Action{
		"P": keymap.Pin, "f2": keymap.Profile, "9": keymap.ShowMatrix, "p": "", "1": "",
	} {
		if got, _ := m.Lookup(keymap.Matrix, key); got != want {
			t.Errorf("%s is %q, want %q", key, got, want)
		}
	}
	if key := keymap.Default().Key(keymap.Pin); key != "p" {
		t.Errorf("the default became %s", key)
	}
}

func TestMistakesAreExplained(t *testing.T) {
	for config, want := range map[string]string{
		"keys: {pin: c}":         `"c" would mean both pin and create`,
		"keys: {help: s}":        `"s" would mean both ssh and help`,
		"keys: {pinn: z}":        "did you mean pin?",
		"keys: {pin: control-p}": `"control-p" is not a key`,
		"keys: {pin: ctrl+P}":    `"ctrl+P" is not a key`,
		"keys: {pin: ctrl+i}":    `"ctrl+i" is not a key`,
		"keys: {pin: []}":        "pin has no key",
		"keys: {pin: }":          "pin has no key",
		"keys: {pin: ctrl+c}":    "always quits",
		"keyz: {pin: z}":         "field keyz not found",
		"keys: [":                "line 1",
	} {
		_, err := load(t, config)
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "config.yaml") {
			t.Errorf("%s: got %v, want the file and %q", config, err, want)
		}
	}
}

func TestTheManualListsEveryKey(t *testing.T) {
	const path, marker = "../docs/ui.md", "<!-- The rest is generated: go test ./keymap -update -->\n"
	manual, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want, _, _ := strings.Cut(string(manual), marker)
	want += marker
	for _, scope := range []keymap.Scope{keymap.Everywhere, keymap.Matrix, keymap.Environments} {
		want += fmt.Sprintf("\n### %s\n\n| keys | action | what it does |\n|---|---|---|\n", scope)
		for _, b := range keymap.Default().In(scope) {
			if b.Dangerous {
				b.Help += " (**asks you to type a confirmation**)"
			}
			want += fmt.Sprintf("| `%s` | `%s` | %s |\n", strings.Join(b.Keys, "` `"), b.Action, b.Help)
		}
	}
	if *update {
		err = os.WriteFile(path, []byte(want), 0o644)
	} else if string(manual) != want {
		t.Errorf("%s is out of date; run: go test ./keymap -update", path)
	}
	if err != nil {
		t.Fatal(err)
	}
}

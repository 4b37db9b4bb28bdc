package keymap

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/text"
)

// Load applies the keys section of a config file, which need not exist. The error names every mistake in it.
func Load(path string) (Map, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return Default(), nil
	} else if err != nil {
		return Map{}, err
	}
	var config struct {
		Keys     map[Action]keyList `yaml:"keys"`
		Profiles yaml.Node          `yaml:"profiles"` // the accounts' defaults, which a pre-flight reads
	}
	decoder := yaml.NewDecoder(bytes.NewReader(data))
	decoder.KnownFields(true)
	if err := decoder.Decode(&config); err != nil && !errors.Is(err, io.EOF) {
		cause, _, _ := strings.Cut(text.Line(err.Error()), " in type ")
		return Map{}, fmt.Errorf(
			"%s: %s\nBeside profiles it takes one section, such as: keys: {pin: P, profile: [ctrl+p, f2]}",
			path, cause)
	}
	m := Default()
	m.yield(config.Keys)
	if problems := append(m.override(config.Keys), m.conflicts()...); len(problems) > 0 {
		return Map{}, fmt.Errorf("%s: keys: %s", path, strings.Join(problems, "\n"+path+": keys: "))
	}
	return m, nil
}

// keyList is one key or a list of them.
type keyList []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (k *keyList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*k = keyList{node.Value}
		return nil
	}
	return node.Decode((*[]string)(k))
}

// validKey matches the names that a key press can have. A shifted letter is named by its capital.
const namedKeys = `up|down|left|right|home|end|pgup|pgdown|insert|delete|backspace|tab|enter|esc|space|f[1-9]|f1[0-2]`

var validKey = regexp.MustCompile(`^(ctrl\+)?(alt\+)?([^\pC\pZ]|(shift\+)?(` + namedKeys + `))$`)

// unsent matches the names that most terminals never send: ctrl has no capitals, and with i, m and [ it is tab, enter
// and esc.
var unsent = regexp.MustCompile(`^ctrl\+(alt\+)?[A-Zim\[]$`)

func (m Map) override(wanted map[Action]keyList) (problems []string) {
	for _, action := range slices.Sorted(maps.Keys(wanted)) {
		i, keys := m.index(action), wanted[action]
		bad := slices.IndexFunc(keys,
			func(key string) bool { return !validKey.MatchString(key) || unsent.MatchString(key) })
		switch {
		case i < 0:
			problems = append(problems, m.unknown(action))
		case len(keys) == 0:
			problems = append(problems, fmt.Sprintf("%s has no key; give it one, or remove the line", action))
		case bad >= 0:
			problems = append(problems, fmt.Sprintf("%s: %q is not a key; "+
				"write one character, or a name such as ctrl+x, alt+x, space, tab, pgup or f2", action, keys[bad]))
		case slices.Contains(keys, Interrupt):
			problems = append(problems, fmt.Sprintf("%s: %s always quits, and cannot be remapped", action, Interrupt))
		default:
			m.bindings[i].Keys = keys
		}
	}
	return problems
}

func (m Map) unknown(action Action) string {
	names := make([]string, len(m.bindings))
	for i, b := range m.bindings {
		names[i] = string(b.Action)
	}
	if near, ok := text.Suggest(string(action), names); ok {
		return fmt.Sprintf("there is no action %q; did you mean %s?", action, near)
	}
	return fmt.Sprintf("there is no action %q; use %s", action, text.Or(names))
}

func (m Map) conflicts() (problems []string) {
	for i, a := range m.bindings {
		for _, b := range m.bindings[i+1:] {
			for _, key := range a.Keys {
				if overlap(a.Scope, b.Scope) && slices.Contains(b.Keys, key) {
					problems = append(problems, fmt.Sprintf(
						"%q would mean both %s and %s; give one of them another key", key, a.Action, b.Action))
				}
			}
		}
	}
	return problems
}

package yamldoc

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/text"
)

// A Setting is what a key in a file should hold.
type Setting struct {
	At      fault.Path
	Values  []string
	IsList  bool
	Implied []string // what the key means when it is absent
}

// Edit returns the document's text with the settings made, or else the one that cannot be.
func (d *Document) Edit(settings []Setting) (edited []byte, stuck *Setting) {
	e := newEditor(d)
	// An edit under an anchor reaches its aliases too, so go round until all hold.
	const mostRounds = 4
	for round := 0; ; round++ {
		i := slices.IndexFunc(settings, func(s Setting) bool { return !e.holds(s) })
		if i < 0 {
			return e.text, nil
		}
		if round == mostRounds {
			return nil, &settings[i]
		}
		for _, s := range settings[i:] {
			if e.holds(s) {
				continue
			}
			done := e.set(s)
			if !done {
				return nil, &s
			}
		}
	}
}

// An editor sets keys by splicing the text, because encoding a tree afresh would
// lose the file's blank lines, quotes and indentation.
type editor struct {
	layout
	root *yaml.Node
}

// A splice replaces the text from start to end.
type splice struct {
	start, end int
	text       string
}

func insertion(at int, text string) splice { return splice{at, at, text} }

func newEditor(d *Document) *editor { return &editor{newLayout(d.text), d.root} }

// descend follows a path as far as the file goes. It returns the last node that
// it reached, and the keys that are left.
func (e *editor) descend(at fault.Path) (n *yaml.Node, left []string) {
	n, left = e.root, strings.Split(string(at), ".")
	for ; len(left) > 0; left = left[1:] {
		key, index, isItem := strings.Cut(left[0], "[")
		found, ok := lookup(n, key)
		if !ok {
			break
		}
		n = found.value
		if i, err := strconv.Atoi(strings.TrimSuffix(index, "]")); isItem && err == nil && i < len(items(n)) {
			n = items(n)[i]
		}
	}
	return n, left
}

// holds reports whether the file says what s does already, in any order.
func (e *editor) holds(s Setting) bool {
	values := s.Implied
	if n, left := e.descend(s.At); len(left) == 0 && !isEmpty(n) {
		values = nil
		for _, item := range items(n) {
			values = append(values, text.Fold(resolve(item).Value))
		}
	}
	return slices.Equal(slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(s.Values)))
}

// set edits the text, and reports whether that could be done and still parses.
func (e *editor) set(s Setting) bool {
	splices, ok := e.splicesFor(s)
	if !ok {
		return false
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var text []byte
	done := 0
	for _, sp := range splices {
		if sp.start < done {
			return false
		}
		text = append(append(text, e.text[done:sp.start]...), sp.text...)
		done = sp.end
	}
	edited, err := parse(append(text, e.text[done:]...))
	if err == nil {
		*e = *newEditor(edited)
	}
	return err == nil
}

func (e *editor) splicesFor(s Setting) ([]splice, bool) {
	n, left := e.descend(s.At)
	if dot := strings.LastIndex(string(s.At), "."); len(left) == 0 {
		parent, key := e.root, string(s.At[dot+1:])
		if dot >= 0 {
			parent, _ = e.descend(s.At[:dot])
		}
		// A key that is merged in belongs to other mappings too, so it is overridden here.
		if found, _ := lookup(parent, key); found.owner != resolve(parent) {
			n, left = parent, []string{key}
		}
	}
	switch {
	case len(left) > 0 && resolve(n).Kind == yaml.MappingNode:
		return e.addEntry(resolve(n), left, s), true
	case n.Kind == yaml.SequenceNode:
		return e.editList(n, s.Values)
	}
	start, end, ok := e.span(n)
	text := e.flow(left, s)
	if start == end {
		text = " " + text
	}
	return []splice{{start, end, text}}, ok
}

// flow writes the value on one line, inside a mapping for each of the keys.
func (e *editor) flow(keys []string, s Setting) string {
	switch {
	case len(keys) > 0:
		return "{" + e.word(keys[0]) + ": " + e.flow(keys[1:], s) + "}"
	case s.IsList:
		return "[" + e.words(s.Values) + "]"
	default:
		return e.words(s.Values)
	}
}

func (e *editor) words(values []string) string {
	words := make([]string, len(values))
	for i, value := range values {
		words[i] = e.word(value)
	}
	return strings.Join(words, ", ")
}

// word quotes in a file that starts like JSON, so that it stays JSON.
func (e *editor) word(text string) string {
	if e.root.Style&yaml.FlowStyle != 0 && e.root.Content[0].Style&yaml.DoubleQuotedStyle != 0 {
		return strconv.Quote(text)
	}
	return text
}

func (e *editor) addEntry(mapping *yaml.Node, keys []string, s Setting) []splice {
	if mapping.Style&yaml.FlowStyle != 0 {
		text := e.word(keys[0]) + ": " + e.flow(keys[1:], s)
		if len(mapping.Content) == 0 {
			return []splice{insertion(e.bodyStart(mapping)+len("{"), text)}
		}
		first := mapping.Content[0]
		return []splice{insertion(e.start(first), text+e.separator(first))}
	}
	first := mapping.Content[0]
	newline := e.newline + strings.Repeat(" ", first.Column-1)
	text := keys[0] + ":"
	for i, key := range keys[1:] {
		text += newline + strings.Repeat("  ", i+1) + key + ":"
	}
	text += " " + e.flow(nil, s)
	// Only after a value on one line is it certain where an entry ends.
	for _, own := range slices.Backward(ownEntries(mapping)) {
		if start, end, ok := e.span(own.value); ok && start < end {
			return []splice{insertion(e.lineEnd(end), newline+text)}
		}
	}
	return []splice{insertion(e.start(first), text+newline)}
}

package spec

import (
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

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

func newEditor(data []byte) (*editor, *Error) {
	text, t, err := parseText(data)
	if err != nil {
		return nil, err
	}
	return &editor{newLayout(text), t.root}, nil
}

// descend follows a path as far as the file goes. It returns the last node that
// it reached, and the keys that are left.
func (e *editor) descend(at path) (n *yaml.Node, left []string) {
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
func (e *editor) holds(s setting) bool {
	values := s.implied
	if n, left := e.descend(s.at); len(left) == 0 && !isEmpty(n) {
		values = nil
		for _, item := range items(n) {
			values = append(values, fold(resolve(item).Value))
		}
	}
	return slices.Equal(slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(s.values)))
}

// set edits the text, and reports whether that could be done and still parses.
func (e *editor) set(s setting) bool {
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
	edited, err := newEditor(append(text, e.text[done:]...))
	if err == nil {
		*e = *edited
	}
	return err == nil
}

func (e *editor) splicesFor(s setting) ([]splice, bool) {
	n, left := e.descend(s.at)
	if dot := strings.LastIndex(string(s.at), "."); len(left) == 0 {
		parent, key := e.root, string(s.at[dot+1:])
		if dot >= 0 {
			parent, _ = e.descend(s.at[:dot])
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
		return e.editList(n, s.values)
	}
	start, end, ok := e.span(n)
	text := e.flow(left, s)
	if start == end {
		text = " " + text
	}
	return []splice{{start, end, text}}, ok
}

// flow writes the value on one line, inside a mapping for each of the keys.
func (e *editor) flow(keys []string, s setting) string {
	switch {
	case len(keys) > 0:
		return "{" + e.word(keys[0]) + ": " + e.flow(keys[1:], s) + "}"
	case s.isList:
		return "[" + e.words(s.values) + "]"
	default:
		return e.words(s.values)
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

func (e *editor) addEntry(mapping *yaml.Node, keys []string, s setting) []splice {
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

// editList changes a list item by item, which keeps the comments and anchors in it.
func (e *editor) editList(list *yaml.Node, values []string) ([]splice, bool) {
	if len(list.Content) == 0 {
		return []splice{insertion(e.bodyStart(list)+len("["), e.words(values))}, true
	}
	missing := slices.Clone(values)
	var stale []*yaml.Node
	for _, item := range list.Content {
		if _, _, ok := e.span(item); !ok {
			return nil, false
		}
		if i := slices.Index(missing, fold(resolve(item).Value)); i >= 0 {
			missing = slices.Delete(missing, i, i+1)
		} else {
			stale = append(stale, item)
		}
	}
	var splices []splice
	for ; len(stale) > 0 && len(missing) > 0; stale, missing = stale[1:], missing[1:] {
		start, end, _ := e.span(stale[0])
		splices = append(splices, splice{start, end, e.word(missing[0])})
	}
	if list.Style&yaml.FlowStyle != 0 {
		return append(splices, e.resizeFlowList(list.Content, stale, missing)...), true
	}
	return append(splices, e.resizeBlockList(list.Content, stale, missing)...), true
}

func (e *editor) resizeBlockList(all, remove []*yaml.Node, add []string) []splice {
	var splices []splice
	for _, item := range remove {
		_, end, _ := e.span(item)
		splices = append(splices, e.blank(e.dash(item), end))
	}
	last := all[len(all)-1]
	_, end, _ := e.span(last)
	for _, value := range add {
		splices = append(splices, insertion(e.lineEnd(end), e.newline+e.indentation(e.dash(last))+"- "+value))
	}
	return splices
}

func (e *editor) resizeFlowList(all, remove []*yaml.Node, add []string) []splice {
	var splices []splice
	lastKept := len(all) - 1
	for slices.Contains(remove, all[lastKept]) {
		lastKept--
	}
	for i, item := range all {
		_, end, _ := e.span(item)
		comma, next := e.commaAfter(end)
		switch {
		case slices.Contains(remove, item):
			splices = append(splices, e.blank(e.start(item), next))
		case i == lastKept && i < len(all)-1:
			// JSON allows no comma after the last item.
			splices = append(splices, splice{comma, next, ""})
		case i == lastKept:
			for _, value := range add {
				splices = append(splices, insertion(end, e.separator(item)+e.word(value)))
			}
		}
	}
	return splices
}

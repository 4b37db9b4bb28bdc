package yamldoc

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"
)

// A layout finds nodes in the text that they were parsed from. The parser gives
// only the line and column where each one starts.
type layout struct {
	text    []byte
	starts  []int // of the lines
	newline string
}

func newLayout(text []byte) layout {
	newline := "\n"
	if i := bytes.IndexAny(text, "\r\n"); i >= 0 {
		newline = string(lineBreak.Find(text[i:]))
	}
	return layout{text, lineStarts(text), newline}
}

var (
	properties   = regexp.MustCompile(`^(?:(?:&[\w-]+|![^\s,\]}]*)(?:(?:\s+#.*)*\s+)?)*`)
	quotedScalar = regexp.MustCompile(`(?s)^(?:"(?:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	nextComma    = regexp.MustCompile(`^\s*(,)(?: *([^\s#]))?`)
)

// start is the offset of a node, its anchor and tag included.
func (l layout) start(n *yaml.Node) int {
	at := l.starts[min(n.Line, len(l.starts))-1]
	for range n.Column - 1 {
		_, size := utf8.DecodeRune(l.text[at:])
		at += size
	}
	return at
}

// bodyStart is the offset of a node, past its anchor and tag.
func (l layout) bodyStart(n *yaml.Node) int {
	at := l.start(n)
	return at + len(properties.Find(l.text[at:]))
}

// span bounds an alias, or a scalar that is quoted or else on one line.
func (l layout) span(n *yaml.Node) (start, end int, ok bool) {
	start = l.bodyStart(n)
	rest, written := l.text[start:], n.Value
	switch {
	case n.Kind == yaml.AliasNode:
		written = "*" + n.Value
	case n.Kind != yaml.ScalarNode || n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		return 0, 0, false
	case n.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0:
		written = string(quotedScalar.Find(rest))
	}
	return start, start + len(written), bytes.HasPrefix(rest, []byte(written))
}

func (l layout) lineStart(at int) int { return bytes.LastIndexAny(l.text[:at], "\r\n") + 1 }

func (l layout) lineEnd(at int) int {
	if i := bytes.IndexAny(l.text[at:], "\r\n"); i >= 0 {
		return at + i
	}
	return len(l.text)
}

// indentation is the white space at the start of the line that at is on.
func (l layout) indentation(at int) string {
	line := string(l.text[l.lineStart(at):at])
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (l layout) startsLine(at int) bool { return l.lineStart(at)+len(l.indentation(at)) == at }

// separator goes between n and a new neighbour in a flow collection.
func (l layout) separator(n *yaml.Node) string {
	if at := l.start(n); l.startsLine(at) {
		return "," + l.newline + l.indentation(at)
	}
	return ", "
}

// dash is the offset of the dash before an item of a block list.
func (l layout) dash(item *yaml.Node) int {
	return max(bytes.LastIndexByte(l.text[:l.start(item)], '-'), 0)
}

// commaAfter bounds the comma that follows at, with the spaces up to the next
// item on its line. With no comma, the bounds are empty.
func (l layout) commaAfter(at int) (start, end int) {
	m := nextComma.FindSubmatchIndex(l.text[at:])
	if m == nil {
		return at, at
	}
	return at + m[2], at + max(m[3], m[4])
}

// blank removes a span, and its line too if nothing else is on it.
func (l layout) blank(start, end int) splice {
	if lineEnd := l.lineEnd(end); l.startsLine(start) && len(bytes.TrimSpace(l.text[end:lineEnd])) == 0 {
		return splice{l.lineStart(start), lineEnd + len(lineBreak.Find(l.text[lineEnd:])), ""}
	}
	return splice{start, end, ""}
}

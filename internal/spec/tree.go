package spec

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Limits on the shape of a file, with its aliases expanded.
const (
	maxValues        = 100_000
	maxExpandedBytes = 4 * maxFileBytes
	maxDepth         = 64
)

// A tree is one YAML document that is safe to walk: aliases form no cycle and
// expand within the limits, merges are of mappings, and no key is repeated.
type tree struct {
	root    *yaml.Node
	aliased map[*yaml.Node]bool

	values, bytes int
}

func parseTree(text []byte) (*tree, *Error) {
	if separators(text) > maxValues {
		return nil, tooManyValues(0)
	}
	text = respellJSON(text)
	documents, err := parseDocuments(text)
	switch {
	case err != nil:
		return nil, syntaxError(err, text)
	case len(documents) == 0:
		return nil, &Error{Line: 1, Cause: "the file is empty", Advice: "the least that it needs is pools: [{instanceTypes: [TYPE]}]"}
	case len(documents) > 1:
		return nil, &Error{Line: documents[1].Line, Cause: "the file holds several documents", Advice: "keep one environment in each file"}
	}
	t := &tree{root: documents[0].Content[0], aliased: map[*yaml.Node]bool{}}
	if t.root.Kind != yaml.MappingNode {
		return nil, &Error{Line: t.root.Line, Cause: "the file holds " + describe(t.root), Advice: `it needs "key: value" lines, such as pools: [{instanceTypes: [TYPE]}]`}
	}
	if err := t.vet(t.root, 0); err != nil {
		return nil, err
	}
	return t, nil
}

// separators estimates the number of values without parsing, which would take
// hundreds of bytes for each.
func separators(text []byte) int {
	n := 0
	for i, b := range text {
		if b == ',' || b == '[' || b == '{' || i > 0 && b <= ' ' && strings.IndexByte("-:?", text[i-1]) >= 0 {
			n++
		}
	}
	return n
}

func tooManyValues(line int) *Error {
	return &Error{Line: line, Cause: "the file is over the limit of 100,000 values or 4 MiB, with aliases expanded", Advice: "use fewer values and aliases"}
}

// parseDocuments returns the first two documents, passing over any stray "---".
func parseDocuments(text []byte) ([]*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); len(documents) < 2; {
		document := &yaml.Node{}
		if err := decoder.Decode(document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if !isNull(document.Content[0]) {
			documents = append(documents, document)
		}
	}
	return documents, nil
}

// vet walks the tree as if its aliases were expanded, and stops at the first limit.
func (t *tree) vet(n *yaml.Node, depth int) *Error {
	t.values++
	t.bytes += len(n.Value)
	switch {
	case depth > maxDepth:
		return &Error{Line: n.Line, Cause: fmt.Sprintf("values nest more than %d deep", maxDepth), Advice: "flatten them, and let no anchor contain its own alias"}
	case t.values > maxValues || t.bytes > maxExpandedBytes:
		return tooManyValues(n.Line)
	case n.Kind == yaml.AliasNode:
		t.aliased[n.Alias] = true
		return t.vet(n.Alias, depth+1)
	}
	for _, child := range n.Content {
		if err := t.vet(child, depth+1); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode {
		return vetKeys(n)
	}
	return nil
}

func vetKeys(mapping *yaml.Node) *Error {
	seen := map[string]*yaml.Node{}
	for _, e := range ownEntries(mapping) {
		key := resolve(e.key)
		switch {
		case isMerge(e.key):
			for _, merged := range items(e.value) {
				if resolve(merged).Kind != yaml.MappingNode {
					return &Error{Line: e.key.Line, Cause: "<< cannot merge " + describe(merged), Advice: "give it the alias of a mapping"}
				}
			}
		case key.Kind != yaml.ScalarNode:
			// "{{ x }}" parses as such a key. It matters only in a field that is read.
		case seen[key.Value] != nil:
			return duplicateKey(e.key, seen[key.Value])
		default:
			seen[key.Value] = e.key
		}
	}
	return nil
}

func duplicateKey(key, first *yaml.Node) *Error {
	return &Error{Line: key.Line, Cause: fmt.Sprintf("duplicate key %s, first set on line %d", quote(resolve(key).Value), first.Line), Advice: "remove one of them"}
}

// Package yamldoc parses YAML as people type it, decodes it into structs, and edits it in place.
package yamldoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// MaxBytes is the size of the largest file that Parse takes.
const MaxBytes = 1 << 20

// Limits on the shape of a file, with its aliases expanded.
const (
	maxValues        = 100_000
	maxExpandedBytes = 4 * MaxBytes
	maxDepth         = 64
)

// A Document is one YAML document that is safe to walk: aliases form no cycle and
// expand within the limits, merges are of mappings, and no key is repeated.
type Document struct {
	text    []byte // as UTF-8, with no byte order mark
	root    *yaml.Node
	aliased map[*yaml.Node]bool

	values, bytes int
}

// Parse reads a file that holds one mapping, in YAML or JSON.
func Parse(data []byte) (*Document, *fault.Error) {
	if len(data) > MaxBytes {
		return nil, fault.New("the file is over the limit of 1 MiB", "check that it is the right one")
	}
	written, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, &fault.Error{Cause: "the file is not text", Advice: "save it as UTF-8", Err: err}
	}
	return parse(written)
}

// Lookup finds a top-level key, in any letter case.
func (d *Document) Lookup(key string) (Entry, bool) {
	e, ok := lookup(d.root, key)
	if !ok {
		return Entry{}, false
	}
	return d.export(e), true
}

func parse(written []byte) (*Document, *fault.Error) {
	if separators(written) > maxValues {
		return nil, tooManyValues(0)
	}
	text := respellJSON(written)
	documents, err := parseDocuments(text)
	switch {
	case err != nil:
		return nil, syntaxError(err, text)
	case len(documents) == 0:
		return nil, fault.OnLine(1, "the file is empty", "the least that it needs is pools: [{instanceTypes: [TYPE]}]")
	case len(documents) > 1:
		return nil, fault.OnLine(documents[1].Line, "the file holds several documents",
			"keep one environment in each file")
	}
	d := &Document{text: written, root: documents[0].Content[0], aliased: map[*yaml.Node]bool{}}
	if d.root.Kind != yaml.MappingNode {
		return nil, fault.OnLine(d.root.Line, "the file holds "+describe(d.root),
			`it needs "key: value" lines, such as pools: [{instanceTypes: [TYPE]}]`)
	}
	if err := d.vet(d.root, 0); err != nil {
		return nil, err
	}
	return d, nil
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

func tooManyValues(line int) *fault.Error {
	return fault.OnLine(line, "the file is over the limit of 100,000 values or 4 MiB, with aliases expanded",
		"use fewer values and aliases")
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
func (d *Document) vet(n *yaml.Node, depth int) *fault.Error {
	d.values++
	d.bytes += len(n.Value)
	switch {
	case depth > maxDepth:
		return fault.OnLine(n.Line, fmt.Sprintf("values nest more than %d deep", maxDepth),
			"flatten them, and let no anchor contain its own alias")
	case d.values > maxValues || d.bytes > maxExpandedBytes:
		return tooManyValues(n.Line)
	case n.Kind == yaml.AliasNode:
		d.aliased[n.Alias] = true
		return d.vet(n.Alias, depth+1)
	}
	for _, child := range n.Content {
		if err := d.vet(child, depth+1); err != nil {
			return err
		}
	}
	if n.Kind == yaml.MappingNode {
		return vetKeys(n)
	}
	return nil
}

func vetKeys(mapping *yaml.Node) *fault.Error {
	seen := map[string]*yaml.Node{}
	for _, e := range ownEntries(mapping) {
		key := resolve(e.key)
		switch {
		case isMerge(e.key):
			for _, merged := range items(e.value) {
				if resolve(merged).Kind != yaml.MappingNode {
					return fault.OnLine(e.key.Line, "<< cannot merge "+describe(merged),
						"give it the alias of a mapping")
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

func duplicateKey(key, first *yaml.Node) *fault.Error {
	return fault.OnLine(
		key.Line,
		fmt.Sprintf("duplicate key %s, first set on line %d", fault.Quote(resolve(key).Value), first.Line),
		"remove one of them")
}

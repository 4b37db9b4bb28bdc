package yamldoc

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Encode goes by way of JSON, so that one set of struct tags serves reading,
// writing and the record.
func Encode(document any) ([]byte, error) {
	data, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	tokens := json.NewDecoder(bytes.NewReader(data))
	tokens.UseNumber()
	root, err := nextNode(tokens)
	if err != nil {
		return nil, err
	}
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := encoder.Encode(root); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return out.Bytes(), err
}

func nextNode(tokens *json.Decoder) (*yaml.Node, error) {
	token, err := tokens.Token()
	if err != nil {
		return nil, err
	}
	switch token := token.(type) {
	case string:
		return stringNode(token), nil
	case json.Delim:
		n := &yaml.Node{Kind: yaml.MappingNode}
		for tokens.More() {
			child, err := nextNode(tokens)
			if err != nil {
				return nil, err
			}
			n.Content = append(n.Content, child)
		}
		if token == '[' {
			n.Kind = yaml.SequenceNode
			if !slices.ContainsFunc(n.Content, func(item *yaml.Node) bool { return item.Kind != yaml.ScalarNode }) {
				n.Style = yaml.FlowStyle
			}
		}
		_, err = tokens.Token() // the closing bracket
		return n, err
	default:
		return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(token)}, nil
	}
}

// needsQuotes matches what YAML 1.1, which Holodeck and eksctl read, takes for
// something other than a string, and the blocks that the encoder indents wrongly.
var needsQuotes = regexp.MustCompile(
	`(?i)^(y|n|yes|no|on|off|<<|=|[-+]?[0-9_]+(:[0-9_.]+)+)$|^\s|[\x{85}\x{2028}\x{2029}]`)

func stringNode(text string) *yaml.Node {
	n := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	switch {
	case needsQuotes.MatchString(text):
		n.Style = yaml.DoubleQuotedStyle
	case strings.Contains(text, "\n"):
		n.Style = yaml.LiteralStyle
	}
	return n
}

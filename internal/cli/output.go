package cli

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"syscall"
	"text/tabwriter"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/text"
)

// format is the value of --output.
type format string

const (
	tableFormat format = "table"
	jsonFormat  format = "json"
	yamlFormat  format = "yaml"
)

func (f *format) String() string { return string(*f) }
func (f *format) Type() string   { return "format" }

func (f *format) Set(value string) error {
	*f = format(strings.ToLower(value))
	if !slices.Contains([]format{tableFormat, jsonFormat, yamlFormat}, *f) {
		return errors.New("use table, json or yaml")
	}
	return nil
}

// show writes a result: as data, or for people through table.
func show[T any](p *Program, data T, table func(*sheet)) error {
	if p.output == tableFormat && table != nil {
		s := newSheet(p.stdout)
		s.besideProgress = isTerminal(p.stdout) && isTerminal(p.stderr)
		table(s)
		return s.flush()
	}
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(data); err != nil {
		return err
	}
	if p.output == yamlFormat {
		return writeYAML(p.stdout, encoded.String())
	}
	return p.write(encoded.String())
}

func (p *Program) write(result string) error {
	_, err := io.WriteString(p.stdout, result)
	return quietIfClosed(err)
}

// quietIfClosed lets a reader such as head stop early.
func quietIfClosed(err error) error {
	if errors.Is(err, syscall.EPIPE) {
		return nil
	}
	return err
}

// writeYAML goes by way of the JSON, so that the two cannot differ.
func writeYAML(w io.Writer, encoded string) error {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(encoded), &document); err != nil {
		return err
	}
	var restyle func(*yaml.Node)
	restyle = func(node *yaml.Node) {
		node.Style = 0
		if node.Tag == "!!str" {
			// This quotes what a reader could take for a number or a boolean. A string cannot fail.
			_ = node.Encode(node.Value)
		}
		for _, child := range node.Content {
			restyle(child)
		}
	}
	restyle(&document)
	encoder := yaml.NewEncoder(w)
	encoder.SetIndent(2)
	return errors.Join(encoder.Encode(&document), encoder.Close())
}

// sheet lines up columns. A row of one cell, or none, ends a table.
type sheet struct {
	out    *bufio.Writer
	writer *tabwriter.Writer
	// besideProgress is set if it goes to the same screen as stderr.
	besideProgress bool
}

func newSheet(w io.Writer) *sheet {
	out := bufio.NewWriter(w)
	return &sheet{out: out, writer: tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)}
}

func (s *sheet) flush() error { return quietIfClosed(cmp.Or(s.writer.Flush(), s.out.Flush())) }

func (s *sheet) row(cells ...string) {
	for i, cell := range cells {
		cells[i] = text.Line(cell)
	}
	fmt.Fprintln(s.writer, strings.Join(cells, "\t"))
}

// fact is a labelled row that is left out if it has no value.
func (s *sheet) fact(label, value string) {
	if value != "" {
		s.row(label, value)
	}
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// table writes rows under the first, which has the titles. The named columns are aligned to the right.
func (s *sheet) table(rows [][]string, right ...string) {
	for _, title := range right {
		column, width := slices.Index(rows[0], title), 0
		for _, row := range rows {
			width = max(width, utf8.RuneCountInString(row[column]))
		}
		for _, row := range rows {
			row[column] = fmt.Sprintf("%*s", width, row[column])
		}
	}
	for _, row := range rows {
		for i, cell := range row {
			padding := len(cell) - len(strings.TrimLeft(cell, " "))
			row[i] = cell[:padding] + text.Line(cell)
		}
		fmt.Fprintln(s.writer, strings.Join(row, "\t"))
	}
}

package install

import (
	"bytes"
	"fmt"
	"io"
	"iter"
	"strings"

	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Plain returns a writer that turns a machine's log into text that is safe to show, with a heading for
// each change. Close writes an unfinished last line, and leaves w open.
func Plain(w io.Writer) io.WriteCloser { return &plainWriter{w: w} }

type plainWriter struct {
	w     io.Writer
	lines lineSplitter
}

func (p *plainWriter) Write(chunk []byte) (int, error) {
	var out bytes.Buffer
	for line := range p.lines.split(chunk) {
		before, mark, marked := wire.CutMark(line)
		if before != "" || !marked {
			fmt.Fprintln(&out, text.Clean(lastDrawn(before)))
		}
		if marked {
			fmt.Fprintln(&out, text.Line(heading(mark)))
		}
	}
	_, err := out.WriteTo(p.w)
	return len(chunk), err
}

func (p *plainWriter) Close() error {
	if p.lines.unfinished() == "" {
		return nil
	}
	_, err := p.Write([]byte("\n"))
	return err
}

func heading(mark wire.Mark) string {
	words := fmt.Sprintf("==> %s %s %s", mark.At.UTC().Format("15:04:05Z"), mark.Part, mark.State)
	if mark.Detail != "" {
		words += ": " + mark.Detail
	}
	return words
}

// lastDrawn keeps the last of the texts that a progress bar drew over each other.
func lastDrawn(line string) string {
	line = strings.TrimRight(line, "\r")
	return line[strings.LastIndexByte(line, '\r')+1:]
}

const (
	longestLine = 64 << 10
	longestMark = 8 << 10
)

// A lineSplitter finds the lines in a stream. It breaks up one that never ends, but not within a mark at its end.
type lineSplitter struct{ rest []byte }

func (l *lineSplitter) unfinished() string { return string(l.rest) }

func (l *lineSplitter) split(chunk []byte) iter.Seq[string] {
	return func(yield func(string) bool) {
		l.rest = append(l.rest, chunk...)
		for {
			line, _, whole := bytes.Cut(l.rest[:min(len(l.rest), longestLine)], []byte("\n"))
			switch {
			case whole:
				l.rest = l.rest[len(line)+1:]
			case len(line) == longestLine:
				line = line[:longestLine-longestMark]
				l.rest = l.rest[len(line):]
			default:
				return
			}
			if !yield(string(line)) {
				return
			}
		}
	}
}

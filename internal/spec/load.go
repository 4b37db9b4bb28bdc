package spec

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const maxFileBytes = 1 << 20

// File is a checked Environment, and where it came from.
type File struct {
	Environment Environment
	Format      Format
	Path        string   // as given: "-" for standard input, empty for flags alone
	Warnings    []string // what the file asks for that is not applied

	source []byte
}

// Load reads the file at path, or stdin if path is "-", and parses it. An empty
// path stands for an environment of one pool, made from the overrides alone.
func Load(path string, stdin io.Reader, o Overrides) (*File, error) {
	if path == "" {
		return fromFlags(o)
	}
	data, err := readLimited(path, stdin)
	if err != nil {
		cause := err
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			cause = pathErr.Err
		}
		return nil, &Error{Path: displayName(path), Cause: "cannot read it: " + cause.Error(), Advice: "check the path", Err: err}
	}
	return Parse(path, data, o)
}

// readLimited reads one byte over the limit, which is enough for Parse to refuse.
func readLimited(path string, r io.Reader) ([]byte, error) {
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		r = file
	}
	if r == nil {
		return nil, fs.ErrClosed
	}
	return io.ReadAll(io.LimitReader(r, maxFileBytes+1))
}

func displayName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func fromFlags(o Overrides) (*File, error) {
	if len(o.Types) == 0 {
		return nil, &Error{Cause: "there is nothing to launch", Advice: "pass --type TYPE, or -f FILE"}
	}
	d := draft{Environment: Environment{Pools: []Pool{{Count: 1}}}}
	e, err := d.finish("", o)
	if err != nil {
		return nil, err
	}
	return &File{Environment: e, Format: Zonedeck}, nil
}

// Parse reads a file of any Format, applies the overrides and checks the result.
// The path names the file in errors, and the environment if nothing else does.
func Parse(path string, data []byte, o Overrides) (*File, error) {
	d, err := read(data)
	if err != nil {
		err.Path = displayName(path)
		return nil, err
	}
	d.Name = cmp.Or(d.Name, nameOfFile(path))
	e, err := d.finish(displayName(path), o)
	if err != nil {
		return nil, err
	}
	e.SSH.PrivateKey = anchored(e.SSH.PrivateKey)
	return &File{Environment: e, Format: d.format, Path: path, Warnings: d.warnings, source: slices.Clone(data)}, nil
}

// anchored makes a key's path absolute, since ssh may run from another folder.
// A path that leads nowhere may be a placeholder, and is left as it is.
func anchored(key string) string {
	if absolute, err := filepath.Abs(key); err == nil {
		if info, err := os.Stat(absolute); err == nil && !info.IsDir() {
			return absolute
		}
	}
	return key
}

func read(data []byte) (*draft, *Error) {
	if len(data) > maxFileBytes {
		return nil, &Error{Cause: "the file is over the limit of 1 MiB", Advice: "check that it is the right one"}
	}
	_, t, err := parseText(data)
	if err != nil {
		return nil, err
	}
	dialect, err := recognise(t.root)
	if err != nil {
		return nil, err
	}
	d := &draft{format: dialect.format, decoder: decoder{lines: map[path]int{}}, origins: origins{}}
	dialect.read(d, t)
	return d, nil
}

// parseText returns data as UTF-8 with no byte order mark, and its tree.
func parseText(data []byte) ([]byte, *tree, *Error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, nil, &Error{Cause: "the file is not text", Advice: "save it as UTF-8", Err: err}
	}
	t, parseErr := parseTree(text)
	return text, t, parseErr
}

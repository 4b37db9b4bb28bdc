package formats

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// Load reads the file at path, or stdin if path is "-", and parses it. An empty
// path stands for an environment of one pool, made from the overrides alone.
func Load(path string, stdin io.Reader, o Overrides) (*spec.File, error) {
	if path == "" {
		return fromFlags(o)
	}
	data, err := readLimited(path, stdin)
	if err != nil {
		cause := err
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			cause = pathErr.Err
		}
		return nil, &fault.Error{
			File:   displayName(path),
			Cause:  "cannot read it: " + cause.Error(),
			Advice: "check the path",
			Err:    err,
		}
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
	return io.ReadAll(io.LimitReader(r, yamldoc.MaxBytes+1))
}

func displayName(path string) string {
	if path == "-" {
		return "stdin"
	}
	return path
}

func fromFlags(o Overrides) (*spec.File, error) {
	if len(o.Types) == 0 {
		return nil, fault.New("there is nothing to launch", "pass --type TYPE, or -f FILE")
	}
	d := draft{Environment: spec.Environment{Pools: []spec.Pool{{Count: 1}}}}
	e, err := d.finish("", o)
	if err != nil {
		return nil, err
	}
	return &spec.File{Environment: e, Format: spec.Zonedeck}, nil
}

// Parse reads a file of any Format, applies the overrides and checks the result.
// The path names the file in errors, and the environment if nothing else does.
func Parse(path string, data []byte, o Overrides) (*spec.File, error) {
	d, err := read(data)
	if err != nil {
		err.File = displayName(path)
		return nil, err
	}
	d.Name = cmp.Or(d.Name, nameOfFile(path))
	e, err := d.finish(displayName(path), o)
	if err != nil {
		return nil, err
	}
	e.SSH.PrivateKey = anchored(e.SSH.PrivateKey)
	return &spec.File{
		Environment: e, Format: d.dialect.format, Path: path, Warnings: d.warnings, Source: slices.Clone(data),
	}, nil
}

// nameOfFile returns the base name without its extension, if that is a valid name.
func nameOfFile(file string) string {
	base := filepath.Base(file)
	name := strings.TrimSuffix(base, filepath.Ext(base))
	// A pipe such as /dev/fd/63 has no extension, and no name worth taking.
	if spec.CheckName(name) == nil && !strings.HasPrefix(file, "/dev/") {
		return name
	}
	return ""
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

func read(data []byte) (*draft, *fault.Error) {
	doc, err := yamldoc.Parse(data)
	if err != nil {
		return nil, err
	}
	dialect, err := recognise(doc)
	if err != nil {
		return nil, err
	}
	d := &draft{doc: doc, dialect: dialect, origins: origins{}}
	dialect.read(d)
	return d, nil
}

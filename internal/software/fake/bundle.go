package fake

import (
	"archive/tar"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
)

type step struct {
	wire.Step
	values map[string]string
	script string
}

func unpack(bundle io.Reader) ([]step, error) {
	files, err := filesIn(bundle)
	if err != nil {
		return nil, err
	}
	var steps []step
	for line := range strings.Lines(files[wire.StepList]) {
		listed, err := wire.ParseStep(line)
		if err != nil {
			return nil, err
		}
		folder := fmt.Sprintf("steps/%d/", listed.Number)
		assignments, err := shellquote.Split(files[folder+"values"])
		if err != nil {
			return nil, err
		}
		s := step{Step: listed, values: map[string]string{}, script: files[folder+"script"]}
		for _, assignment := range assignments {
			name, value, _ := strings.Cut(assignment, "=")
			s.values[name] = value
		}
		steps = append(steps, s)
	}
	return steps, nil
}

func filesIn(bundle io.Reader) (map[string]string, error) {
	plain, err := gzip.NewReader(bundle)
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for archive := tar.NewReader(plain); ; {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return files, nil
		}
		if err != nil {
			return nil, err
		}
		content, err := io.ReadAll(archive)
		if err != nil {
			return nil, err
		}
		files[header.Name] = string(content)
	}
}

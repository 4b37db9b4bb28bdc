package install

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
)

//go:embed scripts
var scripts embed.FS

// A bundle is all that one machine needs: the scripts, and its steps.
type bundle struct {
	archive []byte
	// digest is the same for the same work, whichever release of zonedeck sends it.
	digest string
}

func pack(steps []step) (bundle, error) {
	files := map[string]string{}
	for _, s := range steps {
		files[wire.StepList] += s.String() + "\n"
		folder := fmt.Sprintf("steps/%d/", s.Number)
		files[folder+"values"] = s.values.String() + s.limits.String()
		for name, content := range s.files {
			files[folder+name] = content
		}
	}
	err := fs.WalkDir(scripts, "scripts", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content, err := scripts.ReadFile(path)
		files[strings.TrimPrefix(path, "scripts/")] = string(content)
		return err
	})
	if err != nil {
		return bundle{}, err
	}
	archive, err := archiveOf(files)
	return bundle{archive: archive, digest: digestOf(files[wire.StepList])}, err
}

func archiveOf(files map[string]string) ([]byte, error) {
	var packed bytes.Buffer
	compressor, err := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	if err != nil {
		return nil, err
	}
	archive := tar.NewWriter(compressor)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if err := archive.WriteHeader(&tar.Header{Name: name, Mode: 0o644, Size: int64(len(files[name]))}); err != nil {
			return nil, err
		}
		if _, err := archive.Write([]byte(files[name])); err != nil {
			return nil, err
		}
	}
	if err := archive.Close(); err != nil {
		return nil, err
	}
	err = compressor.Close()
	return packed.Bytes(), err
}

func digestOf(texts ...string) string {
	return fmt.Sprintf("%.12x", sha256.Sum256(fmt.Appendf(nil, "%q", texts)))
}

// values are shell variables. They are the only way in which a plan reaches a script.
type values map[string]string

func (v values) String() string {
	var b strings.Builder
	for _, name := range slices.Sorted(maps.Keys(v)) {
		// Always quoted, since an assignment expands a ~ that a word does not.
		fmt.Fprintf(&b, "%s='%s'\n", name, strings.ReplaceAll(v[name], `'`, `'\''`))
	}
	return b.String()
}

func flag(set bool) string {
	if set {
		return "yes"
	}
	return ""
}

package formats

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

func scriptPath(i int) fault.Path { return fault.Path("software.scripts").Index(i) }

// inlineScripts moves the text of each script's file into the script, so that a record needs no file later.
func (d *draft) inlineScripts(folder string) {
	for i := range d.Software.Scripts {
		s := &d.Software.Scripts[i]
		if s.File == "" || s.Run != "" || s.URL != "" {
			continue // the checks refuse two sources
		}
		at := d.origins.of(scriptPath(i).Key("file"))
		d.origins[scriptPath(i).Key("run")] = at
		d.Report(at, inline(s, folder))
	}
}

func inline(s *spec.Script, folder string) *fault.Error {
	path := s.File
	if !filepath.IsAbs(path) {
		path = filepath.Join(folder, path)
	}
	saved, err := readScript(path)
	if err != nil {
		return &fault.Error{Cause: "cannot read " + path + ": " + causeOf(err), Advice: "check the path", Err: err}
	}
	if len(saved) > spec.MaxScriptBytes {
		cause := fmt.Sprintf("%s is over the limit of %d KB", path, spec.MaxScriptBytes>>10)
		return fault.New(cause, "have a short script fetch the rest")
	}
	// A shell would take a byte order mark or a CR for part of a command.
	decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), saved)
	if err != nil {
		return &fault.Error{Cause: path + " is not text", Advice: "save it as UTF-8", Err: err}
	}
	s.Run = strings.ReplaceAll(string(decoded), "\r\n", "\n")
	s.File = ""
	if strings.TrimSpace(s.Run) == "" {
		return fault.New(path+" is empty", "fill it in, or remove the script")
	}
	if strings.TrimPrefix(text.Fold(s.Checksum), "sha256:") == fmt.Sprintf("%x", sha256.Sum256(saved)) {
		s.Checksum = "" // it holds for the file as saved, and might not for the text
	}
	return nil
}

// readScript reads one byte over the limit.
func readScript(path string) ([]byte, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is not a plain file") // a pipe could keep us waiting for ever
	}
	return readLimited(path, nil, spec.MaxScriptBytes)
}

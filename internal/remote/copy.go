package remote

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

// A copy is a tar stream through Run. Unlike scp, that gives progress without a terminal,
// and treats a path the same way whichever version of OpenSSH is at either end.

// refusedPath is the code with which the scripts turn down a path, having changed nothing.
const refusedPath = 64

// shellCommand runs a script with arguments that no shell takes for anything but text.
func shellCommand(script string, args ...string) string {
	return shellquote.Join(append([]string{"sh", "-c", script, "zonedeck"}, args...)...)
}

// onNode spells a remote path so that it cannot be taken for a flag. The scripts start in the home folder.
func onNode(path string) string {
	switch {
	case path == "~":
		return "./"
	case strings.HasPrefix(path, "/"):
		return path
	}
	return "./" + strings.TrimPrefix(path, "~/")
}

// intoFolder reports whether the target can only be a folder.
func (t Transfer) intoFolder() bool { return len(t.Sources) > 1 || strings.HasSuffix(t.Target, "/") }

// copyFailure words a script's failure as one of the copy.
func copyFailure(err error) error {
	exit, exited := errors.AsType[*ExitError](err)
	switch {
	case !exited:
		return err
	case exit.Code == refusedPath:
		return outcome.Usagef("on %s, %s", exit.Node, exit.Detail)
	}
	return fmt.Errorf("the copy failed on %s, and may be incomplete: %s", exit.Node, cmp.Or(exit.Detail, exit.Error()))
}

// meter counts the bytes written to it.
type meter struct {
	Progress
	report func(Progress)
}

func (m *meter) Write(p []byte) (int, error) {
	m.Bytes += int64(len(p))
	m.tell()
	return len(p), nil
}

func (m *meter) copyFile(name string, to io.Writer, from io.Reader, size int64) error {
	m.File = name
	if _, err := io.CopyN(io.MultiWriter(to, m), from, size); err != nil {
		return fmt.Errorf("cannot copy the whole of %q: %w", name, err)
	}
	m.Files++
	m.tell()
	return nil
}

func (m *meter) tell() {
	m.Total = max(m.Total, m.Bytes)
	if m.report != nil {
		m.report(m.Progress)
	}
}

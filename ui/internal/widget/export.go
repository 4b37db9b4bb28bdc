package widget

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// Copy puts text on the terminal's clipboard. It shows the text too, since a terminal may ignore the request.
func Copy(host screen.Host, content string) tea.Cmd {
	shown, rest, _ := strings.Cut(strings.TrimSpace(content), "\n")
	if rest != "" {
		shown += " … and " + text.Count(strings.Count(rest, "\n")+1, "more line")
	}
	return tea.Batch(tea.SetClipboard(content), host.Say("Copied: %s", shown))
}

// Save asks where to write an environment as a file, and asks again before it replaces one.
func Save(host screen.Host, env spec.Environment) tea.Cmd {
	data, _, err := formats.Marshal(env, spec.Zonedeck)
	if err != nil {
		return host.Fail(err)
	}
	build := host.Session().Typed(outcome.Run(outcome.VerbCreate, "-f", "FILE"))
	reopen := strings.Join(host.Session().Command(), " ") + " -f FILE"
	return Prompt(host, Question{
		Title: "Save as a file", Text: reopen + " opens it again, and " + build + " builds it.",
		Label: "File", Proposal: env.Name + ".yaml", Verb: "save",
		Check: func(path string) error {
			if path == "" {
				return errors.New("give the file a name")
			}
			return nil
		},
		Answer: func(path string) tea.Cmd { return save(host, path, data, os.O_EXCL) },
	})
}

func save(host screen.Host, path string, data []byte, flag int) tea.Cmd {
	write := func() (string, error) { return path, writeFile(path, data, flag) }
	return screen.Do(write, func(path string, err error) tea.Cmd {
		switch {
		case errors.Is(err, fs.ErrExist):
			return Menu(host, "Replace the file?", path+" already exists.",
				Option{Name: "Keep it", Note: "and save nothing"},
				Option{Name: "Replace it", Pick: func() tea.Cmd { return save(host, path, data, os.O_TRUNC) }})
		case err != nil:
			return host.Fail(err)
		}
		return host.Say("Saved %s", path)
	})
}

func writeFile(path string, data []byte, flag int) error {
	if rest, inHome := strings.CutPrefix(path, "~/"); inHome {
		home, err := os.UserHomeDir()
		if err != nil {
			return err
		}
		path = filepath.Join(home, rest)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	return errors.Join(err, file.Close())
}

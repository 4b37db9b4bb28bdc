package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/zonedeck/zonedeck/internal/cli"
)

var (
	shellBlock   = regexp.MustCompile("(?ms)^ *```sh$(.*?)^ *```$")
	zonedeckLine = regexp.MustCompile(`(?m)^ *(zonedeck\b.*)$`)
	// uiLine has no command, only flags that choose what the UI opens on.
	uiLine = regexp.MustCompile(`^zonedeck( +(--demo|--debug|(-f|--file|--region|--profile)[ =]\S+))* *(#.*)?$`)
)

// documentedLines lists the lines of a page's sh blocks that start with zonedeck.
func documentedLines(page string) (lines []string) {
	for _, block := range shellBlock.FindAllStringSubmatch(page, -1) {
		for _, line := range zonedeckLine.FindAllStringSubmatch(strings.ReplaceAll(block[1], "\\\n", ""), -1) {
			lines = append(lines, line[1])
		}
	}
	return lines
}

func TestDocumentedLines(t *testing.T) {
	page := "zonedeck prose\n```sh\ncd here\nzonedeck one \\\n  --more\n```\n" +
		"```text\nzonedeck shown\n```\n" +
		"1. Then:\n   ```sh\n   zonedeck two | head\n   ```\n"
	if diff := cmp.Diff([]string{"zonedeck one   --more", "zonedeck two | head"}, documentedLines(page)); diff != "" {
		t.Errorf("lines (-want +got):\n%s", diff)
	}
}

// TestDocumentedCommandsRun follows each page from top to bottom, in a demo of its own.
func TestDocumentedCommandsRun(t *testing.T) {
	t.Parallel()
	for _, page := range append(must(filepath.Glob(projectDir+"/docs/*.md")), projectDir+"/README.md") {
		t.Run(filepath.Base(page), func(t *testing.T) {
			r := newRig(t)
			// A page may write gpu.yaml or examples/gpu.yaml, and may append to ~/.ssh/config.
			check(os.CopyFS(r.dir, os.DirFS(examplesDir)))
			check(os.Symlink(".", filepath.Join(r.dir, "examples")))
			check(os.Mkdir(filepath.Join(r.dir, ".ssh"), 0o700))
			const inTheDemo = `zonedeck() { command zonedeck --demo "$@"; }; `
			for _, line := range documentedLines(string(must(os.ReadFile(page)))) {
				if !uiLine.MatchString(line) {
					r.run(inTheDemo + line)
					continue
				}
				ui := r.openTerminal(inTheDemo + line)
				ui.shows("DEMO", "Matrix")
				ui.press("q")
				ui.leaves(0)
			}
		})
	}
}

// TestTheReferenceIsWhole wants a heading for each command, and each of its flags under that heading.
func TestTheReferenceIsWhole(t *testing.T) {
	sections := map[string]string{}
	reference := string(must(os.ReadFile(projectDir + "/docs/commands.md")))
	for section := range strings.SplitSeq(reference, "\n#") {
		heading, body, _ := strings.Cut(section, "\n")
		for name := range strings.SplitSeq(strings.TrimLeft(heading, "# "), ", ") {
			sections[name] = body
		}
	}
	wantFlags := func(heading string, c *cobra.Command) {
		c.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !regexp.MustCompile("--" + f.Name + "[ `]").MatchString(sections[heading]) {
				t.Errorf("docs/commands.md lacks --%s under %q", f.Name, heading)
			}
		})
	}
	root := cli.New(nil, "any").Command()
	root.InitDefaultHelpCmd()
	root.InitDefaultHelpFlag()
	root.InitDefaultVersionFlag()
	wantFlags("Global flags", root)
	for _, c := range root.Commands() {
		if sections[c.Name()] == "" {
			t.Errorf("docs/commands.md has no heading for %s", c.Name())
		}
		wantFlags(c.Name(), c)
	}
}

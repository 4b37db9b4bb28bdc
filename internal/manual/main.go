// Manual writes the man pages and the shell completions that the packages hold, under
// the current folder. It is a program of its own to keep cobra/doc out of zonedeck.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/zonedeck/zonedeck/internal/cli"
)

func main() {
	if err := errors.Join(writeCompletions("completions"), writeManPages("manpages")); err != nil {
		log.Fatal(err)
	}
}

// commands needs no home, since none of them runs. Any version gives the root its --version flag.
func commands() *cobra.Command { return cli.New(nil, "any").Command() }

// emptyDir drops what an earlier run wrote, which may be for a command that has since gone.
func emptyDir(dir string) error { return errors.Join(os.RemoveAll(dir), os.MkdirAll(dir, 0o755)) }

func writeCompletions(dir string) error {
	root := commands()
	return errors.Join(
		emptyDir(dir),
		root.GenBashCompletionFileV2(filepath.Join(dir, "zonedeck.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "zonedeck.zsh")),
		root.GenFishCompletionFile(filepath.Join(dir, "zonedeck.fish"), true),
	)
}

func writeManPages(dir string) error {
	root := commands()
	root.DisableAutoGenTag = true
	root.InitDefaultVersionFlag()
	header := &doc.GenManHeader{Section: "1", Source: "zonedeck", Manual: "zonedeck manual"}
	return errors.Join(emptyDir(dir), doc.GenManTree(root, header, dir))
}

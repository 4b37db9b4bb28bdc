// Command screenshots builds zonedeck, drives its demo in a terminal, and writes the pictures in this folder.
//
// Run it from the top of the repository: go run ./screenshots
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
)

func main() {
	out := flag.String("out", "screenshots", "the folder to write to")
	width := flag.Int("width", 140, "the terminal's columns, at least 130")
	light := flag.Bool("light", false, "use a light terminal")
	flag.Parse()
	log.SetFlags(0)
	look := darkLook
	if *light {
		look = lightLook
	}
	if err := run(*out, *width, look); err != nil {
		log.Fatal(err)
	}
}

func run(out string, width int, look look) error {
	home, err := os.MkdirTemp("", "zonedeck-screenshots")
	if err != nil {
		return err
	}
	defer os.RemoveAll(home)
	program := filepath.Join(home, "zonedeck")
	if output, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		return fmt.Errorf("building zonedeck: %w\n%s", err, output)
	}
	demo := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--demo"}, args...)...)
		cmd.Env = []string{
			"ZONEDECK_HOME=" + home, "HOME=" + home, "TERM=xterm-256color", "COLORTERM=truecolor", "TZ=UTC",
		}
		return cmd
	}
	for _, args := range backdrop {
		if output, err := demo(args...).CombinedOutput(); err != nil {
			return fmt.Errorf("zonedeck %v: %w\n%s", args, err, output)
		}
	}
	t, err := startTerminal(demo(), width, story[0].rows, look)
	if err != nil {
		return err
	}
	defer t.close()
	for _, s := range story {
		if err := t.resize(width, s.rows); err != nil {
			return err
		}
		t.press(s.keys...)
		picture, err := t.await(s.shows)
		if err == nil && s.picture != "" {
			err = os.WriteFile(filepath.Join(out, s.picture+".svg"), picture, 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

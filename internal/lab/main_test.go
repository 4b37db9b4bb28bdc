//go:build boot

package lab

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var (
	cache = flag.String("cache", filepath.Join(must(os.UserCacheDir()), "zonedeck-lab"),
		"the `folder` that keeps the image, the mirror and the files of each case's last run")
	hold = flag.Bool("hold", false, "after a failure, keep the guests running until the test is interrupted")
)

// The folders that TestMain fills.
var imageDir, mirrorDir, programDir string

func TestMain(m *testing.M) {
	flag.Parse()
	*cache = must(filepath.Abs(*cache))
	for _, tool := range []string{"qemu-system-x86_64", "qemu-img", "socat", "ssh"} {
		if _, err := exec.LookPath(tool); err != nil {
			log.Fatalf("%v; for what the lab needs, see: go doc ./internal/lab", err)
		}
	}
	imageDir = built("image")
	mirrorDir = built("mirror", imageDir)
	programDir = must(os.MkdirTemp("", "zonedeck-lab"))
	defer os.RemoveAll(programDir)
	run("go", "build", "-o", programDir, "../..")
	m.Run()
}

// built returns the folder that testdata/NAME.sh fills, and runs the script unless it has run on the same sources.
func built(name string, args ...string) string {
	script := filepath.Join("testdata", name+".sh")
	sources := fingerprint(args, script, filepath.Join("testdata", name), "testdata/debian.sh")
	dir := filepath.Join(*cache, name+"-"+sources)
	if _, err := os.Stat(dir); err == nil {
		return dir
	}
	log.Printf("building the %s in %s", name, dir)
	for _, outdated := range must(filepath.Glob(filepath.Join(*cache, name+"-*"))) {
		run("rm", "-rf", "--one-file-system", outdated) // a killed build may have left /dev mounted
	}
	check(os.MkdirAll(dir+".part", 0o755))
	run(script, append([]string{dir + ".part"}, args...)...)
	check(os.Rename(dir+".part", dir))
	return dir
}

func fingerprint(args []string, paths ...string) string {
	sum := sha256.New()
	fmt.Fprintln(sum, args)
	for _, root := range paths {
		check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() {
				fmt.Fprintf(sum, "%q %q\n", path, must(os.ReadFile(path)))
			}
			return err
		}))
	}
	return fmt.Sprintf("%.6x", sum.Sum(nil))
}

// run runs a step of the lab's own setup.
func run(name string, args ...string) {
	cmd := exec.Command(name, args...)
	cmd.Stdout, cmd.Stderr = os.Stderr, os.Stderr
	if err := cmd.Run(); err != nil {
		log.Fatalf("%s: %v", cmd, err)
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

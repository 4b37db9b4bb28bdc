package remote

import (
	"archive/tar"
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

const awkward = `-a b'$(echo c)*\t"é`

func TestCopyFollowsTheRulesOfCp(t *testing.T) {
	l := serve(t)
	write(l.home, ".bashrc", "echo Welcome")
	for name, direction := range map[string]Direction{"up": Upload, "down": Download} {
		from, to := filepath.Join(l.home, name, "from"), filepath.Join(l.home, name, "to")
		write(from, awkward, "odd")
		check(os.Chmod(write(from, "tree/deep/run", "script"), 0o700))
		check(os.Symlink("deep/run", filepath.Join(from, "tree/link")))
		check(os.Link(filepath.Join(from, awkward), filepath.Join(from, "tree/a")))
		check(os.Link(filepath.Join(from, awkward), filepath.Join(from, "tree/b")))
		write(to, "old", "old")
		for _, c := range []struct {
			sources       []string
			target        string
			path, content string
		}{
			{[]string{awkward}, "", awkward, "odd"},
			{[]string{awkward}, "/old", "old", "odd"},
			{[]string{"tree"}, "/" + awkward + "2", awkward + "2/b", "odd"},
			{[]string{"tree/."}, "", "deep/run", "script"},
			{[]string{"tree", awkward}, "/new/" + awkward + "/", "new/" + awkward + "/tree/link", "script"},
		} {
			var last Progress
			transfer := Transfer{Direction: direction, Target: to + c.target, Recursive: true}
			transfer.Progress = func(p Progress) { last = p }
			for _, source := range c.sources {
				transfer.Sources = append(transfer.Sources, from+"/"+source)
			}
			err := l.machine("gate").Copy(t.Context(), transfer)
			if got := read(to, c.path); err != nil || got != c.content {
				t.Errorf("%s %q to %q: %v; %s holds %q", name, c.sources, c.target, err, c.path, got)
			}
			if last.Files == 0 || last.Bytes == 0 || last.Bytes != last.Total {
				t.Errorf("%s %q: the progress ended at %+v", name, c.sources, last)
			}
		}
		if must(os.Stat(filepath.Join(to, "deep/run"))).Mode()&0o100 == 0 {
			t.Errorf("%s: the script can no longer be run", name)
		}
		if left := must(filepath.Glob(to + "/.zonedeck-*")); len(left) > 0 {
			t.Errorf("%s left %q", name, left)
		}
	}
}

func TestARemotePathStartsAtHome(t *testing.T) {
	l, here := serve(t), t.TempDir()
	check(l.machine("inner").Copy(t.Context(), Transfer{Sources: []string{write(here, "f", "text")}, Target: awkward}))
	back := Transfer{Direction: Download, Sources: []string{"~/" + awkward}, Target: here}
	check(l.machine("inner").Copy(t.Context(), back))
	if read(l.home, awkward) != "text" || read(here, awkward) != "text" {
		t.Errorf("there: %q; back: %q", read(l.home, awkward), read(here, awkward))
	}
}

func TestABadPathIsNamed(t *testing.T) {
	l, here := serve(t), t.TempDir()
	file := write(here, "file", "kept")
	for want, transfer := range map[string]Transfer{
		`/none" does not exist`:             {Sources: []string{file, here + "/none"}},
		`" is a folder; copy it with -r`:    {Sources: []string{here}},
		"on gate, there is no folder a":     {Sources: []string{file}, Target: "a/b"},
		"on gate, * does not exist":         {Direction: Download, Sources: []string{"*"}, Target: file},
		"/tmp is a folder; copy it with -r": {Direction: Download, Sources: []string{"/tmp"}, Target: file},
		`/a" on this computer`:              {Direction: Download, Sources: []string{file}, Target: here + "/a/b"},
	} {
		err := l.machine("gate").Copy(t.Context(), transfer)
		if outcome.Of(err) != outcome.Usage || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a usage error with %q", err, want)
		}
	}
	if read(file) != "kept" || read(l.home, "file") == "kept" {
		t.Error("a refused copy changed something")
	}
}

func TestADownloadStaysInItsTargetAndKeepsWhatItCannotReplace(t *testing.T) {
	for name, headers := range map[string][]tar.Header{
		"by name":   {{Name: "../file"}},
		"by a link": {{Name: "out", Typeflag: tar.TypeSymlink, Linkname: ".."}, {Name: "out/file"}},
		"cut short": {{Name: "file", Size: 10}},
	} {
		here := t.TempDir()
		outside, inside := write(here, "file", "kept"), write(here, "target/file", "kept")
		var stream bytes.Buffer
		archive := tar.NewWriter(&stream)
		for _, header := range headers {
			check(archive.WriteHeader(&header))
		}
		err := unpackFolder(tar.NewReader(&stream), filepath.Dir(inside), &meter{})
		if err == nil || read(outside) != "kept" || read(inside) != "kept" {
			t.Errorf("%s: %v; the files hold %q and %q", name, err, read(outside), read(inside))
		}
	}
}

func TestADownloadFollowsNoLinkThatItHasMade(t *testing.T) {
	l, here := serve(t), t.TempDir()
	outside := write(here, "outside/file", "kept")
	write(l.home, "first/other", "")
	check(os.Symlink("../outside", filepath.Join(l.home, "first/second")))
	write(l.home, "second/file", "replaced")
	err := l.machine("gate").Copy(t.Context(), Transfer{
		Direction: Download, Recursive: true,
		Sources: []string{l.home + "/first/.", l.home + "/second"}, Target: here + "/target",
	})
	if outcome.Of(err) != outcome.Usage || read(outside) != "kept" {
		t.Errorf("%v; the file outside holds %q", err, read(outside))
	}
}

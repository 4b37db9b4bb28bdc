package state

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"go.etcd.io/bbolt"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func says(err error, words string) bool {
	return err != nil && strings.Contains(outcome.Explain(err, outcome.Typed), words)
}

func named(name string) *record.Record {
	return &record.Record{Version: record.Version, ID: "id-" + name, Name: name, Error: strings.Repeat("padding ", 200)}
}

func TestReadingCreatesNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "home")
	records, err := New(dir).List()
	if _, statErr := os.Stat(dir); err != nil || len(records) > 0 || !os.IsNotExist(statErr) {
		t.Errorf("got %v, %v; the folder: %v", records, err, statErr)
	}
}

// Each store has its own file descriptors, so they contend as processes do.
func TestManyStoresShareANewDatabase(t *testing.T) {
	dir := t.TempDir()
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			s := New(dir)
			if _, err := s.List(); err != nil {
				t.Error(err)
			}
			if err := s.Put(named(fmt.Sprint("lab", i))); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	records, err := New(dir).List()
	files, _ := os.ReadDir(dir)
	if err != nil || len(records) != 8 || records[7].Name != "lab7" || len(files) != 1 {
		t.Errorf("got %d records and the files %v, %v", len(records), files, err)
	}
}

func TestReplaceLosesToALaterWrite(t *testing.T) {
	s, stored, stale := New(t.TempDir()), named("lab"), named("lab")
	stored.Revision, stale.Region = 2, "stale"
	must(t, s.Put(stored))
	for revision, want := range []string{1: "", 2: "stale"} {
		must(t, s.Replace(stale, revision))
		if got, _ := s.Get("lab"); got.Region != want {
			t.Errorf("at revision %d the region is %q", revision, got.Region)
		}
	}
	must(t, s.Delete("lab"))
	must(t, s.Replace(stale, 0))
	if got, _ := s.Get("lab"); got != nil {
		t.Error("a forgotten record came back")
	}
}

func TestALockHasOneOwner(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		unlock, err := New(dir).Lock("lab")
		must(t, err)
		other := New(dir)
		if _, err := other.Lock("lab@id"); !errors.Is(err, record.ErrLocked) {
			t.Errorf("while it is held: %v", err)
		}
		if other.IfUnlocked("lab", t.Fail) || !other.IfUnlocked("Lab", func() {}) {
			t.Error("the lock should hold its own name, and no other")
		}
		unlock()
		looking := make(chan struct{})
		go other.IfUnlocked("lab", func() { close(looking); time.Sleep(100 * time.Millisecond) })
		<-looking
		unlock, err = New(dir).Lock("lab")
		must(t, err) // a reader's look is not an operation
		unlock()
	})
}

// spoil fills a database, lets change at it, and returns its path.
func spoil(t *testing.T, change func(path string)) string {
	t.Helper()
	dir := t.TempDir()
	for i := range 20 {
		must(t, New(dir).Put(named(fmt.Sprint("lab", i))))
	}
	path := filepath.Join(dir, "state.db")
	change(path)
	return path
}

func rewrite(t *testing.T, change func([]byte) []byte) func(string) {
	return func(path string) {
		data, err := os.ReadFile(path)
		must(t, err)
		must(t, os.WriteFile(path, change(data), 0o600))
	}
}

func edit(t *testing.T, change func(*bbolt.Tx) error) func(string) {
	return func(path string) {
		db, err := bbolt.Open(path, 0o600, nil)
		must(t, err)
		must(t, errors.Join(db.Update(change), db.Close()))
	}
}

func TestABadDatabaseIsRefusedUntouched(t *testing.T) {
	const damaged, newer = "zonedeck adopt", "upgrade zonedeck"
	metaPages := 2 * os.Getpagesize()
	cut := func(size int) func(string) { return rewrite(t, func(data []byte) []byte { return data[:size] }) }
	scribble := func(from int, with func([]byte)) func(string) {
		return rewrite(t, func(data []byte) []byte {
			with(data[from:])
			return data
		})
	}
	ones := func(data []byte) { copy(data, bytes.Repeat([]byte{0xff}, len(data))) }
	noise := func(data []byte) { _, _ = rand.NewChaCha8([32]byte{}).Read(data) }
	raise := func(tx *bbolt.Tx) error { return tx.Bucket(metaBucket).Put(formatKey, []byte("2")) }
	for name, test := range map[string]struct {
		change func(string)
		want   string
	}{
		"empty":             {cut(0), damaged},
		"one byte":          {cut(1), damaged},
		"cut short":         {cut(5000), damaged},
		"only a head":       {cut(2 * metaPages), damaged},
		"overwritten":       {scribble(0, ones), damaged},
		"zeroed body":       {scribble(metaPages, func(data []byte) { clear(data) }), damaged},
		"random body":       {scribble(metaPages, noise), damaged},
		"another program's": {edit(t, func(tx *bbolt.Tx) error { return tx.DeleteBucket(metaBucket) }), damaged},
		"a newer format":    {edit(t, raise), newer},
	} {
		t.Run(name, func(t *testing.T) {
			path := spoil(t, test.change)
			before, _ := os.ReadFile(path)
			s := New(filepath.Dir(path))
			_, listErr := s.List()
			_, getErr := s.Get("lab1")
			for _, err := range []error{listErr, getErr, s.Put(named("new")), s.Delete("lab1")} {
				if !says(err, path) || !says(err, test.want) {
					t.Errorf("got %v; want the path and %q", err, test.want)
				}
			}
			if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
				t.Error("the file was changed")
			}
		})
	}
}

func TestAHeldDatabaseIsBusyAndThenFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		dir := t.TempDir()
		s := New(dir)
		must(t, s.Put(named("lab")))
		suspended, err := bbolt.Open(filepath.Join(dir, "state.db"), 0o600, nil)
		must(t, err)
		_, listErr := s.List()
		if err := s.Put(named("lab")); !errors.Is(err, record.ErrBusy) || !errors.Is(listErr, record.ErrBusy) {
			t.Errorf("while it is held: %v, %v", err, listErr)
		}
		must(t, suspended.Close())
		must(t, s.Put(named("lab")))
	})
}

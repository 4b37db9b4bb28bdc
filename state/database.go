package state

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime/debug"
	"strconv"
	"syscall"
	"time"

	"github.com/kballard/go-shellquote"
	"go.etcd.io/bbolt"
	bolterrors "go.etcd.io/bbolt/errors"

	"github.com/zonedeck/zonedeck/internal/record"
)

// lockWait is how long another process may hold the file. A transaction never waits on the network, so it is ample.
const lockWait = 30 * time.Second

var (
	metaBucket         = []byte("meta")
	environmentsBucket = []byte("environments") // by name
	refusalsBucket     = []byte("refusals")     // by account and region
	formatKey          = []byte("format")
)

func (s *store) damaged(cause error) error {
	return fmt.Errorf(`the database %s is damaged (%w). It was not changed, and nothing in AWS is affected
Move it aside, and rebuild the records from their tags:
  %s
  zonedeck list --discover --all-regions
  zonedeck adopt NAME --region REGION`, s.path, cause, shellquote.Join("mv", s.path, s.path+".damaged"))
}

func (s *store) tooNew(format int) error {
	return fmt.Errorf("the database %s has format %d, from a newer zonedeck than this one, which reads up to %d. It was not changed; upgrade zonedeck",
		s.path, format, record.Version)
}

// view reads. With no database yet, there is nothing to read and read is not called.
func (s *store) view(read func(*bbolt.Tx) error) error {
	s.mu.RLock()
	defer s.mu.RUnlock()
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return s.transact(false, read)
}

func (s *store) update(write func(*bbolt.Tx) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, err := os.Stat(s.path); errors.Is(err, fs.ErrNotExist) {
		if err := s.create(); err != nil {
			return fmt.Errorf("cannot create the database %s: %w", s.path, err)
		}
	}
	return s.transact(true, write)
}

// create builds the database under another name and links it into place, so that
// no process ever sees a half-made one, and two that race both end up with the same.
func (s *store) create() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.dir, "new-*.db")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	if err := draft.Close(); err != nil {
		return err
	}
	db, err := bbolt.Open(draft.Name(), 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{metaBucket, environmentsBucket, refusalsBucket} {
			if _, err := tx.CreateBucket(name); err != nil {
				return err
			}
		}
		return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(record.Version)))
	})
	if err := cmp.Or(err, db.Close()); err != nil {
		return err
	}
	if err := os.Link(draft.Name(), s.path); !errors.Is(err, fs.ErrExist) {
		return cmp.Or(err, syncDir(s.dir))
	}
	return nil
}

// syncDir makes a new name in the folder survive a loss of power.
func syncDir(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return cmp.Or(folder.Sync(), folder.Close())
}

// transact opens the file for one transaction, since bbolt locks all of it from Open to Close.
func (s *store) transact(writable bool, run func(*bbolt.Tx) error) (err error) {
	var file *os.File
	// bbolt trusts the file that it maps: a damaged one makes it panic, or fault on a page past the end.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	defer func() {
		if cause := recover(); cause != nil {
			err = s.damaged(fmt.Errorf("%v", cause))
			if file != nil { // the mapping keeps the lock alive past Close
				_ = syscall.Flock(int(file.Fd()), syscall.LOCK_UN)
				_ = file.Close()
			}
		}
	}()
	db, err := bbolt.Open(s.path, 0o600, &bbolt.Options{
		ReadOnly: !writable, Timeout: lockWait,
		OpenFile: func(path string, flag int, mode os.FileMode) (_ *os.File, err error) {
			file, err = openExisting(path, flag, mode)
			return file, err
		},
	})
	if err != nil {
		return s.explainOpen(err)
	}
	tx, err := db.Begin(writable)
	if err == nil {
		if err = s.check(tx, file); err == nil {
			err = run(tx)
		}
		if err == nil && writable {
			err = s.explainWrite(tx.Commit())
		}
		_ = tx.Rollback() // it ends a read, and is a no-op after a commit
	}
	return cmp.Or(err, db.Close())
}

var errEmpty = errors.New("it is empty")

// openExisting refuses an empty file, which bbolt would silently make into a new database.
func openExisting(path string, flag int, mode os.FileMode) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.Size() == 0 {
		return nil, errEmpty
	}
	return os.OpenFile(path, flag&^os.O_CREATE, mode)
}

func (s *store) explainOpen(err error) error {
	if errors.Is(err, bolterrors.ErrTimeout) {
		return fmt.Errorf("another process has held the database %s for %s; stop it, or try again", s.path, lockWait)
	}
	if _, fromSystem := errors.AsType[syscall.Errno](err); fromSystem {
		return fmt.Errorf("cannot open the database: %w", err)
	}
	return s.damaged(err)
}

func (s *store) explainWrite(err error) error {
	if err != nil {
		return fmt.Errorf("cannot write to the database %s: %w", s.path, err)
	}
	return nil
}

// check makes sure that the file is whole, is ours, and has a format that this program knows.
func (s *store) check(tx *bbolt.Tx, file *os.File) error {
	if info, err := file.Stat(); err == nil && info.Size() < tx.Size() {
		return s.damaged(errors.New("it is cut short"))
	}
	meta := tx.Bucket(metaBucket)
	if meta == nil {
		return s.damaged(errors.New("it has no format version"))
	}
	format, err := strconv.Atoi(string(meta.Get(formatKey)))
	switch {
	case format > record.Version:
		return s.tooNew(format)
	case err != nil || tx.Bucket(environmentsBucket) == nil || tx.Bucket(refusalsBucket) == nil:
		return s.damaged(errors.New("parts of it are missing"))
	}
	return nil
}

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

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

// lockWait is how long another process may hold the file. A transaction never waits on the network, so it is ample.
const lockWait = 30 * time.Second

// databaseFormat must stay at 1, or the first release would refuse the whole file. New buckets do not disturb it.
const databaseFormat = 1

// The first release's buckets, which every database has.
var (
	metaBucket         = []byte("meta")
	environmentsBucket = []byte("environments") // records of format 1, by name
	refusalsBucket     = []byte("refusals")     // by account and region
	formatKey          = []byte("format")
)

// The buckets that the first release never opens. They are made by the first write.
var (
	laterBucket    = []byte("environments-2") // records of later formats, by NAME@ID
	historyBucket  = []byte("history")        // deleted records, whole and compressed, by ID
	timelineBucket = []byte("timeline")       // their summaries, by the time of deletion and ID
	latestBucket   = []byte("latest")         // by name, the timeline's key of the last to be deleted
)

func (s *store) damaged(cause error) error {
	err := fmt.Errorf("the database %s is damaged (%w). It was not changed, and nothing in AWS is affected",
		s.path, cause)
	err = outcome.With(err, "Move it aside: "+shellquote.Join("mv", s.path, s.path+".damaged"))
	return outcome.With(err, "Then rebuild the records from their tags:\n  %s\n  %s",
		outcome.Run(outcome.VerbList, "--discover", "--all-regions"),
		outcome.Run(outcome.VerbAdopt, "NAME", "--region", "REGION"))
}

func (s *store) tooNew(format int) error {
	return fmt.Errorf("the database %s has format %d, from a newer zonedeck than this one, which reads up to %d. "+
		"It was not changed; upgrade zonedeck", s.path, format, databaseFormat)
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
	return s.transact(true, func(tx *bbolt.Tx) error {
		for _, name := range [][]byte{laterBucket, historyBucket, timelineBucket, latestBucket} {
			if _, err := tx.CreateBucketIfNotExists(name); err != nil {
				return err
			}
		}
		return write(tx)
	})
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
		return tx.Bucket(metaBucket).Put(formatKey, []byte(strconv.Itoa(databaseFormat)))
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
		err = s.check(tx, file)
		if err == nil {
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
		return fmt.Errorf("%w %s for %s; if a zonedeck is suspended, continue or end it",
			record.ErrBusy, s.path, lockWait)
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
	case format > databaseFormat:
		return s.tooNew(format)
	case err != nil || tx.Bucket(environmentsBucket) == nil || tx.Bucket(refusalsBucket) == nil:
		return s.damaged(errors.New("parts of it are missing"))
	}
	return nil
}

package state

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/zonedeck/zonedeck/internal/record"
)

// claimWait outlasts a reader's look at the lock, which is not an operation and must not be taken for one.
const claimWait = time.Second

// lockFile goes by a hash, because some file systems do not tell "Lab" from "lab".
// It is never removed: a process that had opened it would then hold a lock that no one else sees.
func (s *store) lockFile(name string) (*flock.Flock, error) {
	dir := filepath.Join(s.dir, "locks")
	file := fmt.Sprintf("%.8x", sha256.Sum256([]byte(bareName(name))))
	return flock.New(filepath.Join(dir, file)), os.MkdirAll(dir, 0o700)
}

func (s *store) Lock(name string) (unlock func(), err error) {
	lock, err := s.lockFile(name)
	if err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), claimWait)
		defer cancel()
		_, err = lock.TryLockContext(ctx, 20*time.Millisecond)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return nil, record.ErrLocked
	case err != nil:
		return nil, fmt.Errorf("cannot lock %s: %w", name, err)
	}
	return func() { _ = lock.Close() }, nil
}

func (s *store) IfUnlocked(name string, do func()) bool {
	lock, err := s.lockFile(name)
	if err != nil {
		return false
	}
	defer lock.Close()
	free, _ := lock.TryRLock()
	if free {
		do()
	}
	return free
}

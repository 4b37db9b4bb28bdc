package journal

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Logs is the folder of the long steps' logs. They go by the environment's ID, and outlast a rollback.
type Logs string

// Path is where one step's log is, or would be.
func (l Logs) Path(id, step string) string {
	return filepath.Join(string(l), id, url.QueryEscape(step)+".log")
}

func (l Logs) open(id, step string) (*os.File, error) {
	path := l.Path(id, step)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
}

// work runs a long step. One that is cancelled stays unfinished, for a later run to take up.
func (r *Run) work(ctx context.Context, t Task) error {
	rec := r.View()
	if rec.Step(t.Key).State == record.StepDone {
		return nil
	}
	log, err := r.logs.open(rec.ID, t.Key)
	if err != nil {
		return r.Fail(t.Key, fmt.Errorf("cannot open its log: %w", err))
	}
	defer log.Close()
	if err := r.commitStep(t.Key, (*record.Step).Begin); err != nil {
		return err
	}
	limited, cancel := context.WithTimeout(ctx, t.Limit)
	defer cancel()
	began := time.Now()
	switch err := t.Work(limited, r, log); {
	case err == nil:
		return r.commitStep(t.Key, (*record.Step).Finish)
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return r.Fail(t.Key, fmt.Errorf("gave up after %s: %w", text.Span(time.Since(began)), err))
	default:
		return r.Fail(t.Key, err)
	}
}

package journal

import (
	"context"
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// work runs a long step. One that is cancelled stays unfinished, for a later run to take up.
func (r *Run) work(ctx context.Context, t Task) error {
	if r.View().Step(t.Key).State == record.StepDone && !t.Redo {
		return nil
	}
	log, _, err := r.OpenLog(t.Key)
	if err != nil {
		return r.Fail(t.Key, fmt.Errorf("cannot open its log: %w", err))
	}
	defer log.Close()
	err = r.commitStep(t.Key, func(s *record.Step) {
		s.Started, s.Finished = time.Now(), time.Time{}
		s.Begin()
	})
	if err != nil {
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

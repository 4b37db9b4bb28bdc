package journal

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

func TestALongStep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		logs := Logs(t.TempDir())
		r := New(Tools{Logs: logs, Observe: func(record.Snapshot) {}}, &record.Record{ID: "abc"})
		takes := time.Hour
		task := Task{Key: "a/b", Label: "Slow", Limit: 10 * time.Minute}
		task.Work = func(ctx context.Context, _ *Run, log io.Writer) error {
			fmt.Fprint(log, "try ")
			return wait.Sleep(ctx, takes)
		}
		expect := func(ctx context.Context, state record.StepState, failure string) {
			t.Helper()
			err := r.Build(ctx, Graph{task})
			if got := r.View().Step(task.Key).State; got != state || !strings.Contains(fmt.Sprint(err), failure) {
				t.Errorf("it is %s, with %v; want %s, with %s", got, err, state, failure)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Minute, cancel)
		expect(ctx, record.StepWriting, "canceled")
		expect(t.Context(), record.StepFailed, "Slow: gave up after 10m")
		takes = 5 * time.Minute
		expect(t.Context(), record.StepDone, "<nil>")
		expect(t.Context(), record.StepDone, "<nil>") // and is not run again
		task.Redo = true
		expect(t.Context(), record.StepDone, "<nil>")
		if log, _ := os.ReadFile(logs.Path("abc", task.Key)); string(log) != strings.Repeat("try ", 4) {
			t.Errorf("the log has %q, want four tries", log)
		}
	})
}

func TestOldLogsGoUnlessTheirEnvironmentLives(t *testing.T) {
	logs := Logs(t.TempDir())
	for id, age := range map[string]time.Duration{"recent": time.Hour, "old": 2 * logLife, "live": 2 * logLife} {
		folder := filepath.Join(string(logs), id)
		err := errors.Join(os.Mkdir(folder, 0o700), os.Chtimes(folder, time.Time{}, time.Now().Add(-age)))
		if err != nil {
			t.Fatal(err)
		}
	}
	logs.Prune([]string{"live"})
	if left, _ := fs.Glob(os.DirFS(string(logs)), "*"); !slices.Equal(left, []string{"live", "recent"}) {
		t.Errorf("left: %v", left)
	}
}

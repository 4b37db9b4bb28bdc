package remote

import (
	"io"
	"sync"
)

// tail keeps the end of what is written to it.
type tail struct{ kept []byte }

func (t *tail) Write(p []byte) (int, error) {
	const limit = 2048
	t.kept = append(t.kept, p...)
	t.kept = t.kept[max(0, len(t.kept)-limit):]
	return len(p), nil
}

func (t *tail) String() string { return string(t.kept) }

// watchedReader remembers a failure, which io.Copy would not tell from its writer's.
type watchedReader struct {
	io.Reader
	err error
}

func (r *watchedReader) Read(p []byte) (int, error) {
	n, err := r.Reader.Read(p)
	if err != io.EOF {
		r.err = err
	}
	return n, err
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

// takingTurns makes it safe for a caller to give one writer for both streams.
func takingTurns(stdout, stderr io.Writer) (io.Writer, io.Writer) {
	var turn sync.Mutex
	guard := func(w io.Writer) writerFunc {
		return func(p []byte) (int, error) {
			turn.Lock()
			defer turn.Unlock()
			return w.Write(p)
		}
	}
	return guard(stdout), guard(stderr)
}

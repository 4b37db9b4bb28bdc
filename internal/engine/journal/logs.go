package journal

import (
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Logs is the folder of the long steps' logs. They go by the environment's ID, and outlast it.
type Logs string

// logLife is how long the logs of an environment that has gone are kept.
const logLife = 14 * 24 * time.Hour

// Path is where one log is, or would be.
func (l Logs) Path(id, name string) string {
	return filepath.Join(string(l), id, url.QueryEscape(name)+".log")
}

// Prune removes old logs, but for those of the given environments. What it cannot remove stays for the next time.
func (l Logs) Prune(keep []string) {
	folders, _ := os.ReadDir(string(l))
	for _, folder := range folders {
		info, err := folder.Info()
		if err == nil && time.Since(info.ModTime()) > logLife && !slices.Contains(keep, folder.Name()) {
			_ = os.RemoveAll(filepath.Join(string(l), folder.Name()))
		}
	}
}

// OpenLog opens one of the environment's logs for appending, and tells how much it holds.
func (r *Run) OpenLog(name string) (log io.WriteCloser, size int64, err error) {
	path := r.logs.Path(r.View().ID, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, 0, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, 0, err
	}
	size, err = file.Seek(0, io.SeekEnd)
	return file, size, err
}

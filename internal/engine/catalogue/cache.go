package catalogue

import (
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
)

// The cache only makes things quicker, so a file that cannot be read or written is passed over.

func (r Reader) cachePath(key ...string) string {
	return filepath.Join(r.CacheDir, url.QueryEscape(strings.Join(key, "_"))+".v1.json")
}

func readCache[T any](path string) (value T, ok bool) {
	data, err := os.ReadFile(path)
	ok = err == nil && json.Unmarshal(data, &value) == nil
	return value, ok
}

func writeCache[T any](path string, value T) {
	if data, err := json.Marshal(value); err == nil && os.MkdirAll(filepath.Dir(path), 0o700) == nil {
		_ = renameio.WriteFile(path, data, 0o600)
	}
}

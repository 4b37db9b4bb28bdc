package provision

import (
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
)

// Store writes the kubeconfig to its path.
func (k Kubeconfig) Store() error {
	folder := filepath.Dir(k.Path)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(k.Path, k.Text, 0o600, renameio.WithTempDir(folder))
}

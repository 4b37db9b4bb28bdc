package engine

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/crypto/ssh"
)

// keyDir holds an environment's private key and known hosts. It goes by ID, so adopt finds it again.
func (e *Engine) keyDir(id string) string  { return filepath.Join(e.KeysDir, id) }
func (e *Engine) keyPath(id string) string { return filepath.Join(e.keyDir(id), "id_ed25519") }

// ensureKey returns the public half of the environment's own key, which it makes if there is none.
func (e *Engine) ensureKey(id string) (string, error) {
	path := e.keyPath(id)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := e.writeKey(path, "zonedeck-"+id); err != nil {
			return "", fmt.Errorf("cannot store the new SSH key: %w", err)
		}
	}
	return publicHalf(path)
}

func (e *Engine) writeKey(path, comment string) error {
	_, private, err := ed25519.GenerateKey(e.Random)
	if err != nil {
		return err
	}
	block, err := ssh.MarshalPrivateKey(private, comment)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	// A temporary file beside it is removed with the folder, if a crash leaves one.
	return renameio.WriteFile(path, pem.EncodeToMemory(block), 0o600, renameio.WithTempDir(filepath.Dir(path)))
}

// publicHalf reads a private key file, which may have a passphrase, and returns its authorized_keys line.
func publicHalf(path string) (string, error) {
	data, err := os.ReadFile(expandHome(path))
	if err != nil {
		return "", fmt.Errorf("cannot read the SSH key: %w; fix ssh.privateKey, or leave it out to get a new key", err)
	}
	signer, err := ssh.ParsePrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return string(ssh.MarshalAuthorizedKey(locked.PublicKey)), nil
	}
	if err != nil {
		return "", fmt.Errorf("%q is no private key that can be read (%w); import its public half into EC2 and set ssh.keyName", path, err)
	}
	return string(ssh.MarshalAuthorizedKey(signer.PublicKey())), nil
}

func expandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

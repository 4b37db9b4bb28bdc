package remote

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/crypto/ssh"
)

// Keys holds each environment's private key and known hosts. They go by its ID, so adopt finds them again.
type Keys struct {
	Dir    string
	Random io.Reader
}

// Folder holds all that is kept for one environment, and goes with Remove.
func (k Keys) Folder(id string) string { return filepath.Join(k.Dir, id) }

// Path is where the environment's own private key is, if it has one.
func (k Keys) Path(id string) string { return filepath.Join(k.Folder(id), "id_ed25519") }

// Ensure returns the public half of the environment's own key, which it makes if there is none.
func (k Keys) Ensure(id string) (string, error) {
	path := k.Path(id)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		if err := k.write(path, "zonedeck-"+id); err != nil {
			return "", fmt.Errorf("cannot store the new SSH key: %w", err)
		}
	}
	return PublicHalf(path)
}

// Remove deletes the environment's folder.
func (k Keys) Remove(id string) error {
	// An adopted environment's ID comes from a tag, which anyone may have written.
	if id == "." || id != filepath.Base(id) || !filepath.IsLocal(id) {
		return fmt.Errorf("%q is not an environment's ID, so no key was removed", id)
	}
	return os.RemoveAll(k.Folder(id))
}

func (k Keys) write(path, comment string) error {
	_, private, err := ed25519.GenerateKey(k.Random)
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

// PublicHalf reads a private key file, which may have a passphrase, and returns its authorized_keys line.
func PublicHalf(path string) (string, error) {
	data, err := os.ReadFile(ExpandHome(path))
	if err != nil {
		return "", fmt.Errorf("cannot read the SSH key: %w; fix ssh.privateKey, or leave it out to get a new key", err)
	}
	signer, err := ssh.ParsePrivateKey(data)
	if locked, ok := errors.AsType[*ssh.PassphraseMissingError](err); ok && locked.PublicKey != nil {
		return string(ssh.MarshalAuthorizedKey(locked.PublicKey)), nil
	}
	if err != nil {
		return "", fmt.Errorf("%q is no private key that can be read (%w); "+
			"import its public half into EC2 and set ssh.keyName", path, err)
	}
	return string(ssh.MarshalAuthorizedKey(signer.PublicKey())), nil
}

// ExpandHome resolves a leading ~/ in a local path.
func ExpandHome(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, rest)
		}
	}
	return path
}

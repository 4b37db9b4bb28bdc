package remote

import (
	"archive/tar"
	"bufio"
	"context"
	"crypto/rand"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

//go:embed send.sh
var sendScript string

func download(ctx context.Context, machine Machine, transfer Transfer) error {
	if len(transfer.Sources) == 0 {
		return outcome.Usagef("there is nothing to copy")
	}
	info, err := os.Stat(transfer.Target)
	into := transfer.intoFolder() || err == nil && info.IsDir()
	if parent := filepath.Dir(transfer.Target); !into {
		if _, err := os.Stat(parent); err != nil {
			return outcome.Usagef("there is no folder %q on this computer", parent)
		}
	}
	progress := &meter{report: transfer.Progress}
	for _, source := range transfer.Sources {
		source, target := onNode(source), transfer.Target
		if into {
			target = filepath.Join(target, nameInTarget(source))
		}
		if into && nameInTarget(source) != "." && linksToFolder(target) { // an earlier download may have put it there
			return outcome.Usagef("%q is a link to a folder; to copy into that, name it as the target", target)
		}
		command := shellCommand(sendScript, source, strconv.FormatBool(transfer.Recursive))
		if err := fetch(ctx, machine, command, target, progress); err != nil {
			return copyFailure(err)
		}
	}
	return nil
}

func linksToFolder(path string) bool {
	link, linkErr := os.Lstat(path)
	far, farErr := os.Stat(path)
	return linkErr == nil && farErr == nil && !link.IsDir() && far.IsDir()
}

// fetch unpacks one source as target.
func fetch(ctx context.Context, machine Machine, command, target string, progress *meter) error {
	ctx, abort := context.WithCancelCause(ctx)
	defer abort(nil)
	stream, sender := io.Pipe()
	sent := make(chan error, 1)
	go func() {
		err := machine.Run(ctx, command, nil, sender, nil)
		sent <- err // before the stream ends, so that the node's reason is there when the unpacking fails
		sender.Close()
	}()
	err := unpack(bufio.NewReader(stream), target, progress)
	if err != nil && len(sent) == 0 {
		abort(err)
	}
	_, _ = io.Copy(io.Discard, stream) // tar pads its output, and a pipe's reader cannot fail
	if failure := <-sent; failure != nil {
		return failure
	}
	return err
}

func unpack(stream *bufio.Reader, target string, progress *meter) error {
	folder, size, err := readAnnouncement(stream)
	if err != nil {
		return err
	}
	progress.Total = progress.Bytes + size
	archive := tar.NewReader(stream)
	if folder {
		return unpackFolder(archive, target, progress)
	}
	header, err := archive.Next()
	if err != nil {
		return fmt.Errorf("the node sent no file: %w", err)
	}
	if info, err := os.Stat(target); err == nil && !info.Mode().IsRegular() {
		return outcome.Usagef("%q is there already, and is not a file", target)
	}
	if err := os.MkdirAll(filepath.Dir(target), 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(target))
	if err != nil {
		return err
	}
	defer root.Close()
	return writeFile(root, filepath.Base(target), header, archive, progress)
}

// readAnnouncement skips whatever the login shell's start-up files have printed.
func readAnnouncement(stream *bufio.Reader) (folder bool, size int64, err error) {
	for {
		line, err := stream.ReadString('\n')
		if err != nil {
			return false, 0, errors.New("the node sent nothing; its login shell must be able to run commands")
		}
		var kind string
		if _, err := fmt.Sscanf(line, "zonedeck-copy %s %d", &kind, &size); err == nil {
			return kind == "folder", size, nil
		}
	}
}

// unpackFolder writes nothing outside target, whatever names and links the node sends.
func unpackFolder(archive *tar.Reader, target string, progress *meter) error {
	if err := os.MkdirAll(target, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(target)
	if err != nil {
		return err
	}
	defer root.Close()
	for {
		header, err := archive.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = unpackEntry(root, header, archive, progress)
		}
		if err != nil {
			return fmt.Errorf("the copy in %q is incomplete: %w", target, err)
		}
	}
}

// unpackEntry leaves out pipes and devices.
func unpackEntry(root *os.Root, header *tar.Header, content io.Reader, progress *meter) error {
	name := filepath.Clean(header.Name)
	switch header.Typeflag {
	case tar.TypeDir:
		return root.MkdirAll(name, header.FileInfo().Mode().Perm()|0o700)
	case tar.TypeReg:
		return writeFile(root, name, header, content, progress)
	case tar.TypeSymlink, tar.TypeLink:
		if err := root.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if header.Typeflag == tar.TypeLink {
			return root.Link(header.Linkname, name)
		}
		return root.Symlink(header.Linkname, name)
	}
	return nil
}

// writeFile replaces a file only once the new one is whole.
func writeFile(root *os.Root, name string, header *tar.Header, content io.Reader, progress *meter) error {
	partial := filepath.Join(filepath.Dir(name), ".zonedeck-"+rand.Text())
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, header.FileInfo().Mode().Perm())
	if err != nil {
		return fmt.Errorf("cannot write %q: %w", filepath.Join(root.Name(), name), err)
	}
	defer func() { _ = root.Remove(partial) }() // after the rename there is nothing to remove
	err = progress.copyFile(name, file, content, header.Size)
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := root.Chtimes(partial, header.ModTime, header.ModTime); err != nil {
		return err
	}
	return root.Rename(partial, name)
}

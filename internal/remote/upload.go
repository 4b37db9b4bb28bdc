package remote

import (
	"archive/tar"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

//go:embed receive.sh
var receiveScript string

// localFile is a file, folder or link, with its name in the stream.
type localFile struct {
	path, name string
	info       fs.FileInfo
}

func upload(ctx context.Context, machine Machine, transfer Transfer) error {
	files, err := gather(transfer)
	if err != nil {
		return err
	}
	lone := files[0].name
	if transfer.intoFolder() || lone == "." {
		lone = ""
	}
	stream, packer := io.Pipe()
	packed := make(chan struct{})
	go func() {
		defer close(packed)
		packer.CloseWithError(pack(packer, files, transfer.Progress))
	}()
	err = machine.Run(ctx, shellCommand(receiveScript, onNode(transfer.Target), lone), stream, nil, nil)
	stream.Close()
	<-packed
	return copyFailure(err)
}

// gather lists all that is to be sent, so that a mistake shows before anything is.
func gather(transfer Transfer) ([]localFile, error) {
	if len(transfer.Sources) == 0 {
		return nil, outcome.Usagef("there is nothing to copy")
	}
	var files []localFile
	for _, source := range transfer.Sources {
		info, err := os.Stat(source)
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, outcome.Usagef("%q does not exist", source)
		case err != nil:
			return nil, err
		case info.Mode().IsRegular():
			files = append(files, localFile{source, filepath.Base(source), info})
			continue
		case !info.IsDir():
			return nil, outcome.Usagef("%q is not a file or a folder", source)
		case !transfer.Recursive:
			return nil, outcome.Usagef("%q is a folder; copy it with -r", source)
		}
		inside, err := gatherFolder(source)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	return files, nil
}

// gatherFolder keeps links as links, and leaves out sockets, pipes and devices.
func gatherFolder(folder string) ([]localFile, error) {
	var files []localFile
	top := nameInTarget(folder)
	root := strings.TrimRight(folder, "/") + "/" // the slash follows the folder itself, if it is a link
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&^(fs.ModeDir|fs.ModeSymlink) != 0 {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		inside, err := filepath.Rel(root, path)
		files = append(files, localFile{path, filepath.Join(top, inside), info})
		return err
	})
	return files, err
}

// nameInTarget is what a source is called inside a target folder. As with cp, "." merges into the target itself.
func nameInTarget(source string) string {
	name := filepath.Base(source)
	if name == ".." || name == "/" {
		return "."
	}
	return name
}

func pack(to io.Writer, files []localFile, report func(Progress)) error {
	progress := &meter{report: report}
	for _, file := range files {
		if file.info.Mode().IsRegular() {
			progress.Total += file.info.Size()
		}
	}
	archive := tar.NewWriter(to)
	for _, file := range files {
		if file.name == "." {
			continue // the target keeps its own mode: sshd locks the user out of a home that others can write to
		}
		if err := file.packInto(archive, progress); err != nil {
			return fmt.Errorf("the copy is incomplete: %w", err)
		}
	}
	return archive.Close()
}

func (f localFile) packInto(archive *tar.Writer, progress *meter) error {
	header := &tar.Header{Name: f.name, Mode: int64(f.info.Mode().Perm()), ModTime: f.info.ModTime()}
	switch f.info.Mode().Type() {
	case fs.ModeDir:
		header.Typeflag = tar.TypeDir
		return archive.WriteHeader(header)
	case fs.ModeSymlink:
		link, err := os.Readlink(f.path)
		if err != nil {
			return err
		}
		header.Typeflag, header.Linkname = tar.TypeSymlink, link
		return archive.WriteHeader(header)
	}
	content, err := os.Open(f.path)
	if err != nil {
		return err
	}
	defer content.Close()
	header.Typeflag, header.Size = tar.TypeReg, f.info.Size()
	if err := archive.WriteHeader(header); err != nil {
		return err
	}
	return progress.copyFile(f.name, archive, content, header.Size)
}

package remote

import (
	"archive/tar"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
)

// onDisk is where a simulated node keeps a path. No path leads out of the node's folder.
func (m fakeMachine) onDisk(name string) string {
	name = onNode(name)
	whole := path.Clean(name)
	if !path.IsAbs(name) {
		whole = path.Join("/home", m.route.Node.User, name)
	}
	kept := filepath.Join(m.Disks, m.route.Node.ID, whole)
	switch { // cp's rules depend on how a path ends
	case nameInTarget(name) == ".":
		return kept + "/."
	case strings.HasSuffix(name, "/"):
		return kept + "/"
	}
	return kept
}

// copyOnDisk copies to or from the folder that stands for the node.
func (m fakeMachine) copyOnDisk(transfer Transfer) error {
	if err := os.MkdirAll(m.onDisk("~"), 0o700); err != nil {
		return err
	}
	if transfer.Direction == Upload {
		transfer.Target = m.onDisk(transfer.Target)
		return copyHere(transfer)
	}
	sources := transfer.Sources
	transfer.Sources = nil
	for _, source := range sources {
		info, err := os.Stat(m.onDisk(source))
		switch {
		case err != nil:
			return outcome.Usagef("on %s, %s does not exist", m.route.Node.Name, source)
		case info.IsDir() && !transfer.Recursive:
			return outcome.Usagef("on %s, %s is a folder; copy it with -r", m.route.Node.Name, source)
		}
		transfer.Sources = append(transfer.Sources, m.onDisk(source))
	}
	return copyHere(transfer)
}

// copyHere is a Transfer with both of its ends on this computer.
func copyHere(transfer Transfer) error {
	files, err := gather(transfer)
	if err != nil {
		return err
	}
	folder := transfer.Target
	if info, err := os.Stat(folder); !transfer.intoFolder() && (err != nil || !info.IsDir()) {
		folder = filepath.Dir(transfer.Target)
		lone := files[0].name
		for i, file := range files {
			inside, _ := filepath.Rel(lone, file.name) // every name starts with the source's own
			files[i].name = filepath.Join(filepath.Base(transfer.Target), inside)
		}
	}
	stream, packer := io.Pipe()
	packed := make(chan struct{})
	go func() {
		defer close(packed)
		packer.CloseWithError(pack(packer, files, transfer.Progress))
	}()
	err = unpackFolder(tar.NewReader(stream), folder, &meter{})
	stream.Close()
	<-packed
	return err
}

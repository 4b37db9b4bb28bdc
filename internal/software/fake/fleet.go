// Package fake has machines that answer package install as real ones do, for the demo and for tests.
// They start no process, open no socket and leave no goroutine: what a machine has done is worked
// out from the clock whenever someone asks, so it also goes on while nobody is there.
package fake

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"github.com/zonedeck/zonedeck/internal/expiry"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
)

// Options adjusts a Fleet. The zero value works.
type Options struct {
	// Dir is a folder in which the machines outlive this process. Empty keeps them in memory.
	Dir string
	// Speed divides the times, which are otherwise those of real machines: minutes for a driver.
	Speed float64
	// Fail is asked, as a run begins, about each part that it will install. A reason makes that part fail.
	Fail func(id string, part software.PartName) (reason string)
}

// Fleet has a machine for every instance ID.
type Fleet struct {
	options Options

	mu    sync.Mutex
	disks map[string]*disk
	// changed has a channel for each machine, which is closed when a command changes what it will do.
	changed map[string]chan struct{}
}

// New makes a fleet.
func New(options Options) *Fleet {
	options.Speed = cmp.Or(options.Speed, 1)
	return &Fleet{options: options, disks: map[string]*disk{}, changed: map[string]chan struct{}{}}
}

// Machine returns the machine with that instance ID. Commands other than the installer's succeed in silence.
func (f *Fleet) Machine(id string) install.Machine { return machine{fleet: f, id: id} }

// Handle is for remote.Fake.
func (f *Fleet) Handle(ctx context.Context, call remote.Call) error {
	if call.Command == expiry.TellCommand {
		_, err := fmt.Fprintln(call.Stdout, expiry.Told)
		return err
	}
	return f.Machine(call.Route.Node.ID).Run(ctx, call.Command, call.Stdin, call.Stdout, call.Stderr)
}

// Disconnect puts a machine out of reach for a while. Its work goes on.
func (f *Fleet) Disconnect(id string, d time.Duration) error {
	return f.update(id, func(disk *disk) error {
		disk.BackAt = time.Now().Add(d)
		return nil
	})
}

// Installed counts how often each part has been installed to its end on a machine.
func (f *Fleet) Installed(id string) (map[software.PartName]int, error) {
	d, _, err := f.read(id)
	return d.Installed, err
}

// read returns the machine as it is now, and a channel that is closed when it is next updated.
func (f *Fleet) read(id string) (disk, <-chan struct{}, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	d, err := f.load(id)
	if err != nil {
		return disk{}, nil, err
	}
	if f.changed[id] == nil {
		f.changed[id] = make(chan struct{})
	}
	return d.clone(), f.changed[id], nil
}

func (f *Fleet) update(id string, change func(*disk) error) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	d, err := f.load(id)
	if err != nil {
		return err
	}
	if err := change(d); err != nil {
		return err
	}
	if changed := f.changed[id]; changed != nil {
		close(changed)
		delete(f.changed, id)
	}
	if f.options.Dir == "" {
		f.disks[id] = d
		return nil
	}
	data, err := json.Marshal(d)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(f.options.Dir, 0o700); err != nil {
		return err
	}
	return renameio.WriteFile(f.path(id), data, 0o600)
}

func (f *Fleet) path(id string) string {
	return filepath.Join(f.options.Dir, url.PathEscape(id)+".json")
}

func (f *Fleet) load(id string) (*disk, error) {
	d := cmp.Or(f.disks[id], newDisk())
	if f.options.Dir != "" {
		data, err := os.ReadFile(f.path(id))
		if err == nil {
			err = json.Unmarshal(data, d)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	d.catchUp(time.Now())
	return d, nil
}

type machine struct {
	fleet *Fleet
	id    string
}

// Run implements install.Machine.
func (m machine) Run(ctx context.Context, command string, stdin io.Reader, stdout, _ io.Writer) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return m.answer(ctx, command, stdin, cmp.Or(stdout, io.Discard))
}

package provision

import (
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
)

// storeEvery keeps fifty talkative nodes from costing more writes to the database than one.
const storeEvery = time.Second

// progress shows each change at once, and stores them now and then. The machines have the true state.
type progress struct {
	run     *journal.Run
	log     io.Writer
	changed atomic.Bool
	stop    func()
}

func startProgress(r *journal.Run, log io.Writer) *progress {
	p := &progress{run: r, log: log}
	done := make(chan struct{})
	var storing sync.WaitGroup
	storing.Go(func() {
		ticker := time.NewTicker(storeEvery)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				p.store()
			case <-done:
				p.store()
				return
			}
		}
	})
	p.stop = func() {
		close(done)
		storing.Wait()
	}
	return p
}

func (p *progress) store() {
	if p.changed.Swap(false) {
		p.run.Note(func(*record.Record) {})
	}
}

func (p *progress) report(change install.Change) {
	p.run.Show(func(rec *record.Record) {
		for i := range rec.Nodes {
			if node := &rec.Nodes[i]; node.Name == change.Node && !node.State.Ending() {
				node.Software = advance(node.Software, change)
			}
		}
	})
	p.changed.Store(true)
	if !change.Live {
		fmt.Fprintln(p.log, time.Now().UTC().Format(time.RFC3339), change.Node, change.Part, change.State)
	}
}

func advance(was record.Installation, change install.Change) record.Installation {
	now := record.Progress{State: change.State, Started: change.Started, At: change.At, Line: change.Line}
	next := was
	next.Line = change.Line
	switch {
	case change.Live:
		return next
	case change.Part == "":
		next.Progress = now
		return next
	case change.State != software.Failed && change.State != software.Ignored:
		now.Line = ""
	}
	next.State = "" // a part's news ends a wait of the node's
	next.Parts = slices.Clone(was.Parts)
	part := record.PartProgress{Name: change.Part, Progress: now}
	if i := slices.IndexFunc(next.Parts, func(p record.PartProgress) bool { return p.Name == change.Part }); i >= 0 {
		next.Parts[i] = part
	} else {
		next.Parts = append(next.Parts, part)
	}
	return next
}

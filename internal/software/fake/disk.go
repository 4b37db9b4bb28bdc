package fake

import (
	"maps"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
)

// A disk is all that a machine knows.
type disk struct {
	Log       string
	Done      map[software.PartName]string // each part's digest
	Installed map[software.PartName]int
	BackAt    time.Time // it is out of reach until then
	Serves    bool      // as a control plane

	Run, Digest string
	RunOffset   int64
	// Future is the rest of the run, whose first event is timed from Since.
	Future []event
	Since  time.Time
}

// An event is a line of output, or with State a mark.
type event struct {
	After  time.Duration     `json:",omitempty"`
	Line   string            `json:",omitempty"`
	Part   software.PartName `json:",omitempty"`
	State  software.State    `json:",omitempty"`
	Digest string            `json:",omitempty"` // with Done
	Down   time.Duration     `json:",omitempty"` // with Rebooting
}

func newDisk() *disk {
	return &disk{Done: map[software.PartName]string{}, Installed: map[software.PartName]int{}}
}

func (d *disk) clone() disk {
	c := *d
	c.Done, c.Installed = maps.Clone(d.Done), maps.Clone(d.Installed)
	return c
}

// awaitsJoin reports whether the next event is one that only the join data can bring about.
func (d *disk) awaitsJoin() bool { return len(d.Future) > 0 && d.Future[0].State == software.Joining }

// next is when the next event is due, if time alone will bring it.
func (d *disk) next() (time.Time, bool) {
	if len(d.Future) == 0 || d.awaitsJoin() {
		return time.Time{}, false
	}
	return d.Since.Add(d.Future[0].After), true
}

func (d *disk) catchUp(now time.Time) {
	for due, ok := d.next(); ok && !due.After(now); due, ok = d.next() {
		d.happen(due)
	}
}

// happen makes the next event happen at that time.
func (d *disk) happen(at time.Time) {
	e := d.Future[0]
	d.Future, d.Since = d.Future[1:], at
	if e.State == "" {
		d.Log += e.Line + "\n"
		return
	}
	mark := wire.Mark{
		Run: d.Run, Position: int64(len(d.Log)), At: at, State: string(e.State), Part: string(e.Part), Detail: e.Line,
	}
	d.Log += mark.String() + "\n"
	switch e.State {
	case software.Installing:
		delete(d.Done, e.Part)
	case software.Done:
		d.Done[e.Part] = e.Digest
		d.Installed[e.Part]++
	case software.Rebooting:
		d.Since = at.Add(e.Down)
		if d.Since.After(d.BackAt) {
			d.BackAt = d.Since
		}
	case wire.Serving:
		d.Serves = true
	}
}

func (d *disk) stop() {
	if len(d.Future) > 0 {
		d.Future = []event{{State: software.Stopped}}
		d.happen(time.Now())
	}
}

package install

import (
	"context"
	"io"
	"math"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/text"
)

const (
	keptLines = 12
	lineWidth = 300
)

// progress is what a session has learned from the log.
type progress struct {
	current  Change
	began    map[software.PartName]time.Time
	passed   map[software.PartName]bool
	ended    bool
	position int64    // of the last mark
	recent   []string // the present part's last lines, as they came

	lines  lineSplitter
	offset int64 // in the log, of the next byte to come
	// resumeAt is where a new connection starts: at the last mark, since a power cut can lose what followed it.
	resumeAt int64
	log      io.Writer
	copied   int64
}

func newProgress(node Node) progress {
	now := time.Now()
	p := progress{
		current: Change{Node: node.Name, State: software.Connecting, Started: now, At: now},
		began:   map[software.PartName]time.Time{}, passed: map[software.PartName]bool{},
		position: -1, log: node.Log, copied: node.LogOffset, resumeAt: node.LogOffset,
	}
	if node.Log == nil || node.LogOffset >= LogLimit {
		p.resumeAt = math.MaxInt64 // which the machine lowers to where the run began
	}
	return p
}

func (p *progress) restartAt(offset int64) {
	p.offset, p.resumeAt = offset, offset
	p.lines, p.recent = lineSplitter{}, nil
}

// copyOut passes on the bytes that the copy lacks. A copy that cannot be written is no reason to fail a machine.
func (p *progress) copyOut(chunk []byte) {
	from, to := p.copied-p.offset, min(int64(len(chunk)), LogLimit-p.offset)
	if p.log == nil || from < 0 || from >= to {
		return
	}
	if _, err := p.log.Write(chunk[from:to]); err != nil {
		p.log = nil
	}
	p.copied += to - from
}

// lastLines leaves out the reason, which a script prints too.
func (p *progress) lastLines(reason string) []string {
	var lines []string
	for _, line := range p.recent {
		if line := shown(line); line != "" && line != reason {
			lines = append(lines, line)
		}
	}
	return lines
}

// shown is a line as a terminal would leave it, made safe and short.
func shown(line string) string {
	return ansi.Truncate(text.Line(lastDrawn(line)), lineWidth, "…")
}

// Write takes the log as it comes.
func (s *session) Write(chunk []byte) (int, error) {
	s.copyOut(chunk)
	s.offset += int64(len(chunk))
	for line := range s.lines.split(chunk) {
		before, mark, ok := wire.CutMark(line)
		if strings.TrimSpace(before) != "" {
			s.recent = append(s.recent[max(0, len(s.recent)-keptLines+1):], before)
		}
		if ok && mark.Run == s.run && mark.Position > s.position && !s.ended {
			s.advance(mark)
		}
	}
	s.showLastLine()
	return len(chunk), nil
}

func (s *session) showLastLine() {
	line := s.lines.unfinished()
	if (line == "" || strings.Contains(line, "@")) && len(s.recent) > 0 { // it may be half a mark
		line = s.recent[len(s.recent)-1]
	}
	atWork := s.position >= 0 && !s.ended && !s.current.State.Passed()
	line = shown(line)
	if atWork && line != "" && line != s.current.Line {
		s.current.Line = line
		live := s.current
		live.Live = true
		s.job.report(live)
	}
}

var markedStates = []software.State{
	software.Booting, software.Finished, software.Stopped, software.Checking, software.Installing, software.Rebooting,
	software.Waiting, software.Joining, software.Done, software.Kept, software.Ignored, software.Failed,
}

func (s *session) advance(mark wire.Mark) {
	s.position = mark.Position
	s.resumeAt = mark.Position
	state, part := software.State(mark.State), software.PartName(mark.Part)
	serves := mark.State == wire.Serving || part == software.KubernetesPart && state.Passed()
	if serves && s.job.leads(s.node) {
		s.job.cluster.settle(nil)
	}
	known := part == "" || slices.ContainsFunc(s.steps, func(step step) bool { return step.Part == mark.Part })
	if !known || !slices.Contains(markedStates, state) {
		return
	}
	if _, ok := s.began[part]; !ok {
		s.began[part] = mark.At
	}
	s.current = Change{
		Node: s.node.Name, Part: part, State: state, Started: s.began[part], At: mark.At, Line: shown(mark.Detail),
	}
	s.passed[part] = state.Passed() || s.passed[part] && state == software.Rebooting
	s.ended = state == software.Finished || state == software.Failed || state == software.Stopped
	if state == software.Installing || state == software.Checking || state == software.Booting {
		s.recent = nil
	}
	s.extendWatchdog()
	s.endHandover()
	if state == software.Waiting && s.job.cluster != nil {
		s.startHandover()
	}
	if state == software.Rebooting && s.passed[part] {
		s.current.Part = "" // the part stays done, and the node as a whole reboots
	}
	if state != software.Finished { // which has yet to be believed
		s.job.report(s.current)
	}
}

// A handover runs beside the log, for as long as the worker waits.
type handover struct {
	parent  context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup
}

func (s *session) startHandover() {
	ctx, cancel := context.WithCancel(s.handover.parent)
	s.handover.cancel = cancel
	s.handover.running.Go(func() {
		if err := s.job.cluster.handOver(ctx, s.node); err != nil && ctx.Err() == nil {
			s.abort(err)
		}
	})
}

func (s *session) endHandover() {
	if s.handover.cancel != nil {
		s.handover.cancel()
	}
	s.handover.running.Wait()
}

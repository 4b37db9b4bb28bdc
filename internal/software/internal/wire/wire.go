// Package wire is what the installer and a machine say to each other. The machine's side is
// control.sh and runner.sh, or package fake.
package wire

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"
)

// Verb is a request to control.sh.
type Verb string

// The verbs, with their arguments.
const (
	Start      Verb = "start"  // RUN DIGEST PATIENCE OFFSET, with the bundle on stdin
	Attach     Verb = "attach" // OFFSET
	Log        Verb = "log"    // OFFSET [follow]
	Stop       Verb = "stop"
	Admit      Verb = "admit"  // SELECTOR TTL
	Join       Verb = "join"   // with kubeadm's configuration on stdin
	Label      Verb = "label"  // NODE... KEY=VALUE...
	Forget     Verb = "forget" // NODE...
	Kubeconfig Verb = "kubeconfig"
)

// NothingInstalled is the exit code on a machine that has never had a bundle.
const NothingInstalled = 66

const (
	state  = `d="$ZONEDECK_ROOT/var/lib/zonedeck-install"; `
	unpack = state + `install -d -m 755 "$d" && t=$(mktemp -d "$d/new.XXXXXX") && tar -xzmf - -C "$t" && ` +
		`exec bash "$t/control.sh" "$@"`
	control = state + `[ -e "$d/run/id" ] || exit 66; exec bash "$d/bundle/control.sh" "$@"`
	program = "zonedeck-install"
)

// Command is the line for the login shell.
func Command(verb Verb, args ...string) string {
	script := control
	if verb == Start {
		script = unpack
	}
	return shellquote.Join(append([]string{"sudo", "-n", "sh", "-c", script, program, string(verb)}, args...)...)
}

// ParseCommand undoes Command.
func ParseCommand(line string) (verb Verb, args []string, ok bool) {
	words, err := shellquote.Split(line)
	i := slices.Index(words, program)
	if err != nil || i < 0 || i == len(words)-1 {
		return "", nil, false
	}
	return Verb(words[i+1]), words[i+2:], true
}

// Greeting starts the line that starts every answer. After Start and Attach it goes on with the run's ID
// and the offset from which the log follows. What comes before it is the login shell's chatter.
const Greeting = program + " 1 "

// MarkPrefix starts a Mark, which may come in the middle of a line that a command left unfinished.
const MarkPrefix = "@@zonedeck "

// Mark is a line of progress in the log.
type Mark struct {
	Run      string
	Position int64 // grows from one mark to the next
	At       time.Time
	State    string
	Part     string // empty for the run as a whole
	Detail   string
}

// Serving is the state of a control plane that workers can join. Package install names the others.
const Serving = "serving"

func (m Mark) String() string {
	part := m.Part
	if part == "" {
		part = "-"
	}
	return fmt.Sprintf("%s%s %d %d %s %s %s", MarkPrefix, m.Run, m.Position, m.At.Unix(), m.State, part, m.Detail)
}

// CutMark finds a mark in a line, and gives what came before it. With no mark, that is the whole line.
func CutMark(line string) (before string, mark Mark, ok bool) {
	i := strings.LastIndex(line, MarkPrefix)
	if i < 0 {
		return line, Mark{}, false
	}
	fields := strings.SplitN(line[i+len(MarkPrefix):], " ", 6)
	if len(fields) < 6 {
		return line, Mark{}, false
	}
	position, positionErr := strconv.ParseInt(fields[1], 10, 64)
	seconds, secondsErr := strconv.ParseInt(fields[2], 10, 64)
	if positionErr != nil || secondsErr != nil {
		return line, Mark{}, false
	}
	return line[:i], Mark{
		Run: fields[0], Position: position, At: time.Unix(seconds, 0),
		State: fields[3], Part: strings.TrimPrefix(fields[4], "-"), Detail: fields[5],
	}, true
}

// StepList is the file in a bundle that has a line for each Step.
const StepList = "steps.list"

// Kind names the file in parts/ that does a step.
type Kind string

// The kinds that are not named as their part is.
const (
	CloudInit    Kind = "cloud-init"
	ControlPlane Kind = "control-plane"
	Worker       Kind = "worker"
	Script       Kind = "script"
)

// Step is what the runner knows of a step. Its values and files are in the bundle's steps/NUMBER/.
type Step struct {
	Number int
	Part   string
	Kind   Kind
	// Digest changes when the step has to be done again.
	Digest          string
	Seconds         int
	ContinueOnError bool
}

func (s Step) String() string {
	onError := "stop"
	if s.ContinueOnError {
		onError = "continue"
	}
	return fmt.Sprint(s.Number, " ", s.Part, " ", s.Kind, " ", s.Digest, " ", s.Seconds, " ", onError)
}

// ParseStep undoes Step.String.
func ParseStep(line string) (Step, error) {
	var s Step
	var onError string
	_, err := fmt.Sscan(line, &s.Number, &s.Part, &s.Kind, &s.Digest, &s.Seconds, &onError)
	s.ContinueOnError = onError == "continue"
	return s, err
}

package root_test

import (
	"context"
	"io"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/enginetest"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

// driver plays Bubble Tea's part inside a synctest bubble,
// where it can tell when all work is idle and time costs nothing.
type driver struct {
	*testing.T
	core  *engine.Engine
	sim   *ec2sim.Sim
	model *root.Model

	mu    sync.Mutex
	inbox []tea.Msg
	// others are the messages that Bubble Tea would have acted on itself.
	others []tea.Msg
}

// scenario runs a test with an account, but no interface yet.
func scenario(t *testing.T, c ec2sim.Conditions, test func(*driver)) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		d := &driver{T: t}
		d.core, d.sim = enginetest.New(t, c)
		d.core.Connector = connector{d.core.Connector, remember}
		test(d)
	})
}

// open starts the interface at 80x24, and waits for its first lookups unless AWS is slow.
func (d *driver) open(change ...func(*root.Config)) {
	config := root.Config{Engine: d.core, Target: engine.Target{Region: "us-west-2"}, Keys: keymap.Default()}
	for _, c := range change {
		c(&config)
	}
	ctx, stop := context.WithCancel(context.Background())
	model := root.New(ctx, config)
	d.model = model
	d.Cleanup(func() {
		stop()
		_ = model.Finish(io.Discard)
		time.Sleep(time.Hour) // lets the last timers run out
	})
	d.start(model.Init())
	d.resize(80, 24)
	d.pass(3 * time.Second)
}

func (d *driver) file(yaml string) func(*root.Config) {
	return func(c *root.Config) { c.File = d.parse(yaml) }
}

func (d *driver) parse(yaml string) *spec.File {
	file, err := formats.Parse("lab.yaml", []byte(yaml), formats.Overrides{})
	if err != nil {
		d.Fatal(err)
	}
	return file
}

func (d *driver) plan(core *engine.Engine, yaml string) *engine.Plan {
	d.Helper()
	plan, err := core.Preflight(d.Context(), engine.Target{Region: "us-west-2"}, d.parse(yaml))
	if err != nil {
		d.Fatal(err)
	}
	return plan
}

// build makes an environment behind the interface's back.
func (d *driver) build(core *engine.Engine, yaml string) engine.Snapshot {
	d.Helper()
	made, err := core.Create(d.Context(), d.plan(core, yaml), engine.CreateOptions{}, nil)
	if err != nil {
		d.Fatal(err)
	}
	return made
}

func (d *driver) start(cmd tea.Cmd) {
	if cmd == nil {
		return
	}
	go func() {
		msg := cmd()
		d.mu.Lock()
		defer d.mu.Unlock()
		d.inbox = append(d.inbox, msg)
	}()
}

func (d *driver) deliver(msg tea.Msg) {
	if batch, ok := msg.(tea.BatchMsg); ok {
		for _, cmd := range batch {
			d.start(cmd)
		}
		return
	}
	d.others = append(d.others, msg)
	_, cmd := d.model.Update(msg)
	d.start(cmd)
}

// settle delivers messages until everything is waiting for the clock or the user.
func (d *driver) settle() {
	for {
		synctest.Wait()
		d.mu.Lock()
		inbox := d.inbox
		d.inbox = nil
		d.mu.Unlock()
		if len(inbox) == 0 {
			return
		}
		for _, msg := range inbox {
			d.deliver(msg)
		}
	}
}

const step = 100 * time.Millisecond

func (d *driver) pass(span time.Duration) {
	d.settle()
	for end := time.Now().Add(span); time.Now().Before(end); d.settle() {
		time.Sleep(max(step, span/100))
	}
}

func (d *driver) resize(width, height int) {
	d.deliver(tea.WindowSizeMsg{Width: width, Height: height})
}

var namedKeys = map[string]tea.Key{
	"enter": {Code: tea.KeyEnter}, "esc": {Code: tea.KeyEscape}, "tab": {Code: tea.KeyTab},
	"space": {Code: tea.KeySpace, Text: " "}, "backspace": {Code: tea.KeyBackspace},
	"up": {Code: tea.KeyUp}, "down": {Code: tea.KeyDown}, "left": {Code: tea.KeyLeft}, "right": {Code: tea.KeyRight},
	"pgup": {Code: tea.KeyPgUp}, "pgdown": {Code: tea.KeyPgDown},
	"home": {Code: tea.KeyHome}, "end": {Code: tea.KeyEnd},
	"ctrl+c": {Code: 'c', Mod: tea.ModCtrl}, "ctrl+u": {Code: 'u', Mod: tea.ModCtrl},
}

// keystrokes turns a key's name, or else any text, into key presses.
func keystrokes(keys ...string) (presses []tea.KeyPressMsg) {
	for _, key := range keys {
		if named, ok := namedKeys[key]; ok {
			presses = append(presses, tea.KeyPressMsg(named))
			continue
		}
		for _, r := range key {
			presses = append(presses, tea.KeyPressMsg{Code: r, Text: string(r)})
		}
	}
	return presses
}

// press sends keys with no pause between them, as a fast typist would, and then waits for idle.
func (d *driver) press(keys ...string) {
	for _, key := range keystrokes(keys...) {
		d.deliver(key)
		d.model.View()
	}
	d.settle()
}

func (d *driver) screen() string { return ansi.Strip(d.model.View().Content) }

// shows lets time pass until the screen has all the words.
func (d *driver) shows(words ...string) {
	d.Helper()
	deadline := time.Now().Add(2 * time.Minute)
	for i := 0; i < len(words); i++ {
		if strings.Contains(d.screen(), words[i]) {
			continue
		}
		if time.Now().After(deadline) {
			d.Fatalf("the screen never showed %q:\n%s", words[i], d.screen())
		}
		d.pass(step)
		i = -1
	}
}

func (d *driver) lacks(word string) {
	d.Helper()
	if strings.Contains(d.screen(), word) {
		d.Fatalf("the screen shows %q:\n%s", word, d.screen())
	}
}

func (d *driver) hasQuit() bool {
	for _, msg := range d.others {
		if _, ok := msg.(tea.QuitMsg); ok {
			return true
		}
	}
	return false
}

func (d *driver) calls(matches func(ec2sim.Call) bool) (n int) {
	for _, call := range d.sim.Calls() {
		if matches(call) {
			n++
		}
	}
	return n
}

func (d *driver) nothingIsLeft() {
	d.Helper()
	if left := d.sim.Leftovers(); len(left) > 0 {
		d.Fatalf("left in the account: %v", left)
	}
}

package e2e

import (
	"io"
	"os"
	"strings"
	"sync"
	"syscall"

	"github.com/charmbracelet/x/term"
	"github.com/charmbracelet/x/vt"
	"github.com/creack/pty"
)

// terminal is a process on a real pseudo-terminal of 80x24, with an emulator to show what a user would see.
type terminal struct {
	*process
	keyboard *os.File
	modes    *term.State // before the process began
	drawing  sync.WaitGroup

	mu       sync.Mutex
	emulator *vt.Emulator
}

func (r *rig) openTerminal(line string) *terminal {
	keyboard, tty, err := pty.Open()
	check(err)
	check(pty.Setsize(tty, &pty.Winsize{Cols: 80, Rows: 24}))
	t := &terminal{
		process:  &process{t: r.t, line: line, cmd: r.command(line)},
		keyboard: keyboard, modes: must(term.GetState(keyboard.Fd())), emulator: vt.NewEmulator(80, 24),
	}
	t.cmd.Env = append(t.cmd.Env, "TERM=xterm-256color", "LANG=C.UTF-8")
	t.cmd.Stdin, t.cmd.Stdout, t.cmd.Stderr = tty, tty, tty
	t.cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true}
	check(t.cmd.Start())
	check(tty.Close())

	// Both copies end with an error: one when the process has gone, the other when its pipe is closed.
	t.drawing.Go(func() { _, _ = io.Copy(t, keyboard) })
	go func() { _, _ = io.Copy(keyboard, t.emulator) }() // the answers to the program's questions about the terminal
	r.t.Cleanup(func() {
		t.drawing.Wait()
		check(t.emulator.InputPipe().(io.Closer).Close())
		check(keyboard.Close())
		r.t.Logf("the last screen:\n%s", t.screen())
	})
	return t
}

func (t *terminal) Write(output []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.emulator.Write(output)
}

func (t *terminal) screen() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(t.emulator.String())
}

// press types the keys, and waits for the screen to show every text.
func (t *terminal) press(keys string, texts ...string) {
	t.t.Helper()
	must(t.keyboard.WriteString(keys))
	t.shows(texts...)
}

func (t *terminal) shows(texts ...string) {
	t.t.Helper()
	await(t.t, t.screen, texts...)
}

// leaves waits for the exit, after which the terminal must be as it was found.
func (t *terminal) leaves(code int) {
	t.t.Helper()
	t.exits(code)
	t.drawing.Wait()
	if alternate, hidden := t.emulator.IsAltScreen(), t.emulator.CursorHidden(); alternate || hidden {
		t.t.Errorf("alternate screen = %t and cursor hidden = %t; want neither", alternate, hidden)
	}
	if modes := must(term.GetState(t.keyboard.Fd())); *modes != *t.modes {
		t.t.Errorf("the terminal's modes went from %+v to %+v", t.modes, modes)
	}
}

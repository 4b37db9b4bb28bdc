package root

import (
	"errors"
	"fmt"
	"io"
	"os/exec"
	"sync"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// User puts the questions of background work to the person at the interface. It is a prompt.User.
type User struct {
	Model *Model
	Send  func(tea.Msg)
	// Closed ends with the interface. From then on, questions go to Afterwards.
	Closed     <-chan struct{}
	Afterwards prompt.User

	turn sync.Mutex
}

// Code opens a dialog.
func (u *User) Code(challenge prompt.Challenge) (string, error) {
	u.turn.Lock()
	defer u.turn.Unlock()
	if u.closed() {
		return u.Afterwards.Code(challenge)
	}
	codes := make(chan string, 1)
	u.Send(screen.Reply(func() tea.Cmd { return u.Model.askForCode(challenge, codes) }))
	select {
	case code, given := <-codes:
		if given {
			return code, nil
		}
	case <-u.Closed:
	}
	return "", prompt.ErrDeclined
}

// Run leaves the screen for as long as the helper runs, since there is no knowing whether it will ask anything.
func (u *User) Run(helper *exec.Cmd) error {
	u.turn.Lock()
	defer u.turn.Unlock()
	if u.closed() {
		return u.Afterwards.Run(helper)
	}
	run := &helperRun{Foreground: screen.Foreground{Cmd: helper}, ended: make(chan error, 1)}
	u.Send(screen.Reply(func() tea.Cmd { return tea.Exec(run, nil) }))
	select {
	case err := <-run.ended:
		return err
	case <-u.Closed:
		return errors.New("the interface has closed")
	}
}

func (u *User) closed() bool {
	select {
	case <-u.Closed:
		return true
	default:
		return false
	}
}

// helperRun keeps the helper's own streams.
type helperRun struct {
	screen.Foreground
	ended chan error
}

func (h *helperRun) SetStdin(io.Reader)    {}
func (h *helperRun) SetStdout(w io.Writer) { h.Terminal = w }
func (h *helperRun) SetStderr(io.Writer)   {}

func (h *helperRun) Run() error {
	fmt.Fprintln(h.Terminal, "Getting AWS credentials from the profile's credential_process…")
	h.ended <- h.Foreground.Run()
	return nil
}

// codeDialog lies over any other dialog, so that neither the user's work nor a late reply can take its place.
// It is the host of the prompt inside it.
type codeDialog struct {
	*Model
	prompt screen.Screen
	codes  chan<- string
}

func (m *Model) askForCode(challenge prompt.Challenge, codes chan<- string) tea.Cmd {
	words := fmt.Sprintf("The role %s needs a code from %s.", text.Line(challenge.Role), text.Line(challenge.Device))
	if challenge.Again {
		words = prompt.Refusal + "\n\n" + words
	}
	var code string
	m.notice = nil
	return widget.Prompt(&codeDialog{Model: m, codes: codes}, widget.Question{
		Title: "MFA code", Text: words, Label: "Code", Verb: "sign in",
		Check: func(typed string) (err error) {
			code, err = prompt.ParseCode(typed)
			return err
		},
		Answer: func(string) tea.Cmd {
			codes <- code
			return nil
		},
	})
}

func (d *codeDialog) Ask(prompt screen.Screen) { d.prompt, d.signIn = prompt, d }
func (d *codeDialog) Dismiss()                 { d.signIn = nil }

func (d *codeDialog) act(a keymap.Action) tea.Cmd {
	if a != keymap.Back {
		return d.prompt.Act(a)
	}
	d.Dismiss()
	close(d.codes)
	return nil
}

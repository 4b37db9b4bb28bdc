package envs

import (
	"context"
	"sync/atomic"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// errand is the dialog of some work on the machines. Closing it stops the work.
type errand struct {
	host   screen.Host
	title  string
	news   atomic.Pointer[string]
	result screen.Query[func() tea.Cmd]
	cancel context.CancelFunc
}

// errandWork runs in the background, and may tell how far it has come. What it returns runs in Update.
type errandWork func(ctx context.Context, tell func(string)) (finish func() tea.Cmd, err error)

func runErrand(host screen.Host, title string, work errandWork) tea.Cmd {
	ctx, cancel := context.WithCancel(host.Session().Context)
	d := &errand{host: host, title: title, cancel: cancel}
	tell := func(news string) { d.news.Store(&news) }
	tell("Connecting…")
	host.Ask(d)
	return d.result.Ask(func() (func() tea.Cmd, error) { return work(ctx, tell) }, func() tea.Cmd {
		if d.result.Err != nil {
			return nil
		}
		finish := d.result.Value
		host.Dismiss()
		return finish()
	})
}

func (d *errand) Busy() bool                  { return d.result.Loading }
func (d *errand) Act(a keymap.Action) tea.Cmd { return d.host.Decline(a) }

func (d *errand) Hints() []screen.Hint {
	if d.result.Loading {
		return []screen.Hint{{Action: keymap.Back, Label: "cancel"}}
	}
	return []screen.Hint{{Action: keymap.Back, Label: "close"}}
}

func (d *errand) Close() {
	d.cancel()
	d.result.Reset()
}

func (d *errand) View(width, _ int) paint.Block {
	width = min(width, widget.DialogWidth)
	body := paint.Block{widget.Working(*d.news.Load()).Clip(width - paint.Inset)}
	if d.result.Err != nil {
		body = widget.Problem(d.host, d.result.Err, width-paint.Inset)
	}
	box := paint.Box{Title: widget.Title(d.title), Border: paint.Accent}
	return box.Around(paint.Stack(paint.Block{nil}, body, paint.Block{nil}), width)
}

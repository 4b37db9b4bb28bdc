package root_test

import (
	"errors"
	"testing"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/ui/internal/root"
)

func TestACodeIsAskedForOverWhatTheUserIsDoing(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.build(d.core, lab)
		d.open()
		d.press("2", "D", "la")
		var code string
		var err error
		ask := func(again bool) {
			sent := make(chan tea.Msg)
			user := &root.User{Model: d.model, Send: func(msg tea.Msg) { sent <- msg }}
			go func() { code, err = user.Code(prompt.Challenge{Role: "admin", Device: "phone", Again: again}) }()
			d.deliver(<-sent)
			d.settle()
		}
		ask(false)
		d.shows("MFA code", "phone")
		d.press("123", "enter")
		d.shows("six digits")
		d.press("456", "enter")
		if code != "123456" || err != nil {
			d.Fatalf("got %q, %v", code, err)
		}
		ask(true)
		d.shows("AWS refused that code")
		d.press("esc")
		if !errors.Is(err, prompt.ErrDeclined) {
			d.Fatalf("esc gives %v", err)
		}
		d.lacks("MFA code")
		d.shows("› la")
	})
}

// partlyReadable is a store with one more record than it can read.
type partlyReadable struct{ record.Store }

func (s partlyReadable) List() ([]record.Record, error) {
	records, _ := s.Store.List()
	return records, &record.UnreadableError{Records: []record.Unreadable{{Name: "future", Format: 99}}}
}

func TestAnUnreadableRecordIsNamedAboveTheRest(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.build(d.core, lab)
		d.core.Store = partlyReadable{d.core.Store}
		d.open()
		d.press("2")
		d.shows(`Not listed: the record "future" has format 99`, "lab", "ready")
	})
}

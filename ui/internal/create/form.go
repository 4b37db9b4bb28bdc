package create

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/draft"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// form is one row for each setting. Every row has an answer from the start, so enter accepts it from anywhere.
type form struct {
	host    screen.Host
	draft   draft.Draft
	all     []*field
	fields  widget.List[*field] // those that apply
	sound   bool                // every size can be read
	problem error
	verb    string
	done    func(draft.Settings) tea.Cmd
}

func newForm(host screen.Host, d draft.Draft, taken []string, verb string, done func(draft.Settings) tea.Cmd) *form {
	f := &form{host: host, draft: d, verb: verb, done: done}
	f.fields = widget.NewList((*field).key)
	f.all = fieldsFor(&f.draft, taken)
	f.follow()
	return f
}

// follow keeps the draft, and so its price, up to date with what has been typed.
func (f *form) follow() {
	f.sound = true
	for _, field := range f.all {
		if field.store() != nil && field.size != nil && !field.size.unused() {
			f.sound = false
		}
	}
	f.fields.Set(slices.DeleteFunc(slices.Clone(f.all), func(field *field) bool {
		return field.size != nil && field.size.unused()
	}))
}

func (f *form) Typing() bool { return true }

func (f *form) Type(msg tea.Msg) tea.Cmd {
	current, _ := f.fields.Current()
	f.problem = nil
	defer f.follow()
	if current.size != nil {
		current.size.take(msg)
	} else if current.input != nil {
		current.input.Type(msg)
	} else if key, pressed := msg.(tea.KeyPressMsg); pressed {
		step := map[string]int{"left": -1, "h": -1, "right": 1, "l": 1, "space": 1}[key.String()]
		current.chosen = (current.chosen + step + len(current.options)) % len(current.options)
	}
	return nil
}

func (f *form) Act(a keymap.Action) tea.Cmd {
	f.problem = nil
	if a != keymap.Confirm {
		f.fields.Move(a)
		return nil
	}
	for _, field := range f.fields.Items() {
		f.problem = field.store()
		if f.problem != nil {
			f.fields.Select(field.key())
			return nil
		}
	}
	_, f.problem = f.draft.Checked(f.host.Session().Target.Region)
	if f.problem != nil {
		return nil
	}
	f.host.Dismiss()
	return settleVPC(f.host, f.draft, f.done)
}

func (f *form) Hints() []screen.Hint {
	return append(widget.TypingHints(f.verb),
		screen.Hint{Key: "↑↓", Label: "field"}, screen.Hint{Key: "←→", Label: "change"})
}

func (f *form) View(width, height int) paint.Block {
	const labelWidth, helpRows = 10, 2
	width = min(width, widget.DialogWidth)
	inner := width - paint.Inset
	rows := f.fields.View(inner, height-helpRows-5, func(field *field, selected bool) paint.Line {
		label := paint.Muted.Text(field.label).Left(labelWidth)
		return paint.Join(paint.Space(1), label, field.view(selected, inner-labelWidth-2))
	})
	current, _ := f.fields.Current()
	help := paint.Muted.Wrap(current.help, inner)
	if f.problem != nil {
		help = widget.Problem(f.host, f.problem, inner)
	} else if len(current.options) > 0 {
		help = paint.Muted.Wrap(current.options[current.chosen].help, inner)
	}
	title := paint.Dotted(widget.Title("New environment"), paint.Chosen.Text(text.And(text.Few(f.draft.Types, 1))))
	body := paint.Stack(paint.Block{nil}, rows, paint.Block{nil, paint.Rule(nil)}, help.Tall(max(len(help), helpRows)))
	box := paint.Box{Title: title, Border: paint.Accent}
	if f.sound {
		box.FootNote = estimate(f.draft)
	}
	return box.Around(body, width)
}

func (f *field) view(selected bool, width int) paint.Line {
	switch {
	case f.size != nil:
		return f.size.view(selected)
	case f.input != nil && selected:
		return f.input.View(width)
	case f.input != nil:
		return paint.Plain.Text(f.input.Value())
	}
	tone := paint.Plain
	if selected {
		tone = paint.Accent | paint.Bold
	}
	options := make([]paint.Line, len(f.options))
	for i, o := range f.options {
		options[i] = paint.Muted.Text("○ " + o.name)
		if i == f.chosen {
			options[i] = tone.Text("● " + o.name)
		}
	}
	if all := paint.Separated(paint.Space(2), options...); all.Width() <= width {
		return all
	}
	position := paint.Muted.Textf("  %d of %d", f.chosen+1, len(f.options))
	return paint.Join(tone.Text("‹ "+f.options[f.chosen].name+" ›"), position)
}

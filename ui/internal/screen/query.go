package screen

import tea "charm.land/bubbletea/v2"

// Reply is the message that ends work in the background. The frame calls it inside Update, where state may change.
type Reply func() tea.Cmd

// Do runs work in the background, and hands its result to then inside Update.
func Do[T any](work func() (T, error), then func(T, error) tea.Cmd) tea.Cmd {
	return func() tea.Msg {
		value, err := work()
		return Reply(func() tea.Cmd { return then(value, err) })
	}
}

// Query is a value that is read in the background. Only the latest question's reply is taken.
type Query[T any] struct {
	// Value is the last that was read. It outlasts a later failure.
	Value   T
	Known   bool
	Err     error
	Loading bool

	serial int
}

// Ask reads the value again, and afterwards calls then, which may be nil.
func (q *Query[T]) Ask(work func() (T, error), then func() tea.Cmd) tea.Cmd {
	q.serial++
	q.Loading = true
	serial := q.serial
	return Do(work, func(value T, err error) tea.Cmd {
		if serial != q.serial {
			return nil
		}
		q.Loading, q.Err = false, err
		if err == nil {
			q.Value, q.Known = value, true
		}
		if then == nil {
			return nil
		}
		return then()
	})
}

// Reset forgets the value, and any reply that is on its way.
func (q *Query[T]) Reset() { *q = Query[T]{serial: q.serial + 1} }

package prompt

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
)

func TestCode(t *testing.T) {
	for _, c := range []struct {
		typed    string
		terminal bool
		code     string
		err      error
		asks     int
	}{
		{" 123 456\r\n", true, "123456", nil, 1},
		{"12345\n\n012345\n", true, "012345", nil, 3},
		{"123", true, "", ErrDeclined, 1},
		{"123456\n", false, "", ErrNoTerminal, 0},
	} {
		var shown strings.Builder
		user := &Lines{In: strings.NewReader(c.typed), Out: &shown, Terminal: c.terminal, Interrupt: t.Context()}
		code, err := user.Code(Challenge{Device: "phone"})
		if code != c.code || !errors.Is(err, c.err) || strings.Count(shown.String(), "MFA code for phone: ") != c.asks {
			t.Errorf("%q gives %q, %v after %q", c.typed, code, err, &shown)
		}
	}
}

func TestAQuestionIsNotDrawnOverAndEndsWithAnInterrupt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		keyboard, keys := io.Pipe()
		defer keys.Close()
		user, drawn := &Lines{In: keyboard, Out: io.Discard, Terminal: true, Interrupt: ctx}, 0
		var err error
		go func() { _, err = user.Code(Challenge{}) }()
		synctest.Wait()
		user.Draw(func() { t.Error("drew over the question") })
		interrupt()
		synctest.Wait()
		user.Draw(func() { drawn++ })
		if !errors.Is(err, ErrDeclined) || drawn != 1 {
			t.Errorf("after the interrupt: %v, and %d drawn", err, drawn)
		}
	})
}

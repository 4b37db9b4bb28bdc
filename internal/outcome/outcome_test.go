package outcome

import (
	"errors"
	"fmt"
	"io"
	"testing"
)

func TestExplain(t *testing.T) {
	unbuilt := With(Usagef("lab is not fully built"), "finish it first with: %s", Resume("lab"))
	either := With(io.EOF, "Try %s, or %s.", Start("lab"), Run(VerbMatrix, "a b"))
	asKey := func(c Command) string { return "<" + string(c.Verb) + ">" }
	for _, c := range []struct {
		err   error
		voice Voice
		want  string
	}{
		{unbuilt, Typed, "lab is not fully built; finish it first with: zonedeck resume lab"},
		{unbuilt, TypedInDemo, "lab is not fully built; finish it first with: zonedeck --demo resume lab"},
		{fmt.Errorf("stop: %w", unbuilt), asKey, "stop: lab is not fully built; finish it first with: <resume>"},
		{
			fmt.Errorf("%w\nAll is left", unbuilt), asKey,
			"lab is not fully built\nAll is left\nFinish it first with: <resume>",
		},
		{errors.Join(either, either), Typed, "EOF\nEOF\nTry zonedeck start lab, or zonedeck matrix 'a b'."},
		{With(errors.New("a tag says zonedeck delete x"), "It is 100%s."), TypedInDemo,
			"a tag says zonedeck delete x\nIt is 100%s."},
	} {
		if got := Explain(c.err, c.voice); got != c.want {
			t.Errorf("got  %q\nwant %q", got, c.want)
		}
	}
}

func TestARemedyKeepsTheChain(t *testing.T) {
	err := With(Wrap(Remains, io.EOF), "Finish it with: %s", Delete("lab"))
	if !errors.Is(err, io.EOF) || Of(err) != Remains || Remedies(err)[0].Commands[0].Verb != VerbDelete {
		t.Errorf("lost the cause, the outcome or the remedy: %#v", err)
	}
}

package text

import (
	"strings"
	"testing"
	"time"
)

func TestWording(t *testing.T) {
	for _, test := range [][2]string{
		{Clean("a\x1b[31mb\x1b]52;c;ZQ==\a\r\n\tc\u009b\u202e"), "ab\n\tc"},
		{Line(" a\n\tb\x00 "), "a b"},
		{And(nil), ""}, {Or([]string{"a"}), "a"}, {And([]string{"a", "b", "c"}), "a, b and c"},
		{And(Few([]string{"a", "b"}, 1)), "a and b"}, {And(Few([]string{"a", "b", "c"}, 1)), "a and 2 more"},
		{Count(1, "zone"), "1 zone"}, {Count(0, "zone"), "0 zones"},
		{Span(-time.Second), "0s"}, {Span(59 * time.Second), "59s"}, {Span(119 * time.Second), "1m"},
		{Span(8 * time.Hour), "8h"}, {Span(185 * time.Minute), "3h05m"}, {Span(52 * time.Hour), "2d4h"},
		{Dollars(nil), "unknown"}, {Dollars(new(0.0)), "$0.00"}, {Dollars(new(0.00001)), "<$0.0001"},
		{Dollars(new(0.0104)), "$0.0104"}, {Dollars(new(98.32)), "$98.32"},
		{Bill(nil), "unknown"}, {Bill(new(0.0)), "$0.00"}, {Bill(new(0.004)), "<$0.01"}, {Bill(new(0.0204)), "$0.02"},
		{ShortZone("us-west-2a"), "2a"}, {ShortZone("us-gov-east-1b"), "1b"},
		{ShortZone("us-west-2-lax-1a"), "lax-1a"}, {ShortZone("any"), "any"},
	} {
		if test[0] != test[1] {
			t.Errorf("got %q, want %q", test[0], test[1])
		}
	}
}

func TestAStrayByteCostsAtMostItsLine(t *testing.T) {
	for b := range 256 {
		for _, stray := range []string{string([]byte{byte(b)}), string([]byte{0x1b, byte(b)}), string(rune(b))} {
			got := Clean("Booting\nnoise" + stray + "\nKernel panic\n")
			if !strings.HasPrefix(got, "Booting\nnoise") || !strings.HasSuffix(got, "\nKernel panic\n") {
				t.Errorf("after %q: got %q", stray, got)
			}
		}
	}
}

// Package text words and cleans what zonedeck shows, the same way in every front end.
package text

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/charmbracelet/x/ansi"
)

// Clean removes escape sequences and control characters, keeping line breaks and tabs.
// It takes each line by itself, so that a sequence that never ends cannot swallow the rest.
func Clean(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = cleanLine(line)
	}
	return strings.Join(lines, "\n")
}

func cleanLine(line string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, ansi.Strip(line))
}

// Line is Clean for text that must stay on one line.
func Line(s string) string { return strings.Join(strings.Fields(Clean(s)), " ") }

// And joins items as "a, b and c".
func And(items []string) string { return join(items, " and ") }

// Or joins items as "a, b or c".
func Or(items []string) string { return join(items, " or ") }

func join(items []string, last string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + last + items[len(items)-1]
}

// Few shortens a list to at most limit items and a count of the rest.
func Few(items []string, limit int) []string {
	if len(items) <= limit+1 {
		return items
	}
	return append(items[:limit:limit], fmt.Sprintf("%d more", len(items)-limit))
}

// Count gives "1 zone" or "3 zones".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return strconv.Itoa(n) + " " + noun + "s"
}

// Span gives a duration in its two largest units, such as "45s", "12m", "3h05m" or "2d4h".
func Span(d time.Duration) string {
	seconds := max(int(d.Round(time.Second).Seconds()), 0)
	minutes, hours := seconds/60, seconds/3600
	switch {
	case minutes == 0:
		return fmt.Sprintf("%ds", seconds)
	case hours == 0:
		return fmt.Sprintf("%dm", minutes)
	case hours < 24 && minutes%60 == 0:
		return fmt.Sprintf("%dh", hours)
	case hours < 24:
		return fmt.Sprintf("%dh%02dm", hours, minutes%60)
	}
	return fmt.Sprintf("%dd%dh", hours/24, hours%24)
}

// Dollars gives a price in US dollars, or "unknown" for nil. Small ones keep enough digits to be compared.
func Dollars(amount *float64) string {
	switch {
	case amount == nil:
		return "unknown"
	case *amount > 0 && *amount < 0.0001:
		return "<$0.0001"
	case *amount > 0 && *amount < 0.1:
		return fmt.Sprintf("$%.4f", *amount)
	}
	return fmt.Sprintf("$%.2f", *amount)
}

// Bill gives what has been spent, to the cent, or "unknown" for nil.
func Bill(amount *float64) string {
	switch {
	case amount == nil:
		return "unknown"
	case *amount > 0 && *amount < 0.01:
		return "<$0.01"
	}
	return fmt.Sprintf("$%.2f", *amount)
}

// Number writes a value with no needless decimals.
func Number(v float64) string { return strconv.FormatFloat(v, 'f', -1, 64) }

// ShortZone drops the region from a zone's name: "2a" for us-west-2a, "lax-1a" for us-west-2-lax-1a.
func ShortZone(name string) string {
	digit := strings.IndexFunc(name, unicode.IsDigit)
	if digit < 0 {
		return name
	}
	if rest, local := strings.CutPrefix(strings.TrimLeftFunc(name[digit:], unicode.IsDigit), "-"); local {
		return rest
	}
	return name[digit:]
}

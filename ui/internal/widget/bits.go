package widget

import (
	"strconv"
	"strings"
	"time"

	"charm.land/bubbles/v2/spinner"

	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
)

// Frame is how often an animation moves.
const Frame = 100 * time.Millisecond

// Spinner is the present frame of the sign for work under way.
func Spinner() paint.Line {
	frames := spinner.MiniDot.Frames
	return paint.Accent.Text(frames[time.Now().UnixMilli()/Frame.Milliseconds()%int64(len(frames))])
}

// Working is a spinner with words.
func Working(what string) paint.Line { return paint.Join(Spinner(), paint.Muted.Text(" "+what)) }

// Title is the text at the top of a box.
func Title(s string) paint.Line { return (paint.Accent | paint.Bold).Text(s) }

// Bar shows how much of a job is done.
func Bar(tone paint.Style, done, total, width int) paint.Line {
	filled := width * done / max(total, 1)
	return paint.Join(tone.Repeat("━", filled), paint.Faint.Repeat("─", width-filled))
}

// Fact is a label, in a column of the given width, with wrapped text beside it.
func Fact(label string, column int, tone paint.Style, value string, width int) paint.Block {
	return paint.Hang(paint.Muted.Text(label).Left(column), tone.Wrap(value, width-column))
}

// Marked is wrapped text behind a one-cell sign, both in one tone.
func Marked(tone paint.Style, sign, message string, width int) paint.Block {
	return paint.Hang((tone | paint.Bold).Text(sign+" "), tone.Wrap(message, width-2))
}

// Problem shows an error: its first line stands out, and the advice that follows is plain.
func Problem(host screen.Host, err error, width int) paint.Block {
	cause, advice, advised := strings.Cut(host.Explain(err), "\n")
	block := Marked(paint.Bad, "✗", cause, width)
	if advised {
		block = append(block, paint.Hang(paint.Space(2), paint.Plain.Wrap(advice, width-2))...)
	}
	return block
}

// Offer is a key and what it would do, for a screen with nothing else to show.
func Offer(key, what string) paint.Line {
	return paint.Join(Title(key).Left(max(len(key), 1)+2), paint.Plain.Text(what))
}

// Age is a time gone by, in words that stay true between slow redraws.
func Age(since time.Time) string {
	if age := time.Since(since); age >= time.Minute {
		return text.Span(age)
	}
	return "<1m"
}

// Ago is Age for a sentence.
func Ago(since time.Time) string {
	if time.Since(since) < time.Minute {
		return "just now"
	}
	return Age(since) + " ago"
}

// Thousands writes 1163 as 1,163.
func Thousands(n int) string {
	digits := strconv.Itoa(n)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// ShortZones lists zones without their region.
func ShortZones(zones []string) string {
	short := make([]string, len(zones))
	for i, zone := range zones {
		short[i] = text.ShortZone(zone)
	}
	return strings.Join(short, " ")
}

// PaneWidth is the width of the detail pane at the right of a page, or 0 if there is no room for one.
func PaneWidth(width int) int {
	const leastPage = 130
	if width < leastPage {
		return 0
	}
	return min(width*3/10, 56)
}

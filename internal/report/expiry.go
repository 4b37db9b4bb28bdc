package report

import (
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// ExpiresIn says how far off the deadline is: "in 3h05m", "12m ago" or "never".
func ExpiresIn(r *record.Record, now time.Time) string {
	switch {
	case r.Expires.IsZero():
		return "never"
	case r.PastDeadline(now):
		return text.Span(now.Sub(r.Expires)) + " ago"
	}
	return "in " + text.Span(r.Expires.Sub(now))
}

// Expiry is ExpiresIn with the day and the local time, for where there is room.
func Expiry(r *record.Record, now time.Time) string {
	when := r.Expires.Local().Format("Mon 15:04 MST")
	switch {
	case r.Goal == record.Down:
		return "none"
	case r.Expires.IsZero():
		return "none: it runs until it is deleted"
	case r.PastDeadline(now):
		return "passed on " + when
	}
	return fmt.Sprintf("%s, on %s", ExpiresIn(r, now), when)
}

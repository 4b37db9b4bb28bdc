package spec

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// Duration is a time.Duration that is written as text, such as "8h".
type Duration time.Duration

const (
	day         = 24 * time.Hour
	minDuration = Duration(time.Second)
	// maxDuration keeps sums of durations, and the dates made from them, far from overflow.
	maxDuration = Duration(3650 * day)
)

var leadingDays = regexp.MustCompile(`^([0-9.]+)d(.*)$`)

// ParseDuration reads a Go duration that may start with days, such as "90m" or
// "1d12h". The result is at least a second and at most ten years.
func ParseDuration(text string) (Duration, error) {
	days, rest := "0", strings.Join(strings.Fields(strings.ToLower(text)), "")
	if m := leadingDays.FindStringSubmatch(rest); m != nil {
		days, rest = m[1], "0s"+m[2]
	}
	daysAsHours, daysErr := time.ParseDuration(days + "h")
	remainder, restErr := time.ParseDuration(rest)
	if daysErr != nil || restErr != nil {
		return 0, fault.New(fault.Quote(text)+" is not a duration",
			"write a number and a unit, such as 90m, 8h or 2d")
	}
	// Clamping each part first keeps the sum from wrapping round into the allowed range.
	d := Duration(min(daysAsHours, time.Duration(maxDuration)/24+1)*24 + min(remainder, time.Duration(maxDuration)+1))
	if err := d.outOfRange(fault.Quote(text)); err != nil {
		return 0, err
	}
	return d, nil
}

func (d Duration) outOfRange(shown string) *fault.Error {
	if d < minDuration || d > maxDuration {
		return fault.New(shown+" is out of range",
			fmt.Sprintf("give a duration from %s to %s", minDuration, maxDuration))
	}
	return nil
}

// String leaves out the units that are zero: "8h", "1h30m", "2d".
func (d Duration) String() string {
	rest := time.Duration(d)
	if rest <= 0 {
		return rest.String()
	}
	var b strings.Builder
	for _, unit := range []struct {
		size   time.Duration
		symbol string
	}{{day, "d"}, {time.Hour, "h"}, {time.Minute, "m"}} {
		if rest >= unit.size {
			fmt.Fprintf(&b, "%d%s", rest/unit.size, unit.symbol)
			rest %= unit.size
		}
	}
	if rest > 0 {
		b.WriteString(rest.String())
	}
	return b.String()
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	*d, err = ParseDuration(string(text))
	return err
}

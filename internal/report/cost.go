package report

import (
	"fmt"
	"time"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Cost is an environment's estimate in US dollars. A figure is nil where it is unknown.
type Cost struct {
	PerHour, SoFar *float64
	// mayHaveEnded is set if nobody has looked at the machines since their deadline.
	mayHaveEnded bool
}

// CostOf estimates an environment's cost at a moment.
func CostOf(r *record.Record, now time.Time) Cost {
	return Cost{r.PerHour(now), r.SoFar(now), r.MayHaveEnded(now)}
}

// Rate is the cost of an hour, for a column: always to the cent, so that the figures line up.
func (c Cost) Rate() string { return text.Bill(c.PerHour) }

// Spent is the cost so far, for a column.
func (c Cost) Spent() string { return text.Bill(c.SoFar) }

// String gives both figures, or why there are none.
func (c Cost) String() string {
	if c.mayHaveEnded {
		return "unknown: nobody has seen the machines end; " + c.Spent() + " if they did so on time"
	}
	if c.PerHour == nil {
		return "unknown: a machine's price has not been read"
	}
	return fmt.Sprintf("about %s an hour; so far %s", text.Dollars(c.PerHour), c.Spent())
}

// Brief is String where room is short.
func (c Cost) Brief() string {
	if c.PerHour == nil && c.SoFar == nil {
		return "unknown"
	}
	return fmt.Sprintf("%s an hour, %s so far", text.Dollars(c.PerHour), c.Spent())
}

// Total is a sum of costs, which leaves out those that are unknown.
type Total struct {
	Dollars float64
	Unknown int // how many were left out
}

// Add takes in one figure.
func (t *Total) Add(dollars *float64) {
	if dollars == nil {
		t.Unknown++
		return
	}
	t.Dollars += *dollars
}

// String never lets a part pass for the whole.
func (t Total) String() string {
	switch {
	case t.Unknown == 0:
		return text.Bill(&t.Dollars)
	case t.Dollars < 0.01:
		return "unknown"
	}
	return "over " + text.Bill(&t.Dollars)
}

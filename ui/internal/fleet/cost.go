package fleet

import (
	"time"

	"github.com/zonedeck/zonedeck/internal/report"
)

// Cost sums what the environments cost an hour, and what they have cost until now.
func (f *Fleet) Cost() (perHour, soFar report.Total) {
	now := time.Now()
	for _, e := range f.entries {
		if e.ID != "" && !e.Gone() {
			cost := report.CostOf(&e.Record, now)
			perHour.Add(cost.PerHour)
			soFar.Add(cost.SoFar)
		}
	}
	return perHour, soFar
}

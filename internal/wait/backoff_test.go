package wait

import (
	"testing"
	"testing/synctest"
	"time"
)

func TestPausesGrowToTheLimitWithJitter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		one, other, step := NewBackoff("one", time.Second, time.Minute), NewBackoff("other", time.Second,
			time.Minute), time.Second
		for range 20 {
			pause := one.Next()
			if pause < step/2 || pause > step || pause == other.Next() {
				t.Fatalf("a pause of %v at a step of %v, or one that two callers share", pause, step)
			}
			step = min(step*3/2, time.Minute)
		}
	})
}

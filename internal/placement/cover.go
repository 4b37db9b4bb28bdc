package placement

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/text"
)

const (
	defaultCover = 3
	leastCover   = 2
)

func (c *chooser) cover() (Choice, error) {
	pins := slices.Clone(c.Placement.Zones)
	for _, d := range c.Demands {
		pins = append(pins, d.Pins...)
	}
	slices.Sort(pins)
	pins = slices.Compact(pins)

	count := c.Placement.Count
	switch {
	case len(c.usable) < leastCover:
		return Choice{}, fmt.Errorf(
			"cover needs at least %d zones and %s has %d that can be used; use placement.strategy: single",
			leastCover, c.matrix.Region, len(c.usable))
	case count == 0 && len(c.Placement.Zones) >= leastCover:
		count = len(pins)
	case count == 0:
		count = max(defaultCover, len(pins))
	case count < len(pins):
		return Choice{}, fmt.Errorf("placement.count is %d but %d zones are pinned (%s); raise the count or drop a pin",
			count, len(pins), text.And(pins))
	}
	count = min(count, len(c.usable))

	everywhere := c.choiceAmong(c.usable)
	sets := c.covers(everywhere, pins, count)
	if len(sets) == 0 {
		return Choice{}, c.explainNoCover(everywhere, pins, count)
	}
	slices.SortFunc(sets, func(a, b []string) int { return bytes.Compare(c.shuffleKey(a), c.shuffleKey(b)) })
	zones := slices.MinFunc(sets, func(a, b []string) int { return c.compare(everywhere, a, b) })
	choice := c.choiceAmong(zones)
	choice.Reason = "Cover: " + text.And(zones) + " together offer every pool."
	return choice, nil
}

// shuffleKey orders sets by the environment's name, so that environments spread
// over a region while each one gets the same answer every time.
func (c *chooser) shuffleKey(zones []string) []byte {
	sum := sha256.Sum256([]byte(c.Name + " " + strings.Join(zones, " ")))
	return sum[:]
}

// covers lists every set of count zones that holds the pins and gives each pool a place.
func (c *chooser) covers(everywhere Choice, pins []string, count int) [][]string {
	var sets [][]string
	var grow func(set, rest []string)
	grow = func(set, rest []string) {
		if len(set) == count {
			if _, ok := everywhere.scoreIn(set, AnySlot); ok {
				sets = append(sets, slices.Sorted(slices.Values(set)))
			}
			return
		}
		for i, zone := range rest {
			grow(append(slices.Clip(set), zone), rest[i+1:])
		}
	}
	grow(pins, where(c.usable, func(zone string) bool { return !slices.Contains(pins, zone) }))
	return sets
}

func (c *chooser) explainNoCover(everywhere Choice, pins []string, count int) error {
	// Every pool has a place in some usable zone, so all of them together always do.
	enough := count + 1
	sets := c.covers(everywhere, pins, enough)
	for len(sets) == 0 {
		enough++
		sets = c.covers(everywhere, pins, enough)
	}
	including := ""
	if len(pins) > 0 {
		including = " that include " + text.And(pins)
	}
	return fmt.Errorf("no %d zones%s offer a type of every pool:\n%s\n"+
		"placement.count: %d would do, as would the zones %s",
		count, including, c.whereOffered(), enough, text.And(sets[0]))
}

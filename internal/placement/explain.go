package placement

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/text"
)

func typeList(d Demand) string { return text.Or(text.Few(d.Types, 3)) }

func (c *chooser) refusePin(pin, why string) error {
	if working := c.qualifying(); len(working) > 0 {
		return fmt.Errorf("the pinned zone %s %s; %s would work", pin, why, text.Or(working))
	}
	return fmt.Errorf("the pinned zone %s %s, and no one zone offers every pool:\n%s", pin, why, c.whereOffered())
}

func (c *chooser) explainNowhere(d Demand) error {
	unpinned := d
	unpinned.Pins = nil
	if elsewhere := c.zonesFor(unpinned); len(elsewhere) > 0 {
		return fmt.Errorf("pool %s is pinned to %s, where %s is not offered; %s would work",
			d.Pool, text.And(d.Pins), typeList(d), text.Or(elsewhere))
	}
	err := fmt.Errorf("no usable zone of %s offers %s:\n%s", c.matrix.Region, typeList(d), c.whereOffered())
	return outcome.With(err, "Find a region that does: %s",
		outcome.Run(outcome.VerbMatrix, d.Types[0], "--all-regions"))
}

func (c *chooser) explainNoCommonZone() error {
	if working := c.qualifying(); len(working) > 0 {
		return fmt.Errorf("the pins leave no zone that all pools share; "+
			"%s would work for all of them, or use placement.strategy: cover", text.Or(working))
	}
	return errors.New("no zone of " + c.matrix.Region + " offers a type of every pool:\n" + c.whereOffered() +
		"\nuse placement.strategy: cover to span zones, add alternative types, or try another region")
}

// whereOffered gives a line for each pool's types with the zones that offer them.
func (c *chooser) whereOffered() string {
	const typesPerPool = 6
	var lines []string
	for _, d := range c.Demands {
		for _, name := range d.Types[:min(len(d.Types), typesPerPool)] {
			lines = append(lines, fmt.Sprintf("  %s (pool %s): %s", name, d.Pool, c.zonesWithState(name)))
		}
		if rest := len(d.Types) - typesPerPool; rest > 0 {
			lines = append(lines,
				fmt.Sprintf("  %d more types (pool %s): %s", rest, d.Pool, c.zonesWithState(d.Types[typesPerPool:]...)))
		}
	}
	return strings.Join(lines, "\n")
}

func (c *chooser) zonesWithState(types ...string) string {
	zones := c.matrix.ZonesOffering(types...)
	for i, name := range zones {
		if zone, _ := c.matrix.Zone(name); !zone.Usable() {
			zones[i] += " (" + string(zone.State) + ")"
		} else if c.excluded(zone) {
			zones[i] += " (excluded)"
		} else if lack := c.Borrowing.Lack(name); lack != "" {
			zones[i] += " (" + lack + ")"
		}
	}
	return cmp.Or(strings.Join(zones, ", "), "no standard zone")
}

func (c *chooser) explainSingle(choice Choice) string {
	zone, byName := choice.Zones[0], slices.Min(choice.Allowed)
	if choice.Pinned && len(choice.Allowed) == 1 {
		return "Pinned: " + zone + ". It never moves."
	}
	why := fmt.Sprintf("first of %d", len(choice.Allowed))
	score, _ := choice.scoreIn([]string{zone}, AnySlot)
	scoreByName, _ := choice.scoreIn([]string{byName}, AnySlot)
	scoreOfLast, _ := choice.scoreIn(choice.Allowed[len(choice.Allowed)-1:], AnySlot)
	switch {
	case score.Rank < 0:
		why = "where you hold a reservation"
	case len(choice.Allowed) == 1:
		why = "the only zone that qualifies"
	case score.Rank < scoreByName.Rank:
		why = "which offers the preferred type"
	case score.PerHour < scoreOfLast.PerHour && scoreOfLast.Doubts == 0:
		why = fmt.Sprintf("the cheapest of %d", len(choice.Allowed))
	case score.Doubts < scoreOfLast.Doubts:
		why = "the cheapest that was not recently full"
	case zone != byName && c.refusedPools(choice, []string{byName}) > 0:
		why = "as " + byName + " recently had no capacity"
	}
	if choice.Pinned {
		return fmt.Sprintf("Among your pins: %s, %s.", zone, why)
	}
	reason := fmt.Sprintf("Automatic: %s, %s.", zone, why)
	for _, z := range c.matrix.Zones {
		if missing := c.lacking(z.Name); z.Usable() && len(missing) > 0 {
			return fmt.Sprintf("%s %s does not offer %s.", reason, z.Name, text.Or(missing))
		} else if z.Standard() && !z.Usable() {
			return fmt.Sprintf("%s %s is %s.", reason, z.Name, z.State)
		}
	}
	return reason
}

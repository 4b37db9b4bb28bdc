package widget

import (
	"maps"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
)

// Card is what there is to say about one zone.
type Card struct {
	Tone     paint.Style
	Sign     paint.Line
	Verdict  string
	Machines report.Groups
}

// ZoneCards draws a row of cards, one for each of a plan's standard zones.
// The caller describes those that the plan may use.
func ZoneCards(plan *record.Plan, width int, describe func(zone string) Card) paint.Block {
	const narrowest = 10
	zones := slices.Concat(plan.Choice.Allowed, slices.Collect(maps.Keys(plan.Unqualified)))
	slices.Sort(zones)
	if len(zones) == 0 || plan.ZoneLeftToAWS || width/len(zones) < narrowest {
		return nil
	}
	each, rows := width/len(zones), 1+min(max(len(plan.Pools), 1), 2)
	cards := make([]paint.Block, len(zones))
	for i, zone := range zones {
		card := Card{Tone: paint.Faint, Sign: paint.Faint.Text("·"), Verdict: plan.Unqualified[zone]}
		if card.Verdict == "" {
			card = describe(zone)
		}
		name := zone
		if len(name)+8 > each {
			name = text.ShortZone(zone)
		}
		box, inner, ink := paint.Box{Border: card.Tone, Flush: each < 17}, each-paint.Inset, card.Tone
		if box.Flush {
			inner = each - 2
		}
		if ink == paint.Faint {
			ink = paint.Muted
		}
		box.Title = paint.Join(card.Sign, (ink | paint.Bold).Text(" "+name))
		body := ink.Wrap(card.Verdict, inner)
		for _, machines := range wordGroups(card.Machines) {
			body = append(body, paint.Muted.Text(machines))
		}
		cards[i] = box.Draw(body.Clip(inner, rows), each, rows+2)
	}
	return paint.Beside(cards...)
}

// Standby is the card of a zone that a plan may use, but is not launching in.
func Standby(plan *record.Plan) Card {
	card := Card{Tone: paint.Faint, Sign: paint.Muted.Text("○"), Verdict: "network only"}
	if plan.Choice.Strategy == spec.Single {
		card.Verdict = "fallback"
	}
	return card
}

// Machines lays out a count, as in "2 × g5.xlarge, m5.large".
func Machines(groups report.Groups) string { return strings.Join(wordGroups(groups), ", ") }

func wordGroups(groups report.Groups) []string {
	words := make([]string, len(groups))
	for i, group := range groups {
		words[i] = group.Type
		if group.Count > 1 {
			words[i] = Thousands(group.Count) + " × " + group.Type
		}
	}
	return words
}

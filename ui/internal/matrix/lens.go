package matrix

import (
	"fmt"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/draft"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// lens is what the cells show.
type lens int

const (
	offeredLens lens = iota
	spotLens
	reservedLens
	scoreLens
	lensCount
)

func (l lens) String() string {
	return [...]string{"Instance types", "Spot prices", "Your reservations", "Spot placement scores"}[l]
}

// cellWidth is the least that the lens's cells can be read in.
func (l lens) cellWidth() int {
	if l == spotLens {
		return 7
	}
	return 4
}

var (
	offeredMark    = paint.Good.Text("✓")
	notOfferedMark = paint.Faint.Text("·")
	unknownMark    = paint.Warn.Text("?")
	noValueMark    = paint.Muted.Text("–")
	loadingMark    = paint.Faint.Text("…")
)

// scores are AWS's answer about one set of types, by zone ID.
type scores struct {
	types  []string
	byZone map[string]int
}

func (m *Screen) nextLens() tea.Cmd {
	m.lens = (m.lens + 1) % lensCount
	m.followPrices()
	if m.spotPrices.Known || m.spotPrices.Loading {
		return nil
	}
	return m.askSpotPrices()
}

// askSpotPrices reads them only for someone who has wanted them, since they run to many pages.
func (m *Screen) askSpotPrices() tea.Cmd {
	if m.lens != spotLens && !m.spotPrices.Known {
		return nil
	}
	s := m.host.Session()
	return m.spotPrices.Ask(func() (map[placement.Slot]float64, error) {
		return s.Engine.SpotPrices(s.Context, s.Target, nil)
	}, func() tea.Cmd {
		m.followPrices()
		return nil
	})
}

func (m *Screen) askScores() tea.Cmd {
	s, types, count := m.host.Session(), draft.TypesOf(m.verdict.demands), 0
	for _, d := range m.verdict.demands {
		count += d.Count
	}
	switch {
	case m.scores.Loading: // a second request would count against the cap
		return m.host.Warn("Still waiting for the scores.")
	case len(types) == 0:
		return m.host.Warn("The file's pools have no types to score yet.")
	}
	m.scores.Reset()
	return m.scores.Ask(func() (scores, error) {
		byZone, err := s.Engine.SpotScores(s.Context, s.Target, types, count)
		return scores{types, byZone}, err
	}, nil)
}

func (m *Screen) cell(name string, z placement.Zone, width int) paint.Line {
	slot := placement.Slot{Zone: z.Name, Type: name}
	switch {
	case m.blind():
		return unknownMark
	case !m.matrix().Offered(name, z.Name):
		return notOfferedMark
	case m.lens == spotLens:
		return m.spotCell(slot)
	case m.lens == reservedLens:
		return m.reservedCell(slot)
	case m.lens == scoreLens:
		return m.scoreCell(name, z)
	}
	if refusal, refused := m.refusal(slot); refused {
		return refusedMark(refusal, width)
	}
	if !z.Usable() {
		return offeredMark.In(paint.Muted)
	}
	return offeredMark
}

// refusal returns the latest time that the slot had no capacity.
func (m *Screen) refusal(slot placement.Slot) (latest placement.Refusal, found bool) {
	for _, r := range m.refusals.Value {
		if r.Slot == slot && r.At.After(latest.At) {
			latest, found = r, true
		}
	}
	return latest, found
}

func refusedMark(r placement.Refusal, width int) paint.Line {
	age := fmt.Sprintf("%dm", max(int(time.Since(r.At).Minutes()), 1))
	if width > len(age)+3 {
		age = " " + age
	}
	return paint.Join((paint.Bad | paint.Bold).Text("!"), paint.Bad.Text(age))
}

func (m *Screen) spotCell(slot placement.Slot) paint.Line {
	price, known := m.spotPrices.Value[slot]
	if !known {
		return missing(m.spotPrices.Loading)
	}
	tone := paint.Good | paint.Bold
	for _, z := range m.matrix().Zones {
		other, known := m.spotPrices.Value[placement.Slot{Zone: z.Name, Type: slot.Type}]
		if known && z.Usable() && other < price {
			tone = paint.Plain
		}
	}
	return tone.Text(hourly(price))
}

func (m *Screen) reservedCell(slot placement.Slot) paint.Line {
	if !m.reservations.Known {
		return missing(m.reservations.Loading)
	}
	if free, held := m.reserved(slot); held {
		return (paint.Good | paint.Bold).Text(strconv.Itoa(free))
	}
	return noValueMark
}

func (m *Screen) reserved(slot placement.Slot) (free int, held bool) {
	for _, r := range m.reservations.Value {
		if r.Slot == slot {
			free, held = free+r.Free, true
		}
	}
	return free, held
}

func (m *Screen) scoreCell(name string, z placement.Zone) paint.Line {
	score, known := m.scores.Value.byZone[z.ID]
	switch {
	case !slices.Contains(m.scores.Value.types, name):
		return noValueMark
	case !known:
		return unknownMark
	case score >= 7:
		return (paint.Good | paint.Bold).Text(strconv.Itoa(score))
	}
	return paint.Warn.Text(strconv.Itoa(score))
}

func missing(loading bool) paint.Line {
	if loading {
		return loadingMark
	}
	return unknownMark
}

// hourly has one precision, so that the figures of a column line up.
func hourly(dollars float64) string { return strconv.FormatFloat(dollars, 'f', 3, 64) }

func (m *Screen) legend() paint.Line {
	entry := func(mark paint.Line, meaning string) paint.Line {
		return paint.Join(mark, paint.Muted.Text(" "+meaning))
	}
	notOffered, unknown := entry(notOfferedMark, "not offered"), entry(unknownMark, "unknown")
	refused := entry(paint.Bad.Text("!"), "refused lately")
	return paint.Separated(paint.Space(2), [][]paint.Line{
		offeredLens:  {entry(offeredMark, "offered"), notOffered, refused, unknown},
		spotLens:     {paint.Muted.Text("$ an hour"), (paint.Good | paint.Bold).Text("cheapest"), notOffered, unknown},
		reservedLens: {entry(paint.Good.Text("2"), "free"), entry(noValueMark, "none held"), notOffered, unknown},
		scoreLens:    {paint.Muted.Text("1 poor to 10 likely"), entry(noValueMark, "not asked"), notOffered},
	}[m.lens]...)
}

// lensNote says what keeps the cells from being filled, or how to read them. It is empty if there is nothing to say.
func (m *Screen) lensNote(width int) paint.Block {
	const fairScoreNeeds = 3
	unknown := func(err error) paint.Block {
		return widget.Marked(paint.Warn, "?", "Unknown: "+m.host.Explain(err), width)
	}
	switch {
	case m.lens == spotLens && m.spotPrices.Loading:
		return paint.Block{widget.Working("Reading spot prices…")}
	case m.lens == spotLens && m.spotPrices.Err != nil:
		return unknown(m.spotPrices.Err)
	case m.lens == reservedLens && m.reservations.Err != nil:
		return unknown(m.reservations.Err)
	case m.lens != scoreLens || len(m.verdict.demands) == 0:
		return nil
	case m.scores.Loading:
		return paint.Block{widget.Working("Asking for scores…")}
	case m.scores.Err != nil:
		return unknown(m.scores.Err)
	}
	types := draft.TypesOf(m.verdict.demands)
	note := fmt.Sprintf("%s asks AWS, which caps how often, to score %s.",
		m.host.Key(keymap.Confirm), text.Or(text.Few(types, 1)))
	if slices.Equal(types, m.scores.Value.types) {
		note = "How likely a spot request for " + text.Or(text.Few(types, 2)) + " is to succeed."
	}
	if len(types) < fairScoreNeeds {
		note += " Fewer than three types always score low."
	}
	return widget.Marked(paint.Muted, "i", note, width)
}

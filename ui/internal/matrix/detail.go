package matrix

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/ui/internal/paint"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

// detail describes a type in plain words.
func (m *Screen) detail(t *placement.InstanceType, width int) paint.Block {
	const column = 11
	var facts paint.Block
	add := func(label, value string) {
		if value != "" {
			facts = append(facts, widget.Fact(label, column, paint.Plain, value, width)...)
		}
	}
	add(acceleratorLabel(t.Accelerator), acceleratorInWords(t.Accelerator))
	processor := strings.TrimSpace(t.CPUMaker + " " + string(t.Architecture))
	add("Processor", text.Count(t.VCPUs, "vCPU")+", "+processor)
	add("Memory", text.Number(t.MemoryGiB())+" GiB")
	add("Disk", diskInWords(t))
	add("Network", t.Network)
	add("On-demand", m.priceInWords(t.Name))
	if quota, ok := placement.VCPUQuota(t.Name, false); ok {
		add("Quota", quota.Class)
	}
	add("Also", strings.Join(traits(t), ", "))

	zones := paint.Block{paint.Rule(paint.Muted.Text("Zones"))}
	for _, z := range m.matrix().Zones {
		zones = append(zones, m.zoneInWords(t.Name, z, width)...)
	}
	return paint.Paragraphs(facts, zones, m.bargains(t, width))
}

// bargains lists the cheapest types that cost less than t, and are no smaller in any way.
func (m *Screen) bargains(t *placement.InstanceType, width int) paint.Block {
	const most = 5
	prices := m.prices.Value
	var found []*placement.InstanceType
	for i := range m.sorted {
		o := &m.sorted[i]
		if asBig(o, t) && prices[o.Name] > 0 && prices[o.Name] < prices[t.Name] {
			found = append(found, o)
		}
	}
	if len(found) == 0 {
		return nil
	}
	slices.SortStableFunc(found, func(a, b *placement.InstanceType) int {
		return cmp.Compare(prices[a.Name], prices[b.Name])
	})
	block := paint.Block{paint.Rule(paint.Muted.Text("As big, for less"))}
	for _, o := range found[:min(len(found), most)] {
		name := paint.Plain.Text(o.Name).Left(max(len(o.Name)+1, leastNameWidth))
		name = paint.Join(name, paint.Accent.Text(o.Accelerator.Model))
		block = append(block, paint.Spread(name, paint.Good.Text(text.Dollars(prices.Of(o.Name))), width))
	}
	return block
}

// asBig reports whether other could stand in for t.
func asBig(other, t *placement.InstanceType) bool {
	has, wanted := other.Accelerator, t.Accelerator
	return other.Architecture == t.Architecture && other.Burstable == t.Burstable &&
		other.VCPUs >= t.VCPUs && other.MemoryMiB >= t.MemoryMiB &&
		has.Kind == wanted.Kind && has.Count >= wanted.Count && has.MemoryGB() >= wanted.MemoryGB()
}

func acceleratorLabel(a placement.Accelerator) string {
	if a.Kind == placement.GPU {
		return "GPU"
	}
	return "Chips"
}

func acceleratorInWords(a placement.Accelerator) string {
	switch {
	case !a.Present():
		return ""
	case a.Count < 1:
		return fmt.Sprintf("a %d GB slice of one %s %s", a.MemoryGB(), a.Maker, a.Model)
	case a.Count == 1:
		return fmt.Sprintf("one %s %s, %d GB", a.Maker, a.Model, a.MemoryGB())
	}
	total := a.Count * float64(a.MemoryGB())
	return fmt.Sprintf("%.0f × %s %s\n%d GB each, %.0f GB in all", a.Count, a.Maker, a.Model, a.MemoryGB(), total)
}

func diskInWords(t *placement.InstanceType) string {
	if t.LocalStorageGB == 0 {
		return "EBS only"
	}
	medium := strings.ToUpper(cmp.Or(t.LocalStorageType, "disk"))
	return fmt.Sprintf("%s GB local %s", widget.Thousands(t.LocalStorageGB), medium)
}

func (m *Screen) priceInWords(name string) string {
	price := m.prices.Value.Of(name)
	if price == nil && m.prices.Loading {
		return "…"
	} else if price == nil {
		return "unknown"
	}
	words := fmt.Sprintf("%s an hour\n%s a day", text.Dollars(price), text.Dollars(new(*price*24)))
	if m.host.Session().Demo {
		words += " (made up)"
	}
	return words
}

func traits(t *placement.InstanceType) (words []string) {
	for word, has := range map[string]bool{
		"bare metal": t.BareMetal, "burstable": t.Burstable, "EFA networking": t.EFA,
		"previous generation": !t.CurrentGeneration, "not sold as spot": !t.Spot, "not sold on demand": !t.OnDemand,
	} {
		if has {
			words = append(words, word)
		}
	}
	slices.Sort(words)
	return words
}

func (m *Screen) zoneInWords(name string, z placement.Zone, width int) paint.Block {
	const zoneLabelWidth = 14
	slot := placement.Slot{Zone: z.Name, Type: name}
	mark, tone, words := offeredMark, paint.Plain, "offered"
	switch refusal, refused := m.refusal(slot); {
	case m.blind():
		mark, tone, words = unknownMark, paint.Muted, "unknown"
	case !m.matrix().Offered(name, z.Name):
		mark, tone, words = notOfferedMark, paint.Muted, "not offered"
	case z.Type == placement.LocalZone:
		mark, tone, words = offeredMark.In(paint.Muted), paint.Muted, "offered; Local Zone"
	case !z.Standard():
		mark, tone, words = offeredMark.In(paint.Muted), paint.Muted, "offered; Wavelength Zone"
	case !z.Usable():
		mark, tone, words = offeredMark.In(paint.Muted), paint.Warn, "offered; "+string(z.State)
	case refused:
		mark, tone, words = paint.Bad.Text("!"), paint.Bad, "no capacity "+widget.Ago(refusal.At)
	}
	if price, known := m.spotPrices.Value[slot]; known {
		words += ", spot " + text.Dollars(&price)
	}
	if free, held := m.reserved(slot); held {
		words += fmt.Sprintf(", %d reserved", free)
	}
	label := paint.Join(mark, paint.Plain.Textf(" %s ", text.ShortZone(z.Name)))
	if z.Standard() {
		label = paint.Join(label, paint.Muted.Text(z.ID+" "))
	}
	label = paint.Join(label.Left(max(label.Width(), zoneLabelWidth)), paint.Space(1))
	return paint.Hang(label, tone.Wrap(words, width-label.Width()))
}

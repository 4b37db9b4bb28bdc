// Package world is the screen that looks for some types in every region: where they are cheapest, and where they fit.
package world

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/keymap"
	"github.com/zonedeck/zonedeck/ui/internal/draft"
	"github.com/zonedeck/zonedeck/ui/internal/screen"
	"github.com/zonedeck/zonedeck/ui/internal/widget"
)

type region struct {
	cloud.Region
	matrix screen.Query[placement.Matrix]
}

// zones lists the region's standard zones.
func (r *region) zones() []placement.Zone {
	return slices.DeleteFunc(slices.Clone(r.matrix.Value.Zones), func(z placement.Zone) bool { return !z.Standard() })
}

// pools counts the pools that a zone offers a type of.
func (r *region) pools(demands []placement.Demand, zone string) int {
	n := 0
	for _, d := range demands {
		if slices.ContainsFunc(d.Types, func(name string) bool { return r.matrix.Value.Offered(name, zone) }) {
			n++
		}
	}
	return n
}

// fitting names the zones that could hold every pool.
func (r *region) fitting(demands []placement.Demand) (names []string) {
	for _, z := range r.zones() {
		if z.Usable() && r.pools(demands, z.Name) == len(demands) {
			names = append(names, z.Name)
		}
	}
	return names
}

type page struct {
	host    screen.Host
	subject Subject
	demands []placement.Demand
	listing screen.Query[[]cloud.Region]
	regions widget.List[*region]
}

// openFit shows where the pools are offered.
func openFit(host screen.Host, subject Subject) tea.Cmd {
	p := &page{host: host, subject: subject, demands: subject.Demands}
	p.regions = widget.NewList(func(r *region) string { return r.Name })
	host.Push(p)
	return p.load()
}

// load asks each region by itself, so that a slow or refused one holds up no other.
func (p *page) load() tea.Cmd {
	s, types := p.host.Session(), draft.TypesOf(p.demands)
	list := func() ([]cloud.Region, error) { return s.Engine.Regions(s.Context, s.Target) }
	return p.listing.Ask(list, func() tea.Cmd {
		var regions []*region
		var lookups []tea.Cmd
		for _, listed := range p.listing.Value {
			r := &region{Region: listed}
			regions = append(regions, r)
			if r.Enabled {
				lookups = append(lookups, r.matrix.Ask(func() (placement.Matrix, error) {
					return s.Engine.RegionMatrix(s.Context, s.Target.Profile, listed, types, false)
				}, p.answered))
			}
		}
		p.arrange(regions)
		return tea.Batch(lookups...)
	})
}

// answered moves the rows only once, after the last answer, so that they can be read meanwhile.
func (p *page) answered() tea.Cmd {
	if !p.Busy() {
		p.arrange(slices.Clone(p.regions.Items()))
	}
	return nil
}

// arrange puts first the present region, then those that fit, the nearer before the farther.
func (p *page) arrange(regions []*region) {
	home := p.host.Session().Target.Region
	promise := func(r *region) int {
		switch {
		case r.Name == home || len(r.fitting(p.demands)) > 0:
			return 0
		case r.Enabled:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(regions, func(a, b *region) int {
		return cmp.Or(cmp.Compare(promise(a), promise(b)), cmp.Compare(distance(a.Name, home), distance(b.Name, home)))
	})
	p.regions.Set(regions)
}

func distance(region, home string) int {
	area, _, _ := strings.Cut(home, "-")
	switch {
	case region == home:
		return 0
	case strings.HasPrefix(region, area+"-"):
		return 1
	}
	return 2
}

func (p *page) Busy() bool {
	return p.listing.Loading || slices.ContainsFunc(p.regions.Items(), func(r *region) bool { return r.matrix.Loading })
}

func (p *page) Act(a keymap.Action) tea.Cmd {
	r, found := p.regions.Current()
	switch {
	case p.regions.Move(a):
		return nil
	case a == keymap.Refresh:
		return p.load()
	case a == keymap.Cells:
		p.host.Pop()
		return openDeals(p.host, p.subject)
	case a != keymap.Confirm:
		return p.host.Decline(a)
	case !found:
		return p.host.Warn("There is no region to go to yet.")
	case !r.Enabled:
		return widget.RefuseRegion(p.host, r.Name)
	}
	return p.host.GoTo(r.Name)
}

func (p *page) Hints() []screen.Hint {
	general := screen.Hints(keymap.Back, keymap.Refresh, keymap.Quit)
	return append([]screen.Hint{{Action: keymap.Confirm, Label: "go there"}, {Action: keymap.Cells, Label: "prices"}},
		general...)
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

type matrixView struct {
	Regions []regionView `json:"regions"`
}

type regionView struct {
	Region     string           `json:"region"`
	Error      string           `json:"error,omitempty"`
	Zones      []placement.Zone `json:"zones"`
	Qualifying []string         `json:"qualifying"`
	Types      []typeView       `json:"types"`
}

type typeView struct {
	Name         string            `json:"name"`
	Zones        []string          `json:"zones"`
	VCPUs        int               `json:"vcpus,omitempty"`
	MemoryGiB    float64           `json:"memoryGiB,omitempty"`
	Architecture spec.Architecture `json:"architecture,omitempty"`
	Accelerator  string            `json:"accelerator,omitempty"`
	PricePerHour *float64          `json:"pricePerHour,omitempty"`
}

// matrixQuery is what the matrix command was asked.
type matrixQuery struct {
	patterns []string
	filter   placement.Filter
	sort     placement.SortKey
	prices   bool
}

// names lists the types that were asked for by name. One that a region lacks is still listed, with no zones.
func (q matrixQuery) names() []string {
	return slices.DeleteFunc(slices.Clone(q.patterns), placement.IsGlob)
}

// idleGlobs warns of each glob that fits no type, which would else drop out unseen.
func (q matrixQuery) idleGlobs(types []placement.InstanceType) []string {
	var warnings []string
	for _, pattern := range q.patterns {
		fits := func(t placement.InstanceType) bool { return placement.MatchGlob(pattern, t.Name) }
		if placement.IsGlob(pattern) && !slices.ContainsFunc(types, fits) {
			warnings = append(warnings, pattern+" matches no type")
		}
	}
	return warnings
}

func (q matrixQuery) view(m placement.Matrix, prices placement.Prices) regionView {
	types := q.filter.Apply(m.Types)
	for _, name := range q.names() {
		if _, found := m.Type(name); !found && q.filter.IsZero() {
			types = append(types, placement.InstanceType{Name: name})
		}
	}
	placement.Sort(types, q.sort, false, prices)
	view := regionView{Region: m.Region, Zones: append([]placement.Zone{}, m.Zones...), Qualifying: []string{}, Types: []typeView{}}
	slices.SortFunc(view.Zones, func(a, b placement.Zone) int { return strings.Compare(a.Name, b.Name) })
	if len(types) > 0 {
		view.Qualifying = m.Qualifying(placement.Names(types))
	}
	for _, t := range types {
		view.Types = append(view.Types, typeView{t.Name, m.ZonesOffering(t.Name), t.VCPUs, t.MemoryGiB(), t.Architecture, t.Accelerator.String(), prices.Of(t.Name)})
	}
	return view
}

func (p *Program) matrixCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "matrix [TYPE|GLOB ...]", Short: "Show which zones offer which instance types",
		Long: `Show which zones offer which instance types. Offered does not mean that there is capacity.

--where takes terms that must all hold: vcpu, mem (GiB), gpu (count) and gpumem (GB per GPU)
with = >= <= > <; arch=arm64; accel=L4 (a model, maker or family); a bare word matches names.`,
		Example:           "  zonedeck matrix g5g.xlarge 'g6.*'\n  zonedeck matrix --where 'gpu=1 gpumem=24' --sort price\n  zonedeck matrix p5.48xlarge --all-regions",
		ValidArgsFunction: suggestions(p.typeNames).completion,
	}
	where := c.Flags().StringArray("where", nil, "a `filter`, such as 'gpu>=1 mem>=32'")
	allRegions := c.Flags().Bool("all-regions", false, "look in every region")
	sort := c.Flags().String("sort", string(placement.ByName), "name, price, vcpu, mem or accel")
	prices := c.Flags().Bool("prices", false, "add on-demand prices to JSON and YAML; a table of one region always has them")
	complete(c, "sort", fixed(placement.SortKeys()...))
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		q := matrixQuery{sort: placement.SortKey(strings.ToLower(*sort))}
		q.prices = *prices || q.sort == placement.ByPrice || p.output == tableFormat && !*allRegions
		if !slices.Contains(placement.SortKeys(), q.sort) {
			return usage("cannot sort by %q; use name, price, vcpu, mem or accel", *sort)
		}
		if q.filter, err = placement.ParseFilter(strings.Join(*where, " ")); err != nil {
			return usage("%w", err)
		}
		for _, pattern := range strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(args, " ")), ",", " ")) {
			if err := placement.CheckPattern(pattern); err != nil {
				return usage("%w; a filter goes in --where", err)
			}
			if !slices.Contains(q.patterns, pattern) {
				q.patterns = append(q.patterns, pattern)
			}
		}
		if *allRegions {
			return p.worldMatrix(c.Context(), q)
		}
		return p.regionMatrix(c.Context(), q)
	}
	return c
}

// startPrices looks prices up beside the matrix, if they are wanted. The function that it returns waits for them.
func (p *Program) startPrices(ctx context.Context, q matrixQuery, region string) func() (placement.Prices, error) {
	fetch := sync.OnceValues(func() (placement.Prices, error) {
		if !q.prices {
			return nil, nil
		}
		return p.engine().Prices(ctx, engine.Target{Profile: p.target.Profile, Region: region}, q.patterns)
	})
	go func() { _, _ = fetch() }()
	return fetch
}

func (p *Program) regionMatrix(ctx context.Context, q matrixQuery) error {
	awaitPrices := p.startPrices(ctx, q, p.target.Region)
	catalogue, err := p.engine().Catalogue(ctx, p.target, q.patterns)
	if err := cmp.Or(err, catalogue.Denied); err != nil {
		return err
	}
	for _, name := range q.names() {
		if _, found := catalogue.Type(name); !found {
			err := p.engine().ExplainUnknownType(ctx, p.target, name)
			if !errors.Is(err, engine.ErrTypeElsewhere) {
				return err
			}
			p.warn([]string{err.Error()})
		}
	}
	prices, err := awaitPrices()
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		p.warn([]string{"prices are unknown: " + cause})
	}
	view := q.view(catalogue.Matrix, prices)
	if len(view.Types) > 0 {
		p.warn(q.idleGlobs(catalogue.Types))
	} else if p.say("%s", strings.TrimSpace("No type in "+view.Region+" matches. "+q.filter.Blame(catalogue.Types))); p.output == tableFormat {
		return nil
	}
	return show(p, matrixView{[]regionView{view}}, func(s *sheet) { p.regionTable(s, view) })
}

func (p *Program) regionTable(s *sheet, view regionView) {
	zones := slices.DeleteFunc(slices.Clone(view.Zones), func(z placement.Zone) bool { return !z.Standard() })
	row := func(cell func(placement.Zone) string, cells ...string) {
		for _, zone := range zones {
			cells = append(cells, cell(zone))
		}
		s.row(cells...)
	}
	row(func(z placement.Zone) string { return text.ShortZone(z.Name) }, "TYPE", "VCPU", "GIB", "ACCELERATOR", "PER HOUR")
	row(func(z placement.Zone) string { return z.ID[strings.LastIndex(z.ID, "-")+1:] }, "", "", "", "", "")
	for _, t := range view.Types {
		facts := []string{t.Name, strconv.Itoa(t.VCPUs), text.Number(t.MemoryGiB), t.Accelerator, text.Dollars(t.PricePerHour)}
		if t.VCPUs == 0 {
			facts = []string{t.Name, "", "", "", ""}
		}
		row(func(z placement.Zone) string { return either(slices.Contains(t.Zones, z.Name), "✓", "·") }, facts...)
	}
	row(func(z placement.Zone) string {
		return either(slices.Contains(view.Qualifying, z.Name), "yes", either(z.Usable(), "no", string(z.State)))
	}, "qualifies", "", "", "", "")
	s.row(fmt.Sprintf("%s in %s%s. ✓ offered, · not offered.", text.Count(len(view.Types), "type"), view.Region, p.demoNote()))
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

func (p *Program) worldMatrix(ctx context.Context, q matrixQuery) error {
	regions, err := p.engine().Regions(ctx, p.target)
	if err != nil {
		return err
	}
	views, errs := make([]regionView, len(regions)), make([]error, len(regions))
	unfiltered := make([][]placement.InstanceType, len(regions))
	var group sync.WaitGroup
	for i, region := range regions {
		group.Go(func() {
			awaitPrices := p.startPrices(ctx, q, region.Name)
			m, err := p.engine().RegionMatrix(ctx, p.target.Profile, region, q.patterns, !q.filter.IsZero() || q.sort != placement.ByName)
			if errs[i] = err; err != nil {
				views[i] = regionView{region.Name, text.Line(err.Error()), []placement.Zone{}, []string{}, []typeView{}}
				return
			}
			prices, _ := awaitPrices() // they then show as unknown
			views[i], unfiltered[i] = q.view(m, prices), m.Types
		})
	}
	group.Wait()
	if !slices.Contains(errs, nil) {
		return fmt.Errorf("no region answered: %w", errors.Join(errs[:min(len(errs), 3)]...))
	}
	found := slices.Concat(unfiltered...)
	for _, name := range q.names() {
		if slices.Contains(placement.Names(found), name) {
			continue
		}
		answered := engine.Target{Profile: p.target.Profile, Region: regions[slices.Index(errs, nil)].Name}
		if err := p.engine().ExplainUnknownType(ctx, answered, name); !errors.Is(err, engine.ErrTypeElsewhere) {
			return err
		}
	}
	p.warn(q.idleGlobs(found))
	return show(p, matrixView{views}, func(s *sheet) { worldTable(s, views, q.prices) })
}

func worldTable(s *sheet, views []regionView, priced bool) {
	short := func(zones []string) string {
		names := make([]string, len(zones))
		for i, zone := range zones {
			names[i] = text.ShortZone(zone)
		}
		return cmp.Or(strings.Join(names, " "), "-")
	}
	s.row("REGION", "ZONES FOR ALL", "TYPE", "OFFERED IN")
	for _, view := range views {
		region, all := view.Region, short(view.Qualifying)
		if view.Error != "" {
			s.row(region, "unknown", "", view.Error)
		} else if len(view.Types) == 0 {
			s.row(region, all, "", "no type matches")
		}
		for _, t := range view.Types {
			zones := short(t.Zones)
			if priced && len(t.Zones) > 0 {
				zones += either(t.PricePerHour != nil, " at "+text.Dollars(t.PricePerHour), ", price unknown")
			}
			s.row(region, all, t.Name, zones)
			region, all = "", ""
		}
	}
}

package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// regionsToShow lists those that the patterns name, or all, or else the target's own.
func (p *Program) regionsToShow(ctx context.Context, patterns []string, all bool) ([]cloud.Region, error) {
	patterns, mistake := spec.CheckedRegions(patterns)
	switch {
	case mistake != nil:
		mistake.Field = "--regions"
		return nil, outcome.Wrap(outcome.Usage, mistake)
	case all && len(patterns) > 0:
		return nil, outcome.Usagef("--regions and --all-regions exclude each other; give one")
	case all:
		return p.engine().Regions(ctx, p.target)
	case len(patterns) > 0:
		return p.engine().RegionsMatching(ctx, p.target, patterns)
	}
	own, err := p.engine().Resolve(ctx, p.target)
	return []cloud.Region{{Name: own.Region, Enabled: true}}, err
}

// marketMatrix is the matrix with spot prices, quotas and refusals.
func (p *Program) marketMatrix(ctx context.Context, q matrixQuery, regions []cloud.Region) error {
	search, err := p.engine().Search(ctx, p.target, engine.Wanted{Patterns: q.patterns, Filter: q.filter})
	if err != nil {
		return err
	}
	markets, errs := make([]engine.Market, len(regions)), make([]error, len(regions))
	wait.Each(regions, func(i int, region cloud.Region) { markets[i], errs[i] = search.In(ctx, region) })
	views := make([]regionView, len(regions))
	var deals []engine.Deal
	var found []placement.InstanceType
	var warnings []string
	for i, market := range markets {
		if errs[i] != nil {
			views[i] = p.unansweredView(regions[i].Name, errs[i])
			if !errors.Is(errs[i], engine.ErrRegionDisabled) {
				warnings = append(warnings, regions[i].Name+" is unknown: "+outcome.Headline(errs[i]))
			}
			continue
		}
		if market.PricesErr != nil {
			warning := "some prices are unknown: " + outcome.Headline(market.PricesErr)
			if !slices.Contains(warnings, warning) {
				warnings = append(warnings, warning)
			}
		}
		views[i] = q.view(market.Matrix, market.OnDemand).withMarket(market)
		deals, found = append(deals, market.Deals(true)...), append(found, market.Types...)
	}
	if err := p.checkWorld(ctx, q, regions, errs, found); err != nil {
		return err
	}
	p.warn(warnings)
	engine.SortDeals(deals)
	return show(p, matrixView{views}, func(s *sheet) { p.dealTable(s, deals) })
}

func (view regionView) withMarket(market engine.Market) regionView {
	for _, spot := range []bool{false, true} {
		for _, deal := range market.Deals(spot) {
			t := &view.Types[slices.IndexFunc(view.Types, func(t typeView) bool { return t.Name == deal.Type.Name })]
			if spot {
				t.SpotPrices, t.FreeSpotVCPUs, t.SpotRefusedIn = deal.SpotPrices, deal.Free, deal.Refused
			} else {
				t.FreeVCPUs, t.RefusedIn = deal.Free, deal.Refused
			}
		}
	}
	return view
}

func (p *Program) dealTable(s *sheet, deals []engine.Deal) {
	if len(deals) == 0 {
		p.say("No type that matches is offered there.")
		return
	}
	s.row("REGION", "TYPE", "ACCELERATOR", "ZONE", "SPOT", "ON-DEMAND", "SPOT VCPUS", "OTHER ZONES")
	for _, d := range deals {
		zone := func(name string) string {
			return text.ShortZone(name) + either(slices.Contains(d.Refused, name), "!", "")
		}
		var others []string
		for _, name := range d.Zones[1:] {
			price, known := d.SpotPrices[name]
			others = append(others, zone(name)+either(known, " "+text.Dollars(&price), ""))
		}
		s.row(d.Region, d.Type.Name, cmp.Or(d.Type.Accelerator.String(), "-"), zone(d.Zones[0]),
			text.Dollars(d.SpotPrice), text.Dollars(d.OnDemandPrice), report.FreeQuota(d, 1),
			strings.Join(others, ", "))
	}
	s.row(fmt.Sprintf("An hour's price, cheapest first%s. ! lately had no capacity.", p.demoNote()))
}

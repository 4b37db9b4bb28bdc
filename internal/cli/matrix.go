package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
)

func (p *Program) matrixCommand() *cobra.Command {
	c := &cobra.Command{
		Use: "matrix [TYPE|GLOB ...]", Short: "Show which zones offer which instance types",
		Long: `Show which zones offer which instance types. Offered does not mean that there is capacity.

--where takes terms that must all hold: vcpu, mem (GiB), gpu (count) and gpumem (GB per GPU)
with = >= <= > <; arch=arm64; accel=L4 (a model, maker or family); a bare word matches names.`,
		Example: "  zonedeck matrix g5g.xlarge 'g6.*'\n" +
			"  zonedeck matrix --where 'gpu=1 gpumem=24' --sort price\n" +
			"  zonedeck matrix p5.48xlarge --all-regions",
		ValidArgsFunction: suggestions(p.typeNames).completion,
	}
	where := c.Flags().StringArray("where", nil, "a `filter`, such as 'gpu>=1 mem>=32'")
	allRegions := c.Flags().Bool("all-regions", false, "look in every region")
	sort := c.Flags().String("sort", string(placement.ByName), "name, price, vcpu, mem or accel")
	prices := c.Flags().Bool("prices", false,
		"add on-demand prices to JSON and YAML; a table of one region always has them")
	complete(c, "sort", fixed(placement.SortKeys()...))
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		q := matrixQuery{sort: placement.SortKey(strings.ToLower(*sort))}
		q.prices = *prices || q.sort == placement.ByPrice || p.output == tableFormat && !*allRegions
		if !slices.Contains(placement.SortKeys(), q.sort) {
			return outcome.Usagef("cannot sort by %q; use name, price, vcpu, mem or accel", *sort)
		}
		q.filter, err = placement.ParseFilter(strings.Join(*where, " "))
		if err != nil {
			return outcome.Usagef("%w", err)
		}
		for _, pattern := range strings.Fields(strings.ReplaceAll(strings.ToLower(strings.Join(args, " ")), ",", " ")) {
			if err := placement.CheckPattern(pattern); err != nil {
				return outcome.Usagef("%w; a filter goes in --where", err)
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
			p.warn([]string{p.explain(err)})
		}
	}
	prices, err := awaitPrices()
	if err != nil {
		p.warn([]string{"prices are unknown: " + outcome.Headline(err)})
	}
	view := q.view(catalogue.Matrix, prices)
	if len(view.Types) > 0 {
		p.warn(q.idleGlobs(catalogue.Types))
	} else {
		p.say("%s", strings.TrimSpace("No type in "+view.Region+" matches. "+q.filter.Blame(catalogue.Types)))
	}
	if len(view.Types) == 0 && p.output == tableFormat {
		return nil
	}
	return show(p, matrixView{[]regionView{view}}, func(s *sheet) { p.regionTable(s, view) })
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
			detailed := !q.filter.IsZero() || q.sort != placement.ByName
			m, err := p.engine().RegionMatrix(ctx, p.target.Profile, region, q.patterns, detailed)
			if err != nil {
				errs[i] = err
				failure := text.Line(p.explain(err))
				views[i] = regionView{region.Name, failure, []placement.Zone{}, []string{}, []typeView{}}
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

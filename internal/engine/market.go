package engine

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// What a look at the world's prices handles.
type (
	// Search reads region after region.
	Search = catalogue.Search
	// Wanted selects a search's types.
	Wanted = catalogue.Wanted
	// Market is one region's answer.
	Market = catalogue.Market
	// Deal is one type in one region.
	Deal = catalogue.Deal
)

// SortDeals puts the cheapest first.
func SortDeals(deals []Deal) { slices.SortFunc(deals, catalogue.CompareDeals) }

// Search begins a look at what some types cost in the regions. It lasts as long as ctx.
func (e *Engine) Search(ctx context.Context, t Target, wanted Wanted) (*Search, error) {
	return e.reader().Search(ctx, t, wanted, e.Store.Refusals)
}

// RegionsMatching lists the regions that names and globs stand for, in the order given.
func (e *Engine) RegionsMatching(ctx context.Context, t Target, patterns []string) ([]cloud.Region, error) {
	return e.reader().Matching(ctx, t, patterns)
}

// Blocks lists the Capacity Blocks on offer in the target's region, cheapest first. It buys nothing.
func (e *Engine) Blocks(
	ctx context.Context, t Target, instanceType string, count int, length spec.Duration,
) ([]placement.Block, error) {
	if err := checkBlock(instanceType, count, time.Duration(length)); err != nil {
		return nil, err
	}
	blocks, err := account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) ([]placement.Block, error) {
		return c.Blocks(ctx, instanceType, count, time.Duration(length))
	})
	slices.SortStableFunc(blocks, func(a, b placement.Block) int { return cmp.Compare(a.Price, b.Price) })
	return blocks, err
}

// checkBlock refuses what AWS would, since it allows an account only a few searches.
func checkBlock(instanceType string, count int, length time.Duration) error {
	const day, week, mostMachines = 24 * time.Hour, 7 * 24 * time.Hour, 64
	switch {
	case placement.IsGlob(instanceType) || !placement.SoldInBlocks(instanceType):
		return outcome.Usagef(
			"Capacity Blocks are sold for one P4, P5, P6 or Trn type, such as p5.48xlarge, not for %q",
			instanceType)
	case count < 1 || count > mostMachines:
		return outcome.Usagef("a Capacity Block holds 1 to %d machines, not %d", mostMachines, count)
	case length < day || length%day != 0 || length > 2*week && length%week != 0 || length > 26*week:
		return outcome.Usagef("a Capacity Block cannot last %s; give 1 to 14 days, or whole weeks up to 182d",
			spec.Duration(length))
	}
	return nil
}

package catalogue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// anchorRegion is asked what holds for all regions, such as their list, when the user has set none.
const anchorRegion = "us-east-1"

// Regions lists every region by name, the disabled ones too. The target needs no region.
func (r Reader) Regions(ctx context.Context, t account.Target) ([]cloud.Region, error) {
	regions, err := account.LookUp(ctx, r.Connector, r.anchored(ctx, t), func(c cloud.Cloud) ([]cloud.Region, error) {
		return c.Regions(ctx)
	})
	slices.SortFunc(regions, func(a, b cloud.Region) int { return strings.Compare(a.Name, b.Name) })
	return regions, err
}

func (r Reader) anchored(ctx context.Context, t account.Target) account.Target {
	if _, err := account.Resolve(ctx, r.Connector, t); errors.Is(err, account.ErrNoRegion) {
		t.Region = anchorRegion
	}
	return t
}

// ErrRegionDisabled is the error of a region that the account has not opted in to.
var ErrRegionDisabled = errors.New("not enabled for this account")

// RegionMatrix reads one row of the world view. To keep it to two small calls, its
// types have only their names unless detailed is set; a type that the region lacks is absent.
func (r Reader) RegionMatrix(
	ctx context.Context, profile string, region cloud.Region, patterns []string, detailed bool,
) (placement.Matrix, error) {
	m := placement.Matrix{Region: region.Name}
	if !region.Enabled {
		return m, ErrRegionDisabled
	}
	c, err := account.Connect(ctx, r.Connector, account.Target{Profile: profile, Region: region.Name})
	if err != nil {
		return m, err
	}
	zones := wait.Start(ctx, c.Zones)
	if detailed {
		catalogue, err := ReadMatrix(ctx, c, zones, patterns)
		if err := cmp.Or(err, catalogue.Denied); err != nil {
			return m, err
		}
		return catalogue.Matrix, nil
	}
	m.Offerings, err = c.Offerings(ctx, patterns)
	if err != nil {
		return m, err
	}
	for name := range m.Offerings {
		m.Types = append(m.Types, placement.InstanceType{Name: name})
	}
	placement.Sort(m.Types, placement.ByName, false, nil)
	m.Zones, err = zones.Get()
	return m, err
}

// Matching lists the regions that names and globs stand for, in the order given. A glob passes over the regions
// that are not enabled. Names alone cost no call, and are taken to be enabled.
func (r Reader) Matching(ctx context.Context, t account.Target, patterns []string) (found []cloud.Region, err error) {
	var known []cloud.Region
	if slices.ContainsFunc(patterns, placement.IsGlob) {
		known, err = r.Regions(ctx, t)
		if err != nil {
			return nil, fmt.Errorf("a pattern of regions needs their list; name them in full, or mend this: %w", err)
		}
	}
	for _, pattern := range patterns {
		matches := slices.DeleteFunc(slices.Clone(known), func(region cloud.Region) bool {
			return region.Name != pattern && (!region.Enabled || !placement.MatchGlob(pattern, region.Name))
		})
		switch {
		case len(matches) > 0:
		case known == nil:
			matches = []cloud.Region{{Name: pattern, Enabled: true}}
		default:
			return nil, outcome.Usagef("no enabled region matches %q; write one such as us-east-2, or eu-*", pattern)
		}
		for _, region := range matches {
			if !slices.Contains(found, region) {
				found = append(found, region)
			}
		}
	}
	return found, nil
}

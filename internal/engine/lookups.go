package engine

import (
	"context"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
)

// Resolve fills in a target without using the network. The profile is filled in even with ErrNoRegion.
func (e *Engine) Resolve(ctx context.Context, t Target) (Target, error) {
	return account.Resolve(ctx, e.Connector, t)
}

// Profiles lists the profiles that the user has configured.
func (e *Engine) Profiles() []string { return e.Connector.Profiles() }

// Permissions lists every IAM action that zonedeck may need.
func (e *Engine) Permissions() []cloud.Permission { return e.Connector.Permissions() }

// PermissionsFor is Permissions for another form of the policy.
func (e *Engine) PermissionsFor(needs cloud.Needs) []cloud.Permission {
	return e.Connector.PermissionsFor(needs)
}

// Identity asks who the credentials belong to.
func (e *Engine) Identity(ctx context.Context, t Target) (cloud.Identity, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (cloud.Identity, error) { return c.Identity(ctx) })
}

// CachedCatalogue returns, without using the network, the last whole catalogue that was read for the target.
func (e *Engine) CachedCatalogue(ctx context.Context, t Target) (Catalogue, bool) {
	return e.reader().Cached(ctx, t)
}

// Catalogue reads the types that fit the patterns, sorted by name. With no patterns it reads them all.
func (e *Engine) Catalogue(ctx context.Context, t Target, patterns []string) (Catalogue, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (Catalogue, error) {
		return e.reader().Read(ctx, c, patterns)
	})
}

// ExplainUnknownType says why a region's catalogue lacks a type: it is elsewhere, or it is a typo.
func (e *Engine) ExplainUnknownType(ctx context.Context, t Target, name string) error {
	c, err := account.Connect(ctx, e.Connector, t)
	if err != nil {
		return err
	}
	return outcome.Wrap(outcome.Refused, catalogue.ExplainUnknownType(ctx, c, name))
}

// Regions lists every region by name, the disabled ones too. The target needs no region.
func (e *Engine) Regions(ctx context.Context, t Target) ([]cloud.Region, error) {
	return e.reader().Regions(ctx, t)
}

// RegionMatrix reads one row of the world view. Its types have only their names unless detailed is set.
func (e *Engine) RegionMatrix(
	ctx context.Context, profile string, region cloud.Region, patterns []string, detailed bool,
) (placement.Matrix, error) {
	return e.reader().RegionMatrix(ctx, profile, region, patterns, detailed)
}

// Prices returns on-demand prices of at least the named types, or of the whole region if none is named.
func (e *Engine) Prices(ctx context.Context, t Target, types []string) (placement.Prices, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (placement.Prices, error) {
		return e.reader().Prices(ctx, c, types)
	})
}

// SpotPrices returns the present spot prices of the named types, or of all if none is named.
func (e *Engine) SpotPrices(ctx context.Context, t Target, types []string) (map[placement.Slot]float64, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (map[placement.Slot]float64, error) {
		return c.SpotPrices(ctx, types)
	})
}

// SpotScores asks how likely a spot request for count machines of any of the types
// is to succeed, from 1 to 10, by zone ID. AWS caps how often this may be asked.
func (e *Engine) SpotScores(ctx context.Context, t Target, types []string, count int) (map[string]int, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (map[string]int, error) {
		return c.SpotScores(ctx, types, count)
	})
}

// Reservations lists the account's active capacity reservations in the region.
func (e *Engine) Reservations(ctx context.Context, t Target) ([]placement.Reservation, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) ([]placement.Reservation, error) {
		return c.Reservations(ctx)
	})
}

// Refusals lists the launches that recently found no capacity, from any process on this computer.
func (e *Engine) Refusals(account, region string) ([]placement.Refusal, error) {
	return e.Store.Refusals(account, region)
}

// Package inventory asks one question of several kinds of resource at once.
package inventory

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Inventory is the answer.
type Inventory struct {
	Asked     time.Time
	Resources []cloud.Resource // without those that have ended
	Ended     []cloud.Resource

	kinds []cloud.Kind
	errs  []error // by kind
}

// Take puts the query to each kind.
func Take(ctx context.Context, c cloud.Finder, query cloud.Query, kinds []cloud.Kind) *Inventory {
	inv := &Inventory{Asked: time.Now(), kinds: kinds, errs: make([]error, len(kinds))}
	found := make([][]cloud.Resource, len(kinds))
	wait.Each(kinds, func(i int, kind cloud.Kind) {
		query := query
		query.Kind = kind
		found[i], inv.errs[i] = c.Find(ctx, query)
	})
	for _, res := range slices.Concat(found...) {
		if res.State == cloud.Terminated {
			inv.Ended = append(inv.Ended, res)
		} else {
			inv.Resources = append(inv.Resources, res)
		}
	}
	return inv
}

// Sweep looks for all that bears an environment's tag.
func Sweep(ctx context.Context, c cloud.Finder, rec *record.Record) *Inventory {
	return Take(ctx, c, cloud.Query{Environment: rec.ID}, cloud.Kinds().Swept(rec.Plan.OptionalKinds))
}

// Err returns the first failure. Being denied a kind is none, unless that kind is needed.
func (inv *Inventory) Err(needed ...cloud.Kind) error {
	for i, err := range inv.errs {
		if err != nil && (cloud.KindOf(err) != cloud.Denied || slices.Contains(needed, inv.kinds[i])) {
			return err
		}
	}
	return nil
}

// Denied lists the kinds that may not be read.
func (inv *Inventory) Denied() (kinds []cloud.Kind) {
	for i, err := range inv.errs {
		if cloud.KindOf(err) == cloud.Denied {
			kinds = append(kinds, inv.kinds[i])
		}
	}
	return kinds
}

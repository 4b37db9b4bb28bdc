package engine

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

var (
	// madeKinds are all that can bear an environment's tag and outlast its machines, in the order that a receipt lists them.
	madeKinds = []cloud.Kind{
		cloud.Instance, cloud.Volume, cloud.NATGateway, cloud.Address, cloud.KeyPair,
		cloud.SecurityGroup, cloud.Subnet, cloud.RouteTable, cloud.InternetGateway, cloud.VPC,
	}
	// occupantKinds are those that can keep a VPC or its parts from being deleted.
	occupantKinds = []cloud.Kind{
		cloud.Instance, cloud.NATGateway, cloud.Endpoint, cloud.NetworkInterface,
		cloud.SecurityGroup, cloud.Subnet, cloud.RouteTable, cloud.InternetGateway, cloud.NetworkACL,
	}
)

// inventory is one query, asked of several kinds at once.
type inventory struct {
	asked     time.Time
	resources []cloud.Resource // without those that have ended
	ended     []cloud.Resource
	kinds     []cloud.Kind
	errs      []error // by kind
}

func takeInventory(ctx context.Context, c Cloud, query cloud.Query, kinds []cloud.Kind) *inventory {
	inv := &inventory{asked: time.Now(), kinds: kinds, errs: make([]error, len(kinds))}
	found := make([][]cloud.Resource, len(kinds))
	inParallel(kinds, func(i int, kind cloud.Kind) {
		query := query
		query.Kind = kind
		found[i], inv.errs[i] = c.Find(ctx, query)
	})
	for _, res := range slices.Concat(found...) {
		if res.State == cloud.Terminated {
			inv.ended = append(inv.ended, res)
		} else {
			inv.resources = append(inv.resources, res)
		}
	}
	return inv
}

// err returns the first failure. Being denied a kind is none if the caller can do without that kind.
func (inv *inventory) err(needed func(cloud.Kind) bool) error {
	for i, err := range inv.errs {
		if err != nil && (cloud.KindOf(err) != cloud.Denied || needed(inv.kinds[i])) {
			return err
		}
	}
	return nil
}

// denied lists the kinds that may not be read.
func (inv *inventory) denied() (kinds []cloud.Kind) {
	for i, err := range inv.errs {
		if cloud.KindOf(err) == cloud.Denied {
			kinds = append(kinds, inv.kinds[i])
		}
	}
	return kinds
}

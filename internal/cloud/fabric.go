package cloud

import (
	"context"
	"time"

	"github.com/zonedeck/zonedeck/internal/placement"
)

// Fabric makes what machines with EFA need.
type Fabric interface {
	// CreatePlacementGroup makes a cluster group. Its ID is its name, since only that can delete it.
	CreatePlacementGroup(ctx context.Context, name string, tags Tags) (Resource, error)
	// AllowMembersOut opens every port from a group to itself. EFA's traffic is not IP, so no range covers it.
	AllowMembersOut(ctx context.Context, group string) error
	// AttachAddress gives an Elastic IP to an instance's primary interface. It is safe to repeat.
	AttachAddress(ctx context.Context, address, instance string) error
}

// Market reads what is for sale beyond one launch in one region.
type Market interface {
	// WorldPrices gives a type's on-demand price by region, in one call.
	WorldPrices(ctx context.Context, instanceType string) (map[string]float64, error)
	// Blocks lists the Capacity Blocks on offer. Nothing in zonedeck buys one.
	Blocks(ctx context.Context, instanceType string, count int, length time.Duration) ([]placement.Block, error)
}

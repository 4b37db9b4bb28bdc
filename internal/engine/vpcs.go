package engine

import (
	"context"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/network"
	"github.com/zonedeck/zonedeck/internal/placement"
)

// VPCs reads the region's VPCs, with their subnets.
func (e *Engine) VPCs(ctx context.Context, t Target) ([]placement.VPC, error) {
	return account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) ([]placement.VPC, error) { return c.VPCs(ctx, "") })
}

// TryNewVPC makes a dry run of a plan's network. If that is denied, the plan gets a warning and its Alternatives.
func (e *Engine) TryNewVPC(ctx context.Context, plan *Plan) {
	if plan.Existing != nil || len(plan.Alternatives) > 0 {
		return
	}
	if err := rehearseNetwork(ctx, plan); cloud.KindOf(err) == cloud.Denied {
		plan.Alternatives = network.Borrowable(ctx, plan.Cloud())
		plan.Warnings = append(plan.Warnings, "create will probably fail, since a dry run was refused: "+err.Error())
	}
}

package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/text"
)

// demoConnector names a region that the simulator lacks. Called there, it answers as AWS does to bad credentials.
type demoConnector struct{ cloud.Connector }

func (d demoConnector) Connect(ctx context.Context, profile, region string) (cloud.Cloud, error) {
	enabled, disabled := ec2sim.Regions()
	if region != "" && !slices.Contains(enabled, region) && !slices.Contains(disabled, region) {
		return nil, fmt.Errorf("the demo has no region %q; it has %s", region, text.And(enabled))
	}
	return d.Connector.Connect(ctx, profile, region)
}

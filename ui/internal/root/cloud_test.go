package root_test

import (
	"context"
	"errors"
	"log"
	"slices"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/provider"
)

// connector lets a test stand between the engine and the provider.
type connector struct {
	cloud.Connector
	wrap func(c cloud.Cloud, region string) cloud.Cloud
}

func (c connector) Connect(ctx context.Context, profile, region string) (cloud.Cloud, error) {
	inner, err := c.Connector.Connect(ctx, profile, region)
	return c.wrap(inner, region), err
}

// remembering spares each test the second that it takes to decode a whole region. It
// still makes a small call of the same kind, so the test's delays and refusals apply.
type remembering struct{ cloud.Cloud }

func remember(c cloud.Cloud, region string) cloud.Cloud {
	if _, known := regions[region]; !known {
		return c
	}
	return remembering{c}
}

type wholeRegion struct {
	types     []placement.InstanceType
	offerings placement.Offerings
	prices    placement.Prices
}

var (
	regions = map[string]wholeRegion{}
	oneType = []string{"m5.large"}
)

// TestMain reads the regions that the tests open, outside any synctest bubble so that all of them can share the result.
func TestMain(m *testing.M) {
	time.Local = time.UTC
	for _, name := range []string{"us-west-2", "us-east-1"} {
		ctx := context.Background()
		c, err := provider.Through(ec2sim.New(ec2sim.Conditions{}), name, nil).Connect(ctx, "", "")
		if err != nil {
			log.Fatal(err)
		}
		types, typesErr := c.Types(ctx, nil)
		offerings, offeringsErr := c.Offerings(ctx, nil)
		prices, pricesErr := c.Prices(ctx, nil)
		if err := errors.Join(typesErr, offeringsErr, pricesErr); err != nil {
			log.Fatal(err)
		}
		regions[name] = wholeRegion{types, offerings, prices}
	}
	m.Run()
}

func (c remembering) Types(ctx context.Context, patterns []string) ([]placement.InstanceType, error) {
	if len(patterns) > 0 {
		return c.Cloud.Types(ctx, patterns)
	}
	_, err := c.Cloud.Types(ctx, oneType)
	return slices.Clone(regions[c.Region()].types), err
}

func (c remembering) Offerings(ctx context.Context, patterns []string) (placement.Offerings, error) {
	if len(patterns) > 0 {
		return c.Cloud.Offerings(ctx, patterns)
	}
	_, err := c.Cloud.Offerings(ctx, oneType)
	return regions[c.Region()].offerings, err
}

func (c remembering) Prices(ctx context.Context, types []string) (placement.Prices, error) {
	if len(types) > 0 {
		return c.Cloud.Prices(ctx, types)
	}
	_, err := c.Cloud.Prices(ctx, oneType)
	return regions[c.Region()].prices, err
}

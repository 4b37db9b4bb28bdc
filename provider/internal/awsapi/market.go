package awsapi

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
)

func (s *session) WorldPrices(ctx context.Context, name string) (map[string]float64, error) {
	items, err := s.priceList(ctx, "", name)
	prices := map[string]float64{}
	for _, item := range items {
		prices[item.region] = item.perHour
	}
	return prices, err
}

func (s *session) Blocks(
	ctx context.Context, name string, count int, length time.Duration,
) (blocks []placement.Block, err error) {
	in := &ec2.DescribeCapacityBlockOfferingsInput{
		InstanceType:          &name,
		InstanceCount:         aws.Int32(int32(count)),
		CapacityDurationHours: aws.Int32(int32(length.Hours())),
	}
	read := func(out *ec2.DescribeCapacityBlockOfferingsOutput) ([]types.CapacityBlockOffering, *string) {
		return out.CapacityBlockOfferings, out.NextToken
	}
	offers, err := pages(ctx, s, s.ec2.DescribeCapacityBlockOfferings, in, &in.NextToken, read)
	if err != nil && codeOf(err) == "CapacityBlockDescribeLimitExceeded" {
		return nil, fmt.Errorf("%w\nThat does not mean that there are none. AWS answers so after a few searches, "+
			"and while the account's Capacity Block quota is 0: try later, or check Service Quotas", err)
	}
	for _, offer := range offers {
		id := line(offer.CapacityBlockOfferingId)
		price, err := strconv.ParseFloat(line(offer.UpfrontFee), 64)
		if err != nil {
			return nil, &cloud.Error{Action: "ec2:DescribeCapacityBlockOfferings", Message: id + " has no price"}
		}
		blocks = append(blocks, placement.Block{
			ID: id, Region: s.region, Zone: line(offer.AvailabilityZone),
			Start: value(offer.StartDate), End: value(offer.EndDate), Price: price, Currency: line(offer.CurrencyCode),
		})
	}
	return blocks, err
}

// capSpot has EC2 itself keep to the cap, since a spot price moves after the plan is made.
// A template's lower one stays.
func capSpot(in *ec2.RunInstancesInput, l cloud.Launch) {
	if !l.Spot || l.MaxPrice == 0 {
		return
	}
	options := in.InstanceMarketOptions.SpotOptions
	if own, err := strconv.ParseFloat(value(options.MaxPrice), 64); err != nil || own > l.MaxPrice {
		options.MaxPrice = new(strconv.FormatFloat(l.MaxPrice, 'f', -1, 64))
	}
}

func blockProbe() probe {
	return dryRun((*ec2.Client).DescribeCapacityBlockOfferings, ec2.DescribeCapacityBlockOfferingsInput{
		InstanceType: new("p5.48xlarge"), InstanceCount: aws.Int32(1), CapacityDurationHours: aws.Int32(24),
	})
}

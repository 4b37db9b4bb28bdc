package awsapi

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	pricingtypes "github.com/aws/aws-sdk-go-v2/service/pricing/types"

	"github.com/zonedeck/zonedeck/internal/placement"
)

// pricingRegion is one of the few that serve the Pricing API, which answers for all the others.
const pricingRegion = "us-east-1"

// product is the part of a price list item that holds an on-demand price.
type product struct {
	Product struct {
		Attributes struct{ InstanceType, RegionCode string }
	}
	Terms struct {
		OnDemand map[string]struct {
			PriceDimensions map[string]struct {
				PricePerUnit struct{ USD string }
			}
		}
	}
}

// listed is one type's price in one region.
type listed struct {
	region, instanceType string
	perHour              float64
}

func (s *session) Prices(ctx context.Context, names []string) (placement.Prices, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	items, err := gather(ctx, names, func(ctx context.Context, name string) ([]listed, error) {
		return s.priceList(ctx, s.region, name)
	})
	prices := placement.Prices{}
	for _, item := range items {
		prices[item.instanceType] = item.perHour
	}
	return prices, err
}

func listedPrices(items []string) (found []listed) {
	for _, item := range items {
		var p product
		if json.Unmarshal([]byte(item), &p) != nil {
			continue
		}
		about := p.Product.Attributes
		for _, term := range p.Terms.OnDemand {
			for _, dimension := range term.PriceDimensions {
				if price, err := strconv.ParseFloat(dimension.PricePerUnit.USD, 64); err == nil && price > 0 {
					found = append(found, listed{about.RegionCode, about.InstanceType, price})
				}
			}
		}
	}
	return found
}

// priceList reads the prices of a type in a region. Either may be empty, which means all.
func (s *session) priceList(ctx context.Context, region, name string) ([]listed, error) {
	if s.partition() != commercial {
		return nil, fmt.Errorf("the price list is in commercial AWS, which credentials for %s cannot read", s.region)
	}
	in := &pricing.GetProductsInput{ServiceCode: new("AmazonEC2"), MaxResults: aws.Int32(100)}
	for _, term := range [][2]string{
		{"regionCode", region}, {"instanceType", name}, {"operatingSystem", "Linux"}, {"tenancy", "Shared"},
		{"preInstalledSw", "NA"}, {"capacitystatus", "Used"}, {"marketoption", "OnDemand"},
	} {
		if term[1] != "" {
			in.Filters = append(in.Filters, pricingtypes.Filter{
				Type: pricingtypes.FilterTypeTermMatch, Field: &term[0], Value: &term[1],
			})
		}
	}
	read := func(out *pricing.GetProductsOutput) ([]listed, *string) {
		return listedPrices(out.PriceList), out.NextToken
	}
	return pages(ctx, s, s.pricing.GetProducts, in, &in.NextToken, read)
}

func (s *session) SpotPrices(ctx context.Context, names []string) (map[placement.Slot]float64, error) {
	prices, newest := map[placement.Slot]float64{}, map[placement.Slot]time.Time{}
	in := &ec2.DescribeSpotPriceHistoryInput{
		StartTime: new(time.Now()), ProductDescriptions: []string{"Linux/UNIX", "Linux/UNIX (Amazon VPC)"},
	}
	if len(names) <= typesPerPage {
		in.InstanceTypes = typeNames(names)
	}
	read := func(out *ec2.DescribeSpotPriceHistoryOutput) ([]types.SpotPrice, *string) {
		return out.SpotPriceHistory, out.NextToken
	}
	rows, err := pages(ctx, s, s.ec2.DescribeSpotPriceHistory, in, &in.NextToken, read)
	for _, row := range rows {
		slot := placement.Slot{Zone: line(row.AvailabilityZone), Type: word(row.InstanceType)}
		at := value(row.Timestamp)
		wanted := len(names) == 0 || slices.Contains(names, slot.Type)
		price, err := strconv.ParseFloat(line(row.SpotPrice), 64)
		if wanted && err == nil && price > 0 && !at.Before(newest[slot]) {
			prices[slot] = price
			newest[slot] = at
		}
	}
	return prices, err
}

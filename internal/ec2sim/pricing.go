package ec2sim

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// pricingRegions have an endpoint for the Price List API.
var pricingRegions = []string{"ap-south-1", "eu-central-1", "us-east-1"}

// commonAttributes hold for every product: the list has only Linux on shared hardware.
var commonAttributes = map[string]string{
	"servicecode":     "AmazonEC2",
	"productFamily":   "Compute Instance",
	"operatingSystem": "Linux",
	"tenancy":         "Shared",
	"preInstalledSw":  "NA",
	"capacitystatus":  "Used",
	"marketoption":    "OnDemand",
	"licenseModel":    "No License required",
}

type product struct {
	region       *catalog.Region
	instanceType instanceType
}

func getProducts(r *request) (doc, error) {
	if !slices.Contains(pricingRegions, r.region.Name) {
		return nil, refuse("UnknownEndpoint",
			"The Price List API has no endpoint in %s, only in %s.", r.region.Name, strings.Join(pricingRegions, ", "))
	}
	if r.text("ServiceCode") != commonAttributes["servicecode"] {
		return nil, refuse("InvalidParameterException", "Input parameters are invalid. Invalid ServiceCode.")
	}
	regions, types := catalog.Regions(), catalog.Types()
	for _, filter := range r.list("Filters") {
		if filter.text("Type") != "TERM_MATCH" {
			return nil, refuse("InvalidParameterException", "The simulator supports only TERM_MATCH filters.")
		}
		switch name, value := filter.text("Field"), filter.text("Value"); {
		case strings.EqualFold(name, "regionCode"):
			regions = keep(regions, func(region *catalog.Region) bool { return strings.EqualFold(region.Name, value) })
		case strings.EqualFold(name, "instanceType"):
			types = keep(types, func(t instanceType) bool { return strings.EqualFold(t.InstanceType, value) })
		case !isCommonAttribute(name, value):
			types = nil
		}
	}

	var products []product
	for _, region := range regions {
		for _, t := range types {
			if region.Offers(t) && !strings.HasPrefix(t.InstanceType, "mac") { // Macs are sold by the host
				products = append(products, product{region, t})
			}
		}
	}
	page, next, err := paginate(r, pageLimits{1, 100}, products)
	if err != nil {
		return nil, refuse("InvalidParameterException", "%v", err)
	}
	reply := doc{"FormatVersion": "aws_v1", "PriceList": pluck(page, product.render)}
	if next != "" {
		reply["NextToken"] = next
	}
	return reply, nil
}

func isCommonAttribute(name, value string) bool {
	for known, fixed := range commonAttributes {
		if strings.EqualFold(name, known) {
			return strings.EqualFold(value, fixed)
		}
	}
	return false
}

// render returns an item of the price list, which is JSON inside a JSON string.
func (p product) render() string {
	attributes := cloneWritable(commonAttributes)
	attributes["regionCode"], attributes["instanceType"] = p.region.Name, p.instanceType.InstanceType

	sku := fmt.Sprintf("%016X", catalog.Hash(p.region.Name+p.instanceType.InstanceType))
	term := sku + ".JRTCKXETXF"
	price := strconv.FormatFloat(p.region.OnDemandPrice(p.instanceType), 'f', 4, 64) + "000000"
	return renderJSON(doc{
		"serviceCode": attributes["servicecode"],
		"product":     doc{"sku": sku, "productFamily": attributes["productFamily"], "attributes": attributes},
		"terms": doc{"OnDemand": doc{term: doc{
			"sku":             sku,
			"priceDimensions": doc{term + ".6YS6EN2CT7": doc{"unit": "Hrs", "pricePerUnit": doc{"USD": price}}},
		}}},
	})
}

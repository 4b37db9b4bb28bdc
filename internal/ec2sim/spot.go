package ec2sim

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const (
	linuxProduct = "Linux/UNIX"
	maxScores    = 10
)

type spotMarket struct {
	instanceType instanceType
	zone         *catalog.Zone
}

var spotMarketFields = fields[spotMarket]{
	"instance-type":        textField(func(m spotMarket) string { return m.instanceType.InstanceType }),
	"availability-zone":    textField(func(m spotMarket) string { return m.zone.Name }),
	"availability-zone-id": textField(func(m spotMarket) string { return m.zone.ID }),
	"product-description":  fixedField[spotMarket](linuxProduct),
}

// describeSpotPriceHistory has one price for each type and zone.
func describeSpotPriceHistory(r *request) (doc, error) {
	names, products := r.texts("InstanceType"), r.texts("ProductDescription")
	linux := allows(products, linuxProduct) || allows(products, linuxProduct+" (Amazon VPC)")
	zones := r.region.StandardZones()
	if wanted := cmp.Or(r.text("AvailabilityZone"), r.text("AvailabilityZoneId")); wanted != "" {
		zones = keep(zones, func(z *catalog.Zone) bool { return z == r.region.Zone(wanted) })
	}
	var markets []spotMarket
	for _, t := range r.region.Types() {
		if !linux || !allows(names, t.InstanceType) || !t.SoldAs(marketSpot) {
			continue
		}
		for _, z := range zones {
			if z.Offers(t) {
				markets = append(markets, spotMarket{t, z})
			}
		}
	}
	return listPage(r, "spotPriceHistorySet", pageLimits{1, 1000}, spotMarketFields, markets, func(m spotMarket) doc {
		return doc{
			"instanceType":       m.instanceType.InstanceType,
			"availabilityZone":   m.zone.Name,
			"availabilityZoneId": m.zone.ID,
			"spotPrice":          strconv.FormatFloat(r.spotPrice(m.instanceType, m.zone), 'f', 6, 64),
			"productDescription": linuxProduct,
			"timestamp":          r.now.Truncate(time.Hour),
		}
	})
}

type placementScore struct {
	region, zoneID string
	score          int
}

func getSpotPlacementScores(r *request) (doc, error) {
	if err := r.require("TargetCapacity"); err != nil {
		return nil, err
	}
	regions := r.texts("RegionName")
	if len(regions) > maxScores {
		return nil, invalidValue("No more than %d regions can be specified", maxScores)
	}
	types, err := r.typesToScore()
	if err != nil {
		return nil, err
	}

	var scores []placementScore
	for _, region := range catalog.Regions() {
		if !allows(regions, region.Name) {
			continue
		}
		var zones []placementScore
		for _, z := range region.StandardZones() {
			if offered := keep(types, z.Offers); len(offered) > 0 {
				zones = append(zones, placementScore{region.Name, z.ID, r.scoreZone(z, offered)})
			}
		}
		if len(zones) > 0 && !r.flag("SingleAvailabilityZone") {
			zones = []placementScore{{region: region.Name, score: slices.MinFunc(zones, bestFirst).score}}
		}
		scores = append(scores, zones...)
	}
	slices.SortStableFunc(scores, bestFirst)
	best := scores[:min(len(scores), maxScores)]
	return listPage(r, "spotPlacementScoreSet", pageLimits{10, 1000}, nil, best, func(s placementScore) doc {
		return doc{"region": s.region, "availabilityZoneId": s.zoneID, "score": s.score}
	})
}

func bestFirst(a, b placementScore) int { return cmp.Compare(b.score, a.score) }

func (r *request) typesToScore() ([]instanceType, error) {
	const byRequirements = "InstanceRequirementsWithMetadata"
	if r.has("InstanceType") == r.has(byRequirements) {
		return nil, invalidCombination("Exactly one of InstanceTypes and %s must be specified.", byRequirements)
	}
	if r.has(byRequirements) {
		return typesMeeting(r.at(byRequirements), catalog.Types())
	}
	var types []instanceType
	for _, name := range r.texts("InstanceType") {
		t := catalog.Type(name)
		if t == nil {
			return nil, invalidValue("Invalid value '%s' for InstanceType.", name)
		}
		types = append(types, t)
	}
	return types, nil
}

// scoreZone gives 1 to a full zone and, as EC2 does, a low score to fewer than three types.
func (r *request) scoreZone(z *catalog.Zone, offered []instanceType) int {
	open := keep(offered, func(t instanceType) bool {
		return !slices.Contains(r.conditions.Full, Pool{Zone: z.Name, Type: t.InstanceType})
	})
	noise := catalog.Noise(z.ID + offered[0].InstanceType)
	switch {
	case len(open) == 0:
		return 1
	case len(open) < 3:
		return 2 + int(2*noise)
	}
	return 5 + int(5*noise)
}

func (r *request) spotPrice(t instanceType, z *catalog.Zone) float64 {
	return r.region.SpotPrice(t, z) * cmp.Or(r.conditions.SpotSurge, 1)
}

// checkSpot refuses a spot launch that bids under the market, or whose pool has only on-demand capacity.
func (l *launch) checkSpot(r *request, p params) error {
	if l.purchase.Market != marketSpot {
		return nil
	}
	price := r.spotPrice(l.instanceType, r.region.Zone(l.subnet.Zone))
	if bid, given := p.decimal("InstanceMarketOptions.SpotOptions.MaxPrice"); given && bid < price {
		return refuse("SpotMaxPriceTooLow",
			"Your Spot request price of %g is lower than the minimum required Spot request fulfillment price of %.4f.",
			bid, price)
	}
	if slices.Contains(r.conditions.NoSpot, l.pool()) {
		return refuse("InsufficientInstanceCapacity", "There is no Spot capacity available that matches your request.")
	}
	return nil
}

package ec2sim

import (
	"fmt"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// describeCapacityBlockOfferings makes up one offer in each zone that has the type, each a day after the last.
func describeCapacityBlockOfferings(r *request) (doc, error) {
	const day, week, mostMachines = 24, 7 * 24, 64
	if err := r.require("CapacityDurationHours", "InstanceType"); err != nil {
		return nil, err
	}
	t := catalog.Type(r.text("InstanceType"))
	hours, count := r.number("CapacityDurationHours"), r.numberOr("InstanceCount", 1)
	switch {
	case t == nil || !t.SoldAs(marketBlock):
		return nil, invalidValue("'%s' is not supported for Capacity Blocks.", r.text("InstanceType"))
	case hours < day || hours%day != 0 || hours > 2*week && hours%week != 0 || hours > 26*week:
		return nil, invalidValue("The duration is not valid for Capacity Blocks.")
	case count < 1 || count > mostMachines:
		return nil, invalidValue("InstanceCount must be from 1 to %d.", mostMachines)
	}
	var offers []doc
	start := r.now.UTC().Truncate(day * time.Hour).Add(11*time.Hour + 30*time.Minute)
	for _, z := range keep(r.region.StandardZones(), func(z *catalog.Zone) bool { return z.Offers(t) }) {
		start = start.AddDate(0, 0, 1)
		fee := r.region.OnDemandPrice(t) * (0.5 + 0.2*catalog.Noise(z.ID)) * float64(count*hours)
		offers = append(offers, doc{
			"capacityBlockOfferingId": fmt.Sprintf("cb-%017x", catalog.Hash(z.ID+t.InstanceType+start.String())),
			"instanceType":            t.InstanceType, "availabilityZone": z.Name, "instanceCount": count,
			"startDate": start, "endDate": start.Add(time.Duration(hours) * time.Hour),
			"capacityBlockDurationHours": hours, "tenancy": "default",
			"upfrontFee": strconv.FormatFloat(fee, 'f', 4, 64), "currencyCode": "USD",
		})
	}
	return doc{"capacityBlockOfferingSet": offers}, nil
}

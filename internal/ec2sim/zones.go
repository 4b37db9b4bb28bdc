package ec2sim

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const optInNotRequired = "opt-in-not-required"

type regionRow struct{ name, optIn string }

var regionFields = fields[regionRow]{
	"region-name":   textField(func(row regionRow) string { return row.name }),
	"opt-in-status": textField(func(row regionRow) string { return row.optIn }),
}

func describeRegions(r *request) (doc, error) {
	var rows []regionRow
	for _, region := range catalog.Regions() {
		rows = append(rows, regionRow{region.Name, optInNotRequired})
	}
	if r.flag("AllRegions") {
		for _, name := range catalog.DisabledRegions {
			rows = append(rows, regionRow{name, "not-opted-in"})
		}
	}
	names := r.texts("RegionName")
	rows = keep(rows, func(row regionRow) bool { return allows(names, row.name) })
	return listPage(r, "regionInfo", pageLimits{}, regionFields, rows, func(row regionRow) doc {
		return doc{
			"regionName": row.name, "regionEndpoint": "ec2." + row.name + ".amazonaws.com", "optInStatus": row.optIn,
		}
	})
}

type zoneRow struct {
	*catalog.Zone
	region, group, zoneType, optIn, state string
}

var zoneFields = fields[zoneRow]{
	"zone-name":     textField(func(z zoneRow) string { return z.Name }),
	"zone-id":       textField(func(z zoneRow) string { return z.ID }),
	"zone-type":     textField(func(z zoneRow) string { return z.zoneType }),
	"state":         textField(func(z zoneRow) string { return z.state }),
	"opt-in-status": textField(func(z zoneRow) string { return z.optIn }),
	"region-name":   textField(func(z zoneRow) string { return z.region }),
}

func (z zoneRow) view() doc {
	d := doc{
		"zoneName": z.Name, "zoneId": z.ID, "zoneType": z.zoneType, "zoneState": z.state, "optInStatus": z.optIn,
		"regionName": z.region, "groupName": z.group, "networkBorderGroup": z.group,
	}
	if z.Parent != nil {
		d.with(doc{"parentZoneName": z.Parent.Name, "parentZoneId": z.Parent.ID})
	}
	return d
}

func describeAvailabilityZones(r *request) (doc, error) {
	names, ids := r.texts("ZoneName"), r.texts("ZoneId")
	for _, wanted := range slices.Concat(names, ids) {
		if r.region.Zone(wanted) == nil {
			return nil, invalidValue("Invalid availability zone: [%s]", wanted)
		}
	}
	var rows []zoneRow
	for _, z := range slices.Backward(r.region.Zones) { // EC2 promises no order, so nobody should get used to one
		row := zoneRow{
			z, r.region.Name, r.region.Name, "availability-zone", optInNotRequired,
			cmp.Or(r.conditions.ZoneStates[z.Name], stateAvailable),
		}
		if z.Parent != nil {
			row.group, row.zoneType, row.optIn = strings.TrimSuffix(z.Name, "a"), "local-zone", "opted-in"
		}
		if allows(names, z.Name) && allows(ids, z.ID) {
			rows = append(rows, row)
		}
	}
	return listPage(r, "availabilityZoneInfo", pageLimits{}, zoneFields, rows, zoneRow.view)
}

package ec2sim

import (
	"cmp"
	"strings"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const maxTypeNames = 100

type instanceType = *catalog.InstanceType

var typeFields = fields[instanceType]{
	"instance-type": textField(typeName),
	"bare-metal":    flagField(func(t instanceType) bool { return t.BareMetal }),
	"burstable-performance-supported": flagField(func(t instanceType) bool {
		return t.BurstablePerformanceSupported
	}),
	"current-generation":      flagField(func(t instanceType) bool { return t.CurrentGeneration }),
	"memory-info.size-in-mib": numberField(func(t instanceType) int { return t.MemoryInfo.SizeInMiB }),
	"vcpu-info.default-vcpus": numberField(func(t instanceType) int { return t.VCPUInfo.DefaultVCPUs }),
	"processor-info.supported-architecture": func(t instanceType) []string {
		return t.ProcessorInfo.SupportedArchitectures
	},
	"supported-usage-class": func(t instanceType) []string { return t.SupportedUsageClasses },
}

func typeName(t instanceType) string { return t.InstanceType }

func describeInstanceTypes(r *request) (doc, error) {
	types, err := r.namedTypes()
	if err != nil {
		return nil, err
	}
	page, next, err := paginate(r, pageLimits{5, 100}, types)
	if err != nil {
		return nil, err
	}
	// EC2 cuts the page first, so one can be empty and still have a next.
	page, err = typeFields.filter(r, page)
	return doc{"instanceTypeSet": rawXML(strings.Join(pluck(page, instanceType.XML), "")), "nextToken": next}, err
}

// namedTypes returns the types that the request names, or all if it names none.
func (r *request) namedTypes() ([]instanceType, error) {
	names, anywhere := r.texts("InstanceType"), r.flag("IncludeUnsupportedInRegion")
	switch {
	case len(names) > maxTypeNames:
		return nil, invalidValue("No more than %d instance types can be specified", maxTypeNames)
	case len(names) == 0 && anywhere:
		return catalog.Types(), nil
	case len(names) == 0:
		return r.region.Types(), nil
	}
	var types []instanceType
	var unknown []string
	for _, name := range names {
		if t := catalog.Type(name); t != nil && (anywhere || r.region.Offers(t)) {
			types = append(types, t)
		} else {
			unknown = append(unknown, name)
		}
	}
	if unknown != nil {
		return nil, refuse("InvalidInstanceType",
			"The following supplied instance types do not exist: [%s]", strings.Join(unknown, ", "))
	}
	return types, nil
}

type offering struct{ instanceType, location string }

var offeringFields = fields[offering]{
	"instance-type": textField(func(o offering) string { return o.instanceType }),
	"location":      textField(func(o offering) string { return o.location }),
}

func describeInstanceTypeOfferings(r *request) (doc, error) {
	locationType := cmp.Or(r.text("LocationType"), "region")
	offerings := make([]offering, 0, len(r.region.Types())*len(r.region.Zones))
	switch locationType {
	case "region":
		for _, t := range r.region.Types() {
			offerings = append(offerings, offering{t.InstanceType, r.region.Name})
		}
	case "availability-zone", "availability-zone-id":
		for _, z := range r.region.Zones {
			location := z.Name
			if locationType == "availability-zone-id" {
				location = z.ID
			}
			for _, t := range keep(r.region.Types(), z.Offers) {
				offerings = append(offerings, offering{t.InstanceType, location})
			}
		}
	default:
		return nil, invalidValue("Invalid value '%s' for LocationType.", locationType)
	}
	offerings, err := offeringFields.filter(r, offerings)
	if err != nil {
		return nil, err
	}
	page, next, err := paginate(r, usualPages, offerings)
	// This is the longest reply by far, so it skips the cost of a doc for each row.
	items := pluck(page, func(o offering) string {
		return "<item><instanceType>" + o.instanceType + "</instanceType><locationType>" + locationType +
			"</locationType><location>" + o.location + "</location></item>"
	})
	return doc{"instanceTypeOfferingSet": rawXML(strings.Join(items, "")), "nextToken": next}, err
}

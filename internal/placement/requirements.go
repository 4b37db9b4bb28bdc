package placement

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// Meets reports whether a type satisfies the requirements under EC2's defaults.
// It passes over the fields that UnappliedFields names.
func Meets(t InstanceType, r *spec.Requirements) bool {
	fits := func(pattern string) bool { return MatchGlob(pattern, t.Name) }
	age := "previous"
	if t.CurrentGeneration {
		age = "current"
	}
	return r.VCPUCount.Holds(t.VCPUs) &&
		r.MemoryMiB.Holds(t.MemoryMiB) &&
		r.MemoryGiBPerVCPU.Holds(float64(t.MemoryMiB)/1024/float64(t.VCPUs)) &&
		allows(r.CPUManufacturers, makerCode(t.CPUMaker)) &&
		allows(r.InstanceGenerations, age) &&
		(len(r.AllowedInstanceTypes) == 0 || slices.ContainsFunc(r.AllowedInstanceTypes, fits)) &&
		!slices.ContainsFunc(r.ExcludedInstanceTypes, fits) &&
		admits(cmp.Or(r.BareMetal, spec.Excluded), t.BareMetal) &&
		admits(cmp.Or(r.BurstablePerformance, spec.Excluded), t.Burstable) &&
		admits(cmp.Or(r.LocalStorage, spec.Included), t.LocalStorageGB > 0) &&
		(t.LocalStorageGB == 0 || allows(r.LocalStorageTypes, t.LocalStorageType)) &&
		r.TotalLocalStorageGB.Holds(float64(t.LocalStorageGB)) &&
		r.BaselineEBSBandwidthMbps.Holds(t.EBSMbps) &&
		r.NetworkBandwidthGbps.Holds(t.NetworkGbps) &&
		r.NetworkInterfaceCount.Holds(t.NetworkInterfaces) &&
		(!r.RequireEncryptionInTransit || t.EncryptionInTransit) &&
		(!r.RequireHibernateSupport || t.Hibernation) &&
		acceleratorMeets(t.Accelerator, r)
}

func acceleratorMeets(a Accelerator, r *spec.Requirements) bool {
	devices := int(math.Ceil(a.Count)) // a slice of a GPU is still an accelerator
	named := func(name string) bool { return slices.Contains(a.words(), strings.ToLower(name)) }
	return r.AcceleratorCount.Holds(devices) &&
		r.AcceleratorTotalMemoryMiB.Holds(devices*a.MemoryMiB) &&
		allows(r.AcceleratorTypes, string(a.Kind)) &&
		allows(r.AcceleratorManufacturers, makerCode(a.Maker)) &&
		(len(r.AcceleratorNames) == 0 || slices.ContainsFunc(r.AcceleratorNames, named))
}

func allows(allowed []string, value string) bool {
	return len(allowed) == 0 || slices.Contains(allowed, value)
}

func admits(rule spec.Inclusion, has bool) bool {
	return rule == spec.Included || has == (rule == spec.Required)
}

// makerCode turns the catalogue's name of a maker into the one that requirements use.
func makerCode(maker string) string {
	if maker == "AWS" {
		return "amazon-web-services"
	}
	return strings.ToLower(maker)
}

// UnappliedFields names the fields that are set but were not used. EC2's own lookup
// ignores two of the price limits; a local match cannot judge the third, or performance.
func UnappliedFields(r *spec.Requirements, matchedLocally bool) []string {
	var fields []string
	add := func(name string, set bool) {
		if set {
			fields = append(fields, name)
		}
	}
	add("onDemandMaxPricePercentageOverLowestPrice", r.OnDemandMaxPricePercentageOverLowestPrice != nil)
	add("spotMaxPricePercentageOverLowestPrice", r.SpotMaxPricePercentageOverLowestPrice != nil)
	add("maxSpotPriceAsPercentageOfOptimalOnDemandPrice",
		matchedLocally && r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice != nil)
	add("baselinePerformanceFactors", matchedLocally && r.BaselinePerformanceFactors != nil)
	return fields
}

// OrderMatches puts the types that met some requirements in the order to try them:
// those with no accelerator first, then the cheapest or else the smallest, then the newest.
// Requirements that ask for an accelerator match only types that have one.
func OrderMatches(types []InstanceType, prices Prices) {
	price := func(t InstanceType) float64 { return cmp.Or(prices[t.Name], math.Inf(1)) }
	slices.SortFunc(types, func(a, b InstanceType) int {
		return cmp.Or(
			trueFirst(!a.Accelerator.Present(), !b.Accelerator.Present()),
			cmp.Compare(price(a), price(b)),
			cmp.Compare(a.Accelerator.Count, b.Accelerator.Count),
			cmp.Compare(a.VCPUs, b.VCPUs),
			cmp.Compare(a.MemoryMiB, b.MemoryMiB),
			cmp.Compare(generation(b.Name), generation(a.Name)),
			cmp.Compare(len(a.Name), len(b.Name)), // m7i before its variants with extras, which cost more
			cmp.Compare(a.Name, b.Name),
		)
	})
}

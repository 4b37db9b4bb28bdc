package spec

import (
	"fmt"

	"github.com/zonedeck/zonedeck/internal/fault"
)

const maxTypePatterns = 400

// The values that EC2 takes.
var (
	inclusions               = []Inclusion{Included, Excluded, Required}
	cpuManufacturers         = []string{"intel", "amd", "amazon-web-services", "apple"}
	instanceGenerations      = []string{"current", "previous"}
	acceleratorTypes         = []string{"gpu", "fpga", "inference", "media"}
	acceleratorManufacturers = []string{"nvidia", "amd", "amazon-web-services", "xilinx", "habana"}
	localStorageTypes        = []string{"hdd", "ssd"}
)

func (c *checker) requirements(at fault.Path, r *Requirements) *Requirements {
	if r == nil {
		return nil
	}
	if len(r.AllowedInstanceTypes) > 0 && len(r.ExcludedInstanceTypes) > 0 {
		c.Fail(at.Key("excludedInstanceTypes"), "allowedInstanceTypes and excludedInstanceTypes exclude each other",
			"keep one")
	}
	if r.SpotMaxPricePercentageOverLowestPrice != nil && r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice != nil {
		c.Fail(at.Key("spotMaxPricePercentageOverLowestPrice"),
			"it and maxSpotPriceAsPercentageOfOptimalOnDemandPrice exclude each other", "keep one")
	}
	return &Requirements{
		VCPUCount:             bounds(c, at.Key("vCpuCount"), r.VCPUCount),
		MemoryMiB:             bounds(c, at.Key("memoryMiB"), r.MemoryMiB),
		MemoryGiBPerVCPU:      bounds(c, at.Key("memoryGiBPerVCpu"), r.MemoryGiBPerVCPU),
		CPUManufacturers:      c.someOf(at.Key("cpuManufacturers"), r.CPUManufacturers, cpuManufacturers),
		InstanceGenerations:   c.someOf(at.Key("instanceGenerations"), r.InstanceGenerations, instanceGenerations),
		AllowedInstanceTypes:  c.typePatterns(at.Key("allowedInstanceTypes"), r.AllowedInstanceTypes),
		ExcludedInstanceTypes: c.typePatterns(at.Key("excludedInstanceTypes"), r.ExcludedInstanceTypes),
		BareMetal:             oneOf(c, at.Key("bareMetal"), r.BareMetal, inclusions),
		BurstablePerformance:  oneOf(c, at.Key("burstablePerformance"), r.BurstablePerformance, inclusions),
		AcceleratorCount:      bounds(c, at.Key("acceleratorCount"), r.AcceleratorCount),
		AcceleratorTypes:      c.someOf(at.Key("acceleratorTypes"), r.AcceleratorTypes, acceleratorTypes),
		AcceleratorManufacturers: c.someOf(at.Key("acceleratorManufacturers"), r.AcceleratorManufacturers,
			acceleratorManufacturers),
		AcceleratorNames:           c.words(at.Key("acceleratorNames"), r.AcceleratorNames, acceleratorForm),
		AcceleratorTotalMemoryMiB:  bounds(c, at.Key("acceleratorTotalMemoryMiB"), r.AcceleratorTotalMemoryMiB),
		LocalStorage:               oneOf(c, at.Key("localStorage"), r.LocalStorage, inclusions),
		LocalStorageTypes:          c.someOf(at.Key("localStorageTypes"), r.LocalStorageTypes, localStorageTypes),
		TotalLocalStorageGB:        bounds(c, at.Key("totalLocalStorageGB"), r.TotalLocalStorageGB),
		BaselineEBSBandwidthMbps:   bounds(c, at.Key("baselineEbsBandwidthMbps"), r.BaselineEBSBandwidthMbps),
		NetworkBandwidthGbps:       bounds(c, at.Key("networkBandwidthGbps"), r.NetworkBandwidthGbps),
		NetworkInterfaceCount:      bounds(c, at.Key("networkInterfaceCount"), r.NetworkInterfaceCount),
		RequireEncryptionInTransit: r.RequireEncryptionInTransit,
		RequireHibernateSupport:    r.RequireHibernateSupport,
		BaselinePerformanceFactors: c.performance(at.Key("baselinePerformanceFactors"), r.BaselinePerformanceFactors),

		OnDemandMaxPricePercentageOverLowestPrice: amount(c, at.Key("onDemandMaxPricePercentageOverLowestPrice"),
			r.OnDemandMaxPricePercentageOverLowestPrice),
		SpotMaxPricePercentageOverLowestPrice: amount(c, at.Key("spotMaxPricePercentageOverLowestPrice"),
			r.SpotMaxPricePercentageOverLowestPrice),
		MaxSpotPriceAsPercentageOfOptimalOnDemandPrice: amount(c,
			at.Key("maxSpotPriceAsPercentageOfOptimalOnDemandPrice"), r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice),
	}
}

func amount[N int | float64](c *checker, at fault.Path, n *N) *N {
	if n == nil {
		return nil
	}
	c.Report(at, fault.Negative(*n))
	return new(*n)
}

func bounds[N int | float64](c *checker, at fault.Path, r *Range[N]) *Range[N] {
	if r == nil {
		return nil
	}
	checked := &Range[N]{Min: amount(c, at.Key("min"), r.Min), Max: amount(c, at.Key("max"), r.Max)}
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		c.Fail(at, fmt.Sprintf("min %v is above max %v", *r.Min, *r.Max), "swap them")
	}
	return checked
}

func (c *checker) typePatterns(at fault.Path, patterns []string) []string {
	if len(patterns) > maxTypePatterns {
		c.Fail(at, fmt.Sprintf("%d entries are over EC2's limit of %d", len(patterns), maxTypePatterns),
			"use patterns such as m5.*")
	}
	return c.words(at, patterns, typeGlobForm)
}

func (c *checker) performance(at fault.Path, f *PerformanceFactors) *PerformanceFactors {
	if f == nil {
		return nil
	}
	at = at.Key("cpu").Key("references")
	if len(f.CPU.References) == 0 {
		c.Fail(at, "no family is named", "write one such as [{instanceFamily: c6i}]")
	}
	checked := &PerformanceFactors{}
	for i, reference := range f.CPU.References {
		family := c.word(at.Index(i).Key("instanceFamily"), reference.InstanceFamily, familyForm)
		if family == "" {
			c.Fail(at.Index(i), fault.EmptyEntry, "give it an instanceFamily")
		}
		checked.CPU.References = append(checked.CPU.References, FamilyReference{family})
	}
	return checked
}

package spec

import "fmt"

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

func (c *checker) requirements(at path, r *Requirements) *Requirements {
	if r == nil {
		return nil
	}
	if len(r.AllowedInstanceTypes) > 0 && len(r.ExcludedInstanceTypes) > 0 {
		c.fail(at.key("excludedInstanceTypes"), "allowedInstanceTypes and excludedInstanceTypes exclude each other", "keep one")
	}
	if r.SpotMaxPricePercentageOverLowestPrice != nil && r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice != nil {
		c.fail(at.key("spotMaxPricePercentageOverLowestPrice"), "it and maxSpotPriceAsPercentageOfOptimalOnDemandPrice exclude each other", "keep one")
	}
	return &Requirements{
		VCPUCount:                  bounds(c, at.key("vCpuCount"), r.VCPUCount),
		MemoryMiB:                  bounds(c, at.key("memoryMiB"), r.MemoryMiB),
		MemoryGiBPerVCPU:           bounds(c, at.key("memoryGiBPerVCpu"), r.MemoryGiBPerVCPU),
		CPUManufacturers:           c.someOf(at.key("cpuManufacturers"), r.CPUManufacturers, cpuManufacturers),
		InstanceGenerations:        c.someOf(at.key("instanceGenerations"), r.InstanceGenerations, instanceGenerations),
		AllowedInstanceTypes:       c.typePatterns(at.key("allowedInstanceTypes"), r.AllowedInstanceTypes),
		ExcludedInstanceTypes:      c.typePatterns(at.key("excludedInstanceTypes"), r.ExcludedInstanceTypes),
		BareMetal:                  oneOf(c, at.key("bareMetal"), r.BareMetal, inclusions),
		BurstablePerformance:       oneOf(c, at.key("burstablePerformance"), r.BurstablePerformance, inclusions),
		AcceleratorCount:           bounds(c, at.key("acceleratorCount"), r.AcceleratorCount),
		AcceleratorTypes:           c.someOf(at.key("acceleratorTypes"), r.AcceleratorTypes, acceleratorTypes),
		AcceleratorManufacturers:   c.someOf(at.key("acceleratorManufacturers"), r.AcceleratorManufacturers, acceleratorManufacturers),
		AcceleratorNames:           c.words(at.key("acceleratorNames"), r.AcceleratorNames, acceleratorForm),
		AcceleratorTotalMemoryMiB:  bounds(c, at.key("acceleratorTotalMemoryMiB"), r.AcceleratorTotalMemoryMiB),
		LocalStorage:               oneOf(c, at.key("localStorage"), r.LocalStorage, inclusions),
		LocalStorageTypes:          c.someOf(at.key("localStorageTypes"), r.LocalStorageTypes, localStorageTypes),
		TotalLocalStorageGB:        bounds(c, at.key("totalLocalStorageGB"), r.TotalLocalStorageGB),
		BaselineEBSBandwidthMbps:   bounds(c, at.key("baselineEbsBandwidthMbps"), r.BaselineEBSBandwidthMbps),
		NetworkBandwidthGbps:       bounds(c, at.key("networkBandwidthGbps"), r.NetworkBandwidthGbps),
		NetworkInterfaceCount:      bounds(c, at.key("networkInterfaceCount"), r.NetworkInterfaceCount),
		RequireEncryptionInTransit: r.RequireEncryptionInTransit,
		RequireHibernateSupport:    r.RequireHibernateSupport,
		BaselinePerformanceFactors: c.performance(at.key("baselinePerformanceFactors"), r.BaselinePerformanceFactors),

		OnDemandMaxPricePercentageOverLowestPrice:      amount(c, at.key("onDemandMaxPricePercentageOverLowestPrice"), r.OnDemandMaxPricePercentageOverLowestPrice),
		SpotMaxPricePercentageOverLowestPrice:          amount(c, at.key("spotMaxPricePercentageOverLowestPrice"), r.SpotMaxPricePercentageOverLowestPrice),
		MaxSpotPriceAsPercentageOfOptimalOnDemandPrice: amount(c, at.key("maxSpotPriceAsPercentageOfOptimalOnDemandPrice"), r.MaxSpotPriceAsPercentageOfOptimalOnDemandPrice),
	}
}

func amount[N int | float64](c *checker, at path, n *N) *N {
	if n == nil {
		return nil
	}
	c.report(at, negative(*n))
	return new(*n)
}

func bounds[N int | float64](c *checker, at path, r *Range[N]) *Range[N] {
	if r == nil {
		return nil
	}
	checked := &Range[N]{Min: amount(c, at.key("min"), r.Min), Max: amount(c, at.key("max"), r.Max)}
	if r.Min != nil && r.Max != nil && *r.Min > *r.Max {
		c.fail(at, fmt.Sprintf("min %v is above max %v", *r.Min, *r.Max), "swap them")
	}
	return checked
}

func (c *checker) typePatterns(at path, patterns []string) []string {
	if len(patterns) > maxTypePatterns {
		c.fail(at, fmt.Sprintf("%d entries are over EC2's limit of %d", len(patterns), maxTypePatterns), "use patterns such as m5.*")
	}
	return c.words(at, patterns, typeGlobForm)
}

func (c *checker) performance(at path, f *PerformanceFactors) *PerformanceFactors {
	if f == nil {
		return nil
	}
	at = at.key("cpu").key("references")
	if len(f.CPU.References) == 0 {
		c.fail(at, "no family is named", "write one such as [{instanceFamily: c6i}]")
	}
	checked := &PerformanceFactors{}
	for i, reference := range f.CPU.References {
		family := c.word(at.index(i).key("instanceFamily"), reference.InstanceFamily, familyForm)
		if family == "" {
			c.fail(at.index(i), emptyEntry, "give it an instanceFamily")
		}
		checked.CPU.References = append(checked.CPU.References, FamilyReference{family})
	}
	return checked
}

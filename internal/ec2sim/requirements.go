package ec2sim

import (
	"slices"
	"strings"
)

func getInstanceTypesFromInstanceRequirements(r *request) (doc, error) {
	if err := r.require("VirtualizationType"); err != nil {
		return nil, err
	}
	types, err := typesMeeting(r.params, r.region.Types())
	if err != nil {
		return nil, err
	}
	return listPage(r, "instanceTypeSet", pageLimits{1, 1000}, nil, types, func(t instanceType) doc {
		return doc{"instanceType": t.InstanceType}
	})
}

// typesMeeting selects by p's architectures, virtualization types and instance
// requirements. It ignores price protection and baseline performance.
func typesMeeting(p params, types []instanceType) ([]instanceType, error) {
	err := p.require("ArchitectureType", "InstanceRequirements.VCpuCount.Min", "InstanceRequirements.MemoryMiB.Min")
	if err != nil {
		return nil, err
	}
	q := requirements{p.at("InstanceRequirements")}
	for _, pair := range [][2]string{
		{"AllowedInstanceType", "ExcludedInstanceType"},
		{"SpotMaxPricePercentageOverLowestPrice", "MaxSpotPriceAsPercentageOfOptimalOnDemandPrice"},
	} {
		if q.has(pair[0]) && q.has(pair[1]) {
			return nil, invalidCombination("%s and %s cannot both be specified.", pair[0], pair[1])
		}
	}
	architectures, virtualizations := p.texts("ArchitectureType"), p.texts("VirtualizationType")
	allowed, excluded := q.texts("AllowedInstanceType"), q.texts("ExcludedInstanceType")
	wanted := func(virtualization string) bool { return allows(virtualizations, virtualization) }
	return keep(types, func(t instanceType) bool {
		return slices.ContainsFunc(architectures, t.Runs) &&
			slices.ContainsFunc(t.SupportedVirtualizationTypes, wanted) &&
			(len(allowed) == 0 || matchesAny(allowed, t.InstanceType)) && !matchesAny(excluded, t.InstanceType) &&
			q.fitsCompute(t) && q.fitsAccelerators(t) && q.fitsStorage(t) && q.fitsNetwork(t)
	}), nil
}

// requirements is EC2's InstanceRequirements.
type requirements struct{ params }

func (q requirements) within(name string, value float64) bool {
	least, hasLeast := q.at(name).decimal("Min")
	most, hasMost := q.at(name).decimal("Max")
	return (!hasLeast || value >= least) && (!hasMost || value <= most)
}

// admits applies a field whose values are included, excluded and required.
func (q requirements) admits(name string, includedByDefault, hasTrait bool) bool {
	switch q.text(name) {
	case "included":
		return true
	case "excluded":
		return !hasTrait
	case "required":
		return hasTrait
	}
	return includedByDefault || !hasTrait
}

// lists compares one of the catalogue's display names with a list of EC2's enum values.
func (q requirements) lists(name, displayName string) bool {
	if !q.has(name) {
		return true
	}
	value := strings.ReplaceAll(strings.ToLower(displayName), " ", "-")
	switch displayName {
	case "AWS":
		value = "amazon-web-services"
	case "Virtex UltraScale (VU9P)":
		value = "vu9p"
	}
	return slices.Contains(q.texts(name), value)
}

func (q requirements) fitsCompute(t instanceType) bool {
	vCPUs, mib := float64(t.VCPUInfo.DefaultVCPUs), float64(t.MemoryInfo.SizeInMiB)
	generation := "previous"
	if t.CurrentGeneration {
		generation = "current"
	}
	return q.within("VCpuCount", vCPUs) && q.within("MemoryMiB", mib) && q.within("MemoryGiBPerVCpu", mib/1024/vCPUs) &&
		q.lists("CpuManufacturer", t.ProcessorInfo.Manufacturer) && q.lists("InstanceGeneration", generation) &&
		q.admits("BareMetal", false, t.BareMetal) &&
		q.admits("BurstablePerformance", false, t.BurstablePerformanceSupported) &&
		(t.HibernationSupported || !q.flag("RequireHibernateSupport"))
}

func (q requirements) fitsAccelerators(t instanceType) bool {
	a := t.Accelerator()
	return q.within("AcceleratorCount", float64(a.Count)) &&
		q.within("AcceleratorTotalMemoryMiB", float64(a.Count*a.MemoryMiB)) &&
		q.lists("AcceleratorType", a.Kind) && q.lists("AcceleratorManufacturer", a.Manufacturer) &&
		q.lists("AcceleratorName", a.Name)
}

func (q requirements) fitsStorage(t instanceType) bool {
	var localGB, ebsMbps int
	if local := t.InstanceStorageInfo; local != nil {
		if !q.lists("LocalStorageType", local.Disks[0].Type) {
			return false
		}
		localGB = local.TotalSizeInGB
	}
	if ebs := t.EBSInfo.EBSOptimizedInfo; ebs != nil {
		ebsMbps = ebs.BaselineBandwidthInMbps
	}
	return q.admits("LocalStorage", true, t.InstanceStorageSupported) &&
		q.within("TotalLocalStorageGB", float64(localGB)) && q.within("BaselineEbsBandwidthMbps", float64(ebsMbps))
}

func (q requirements) fitsNetwork(t instanceType) bool {
	return q.within("NetworkBandwidthGbps", t.BandwidthGbps()) &&
		q.within("NetworkInterfaceCount", float64(t.NetworkInfo.MaximumNetworkInterfaces)) &&
		(t.NetworkInfo.EncryptionInTransitSupported || !q.flag("RequireEncryptionInTransit"))
}

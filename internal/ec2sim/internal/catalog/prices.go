package catalog

import (
	"hash/fnv"
	"strings"
)

// OnDemandPrice returns a made-up hourly price in US dollars. Its rates are
// chosen to land near the real price of the common types.
func (r *Region) OnDemandPrice(t *InstanceType) float64 {
	perVCPU, perGiB := 0.031, 0.00425
	if t.BurstablePerformanceSupported {
		perVCPU, perGiB = 0.0005, 0.0102
	}
	price := perVCPU*float64(t.VCPUInfo.DefaultVCPUs) + perGiB*float64(t.MemoryInfo.SizeInMiB)/1024
	if t.Runs("arm64") {
		price *= 0.8
	}
	if t.InstanceStorageInfo != nil {
		price += 0.00005 * float64(t.InstanceStorageInfo.TotalSizeInGB)
	}
	a := t.Accelerator()
	gib := float64(a.MemoryMiB) / 1024
	price += float64(a.Count) * min(0.012*gib+0.0007*gib*gib, 8)
	if !strings.HasPrefix(r.Name, "us-") {
		price *= 1.05 + 0.2*Noise(r.Name)
	}
	return price
}

// SpotPrice returns a made-up hourly price in US dollars, from 30 to 50% of the on-demand one.
func (r *Region) SpotPrice(t *InstanceType, z *Zone) float64 {
	return r.OnDemandPrice(t) * (0.3 + 0.2*Noise(t.InstanceType+z.ID))
}

// Noise returns a number in [0, 1) that depends only on the seed.
func Noise(seed string) float64 {
	return float64(Hash(seed)>>11) / (1 << 53)
}

// Hash returns bits that look random and depend only on the seed.
func Hash(seed string) uint64 {
	h := fnv.New64a()
	h.Write([]byte(seed))
	// FNV alone leaves the high bits alike for seeds that differ in the last byte.
	x := h.Sum64()
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return x ^ x>>31
}

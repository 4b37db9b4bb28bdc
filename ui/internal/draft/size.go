package draft

import (
	"cmp"
	"maps"
	"slices"
)

// Size is a pool's count and disk. A disk of 0 is left to the pre-flight.
type Size struct{ Count, DiskGiB int }

// SizeOf returns the size of a chosen type's pool.
func (d Draft) SizeOf(instanceType string) Size {
	if slices.Index(d.Types, instanceType) == 0 {
		return Size{d.Count, d.DiskGiB}
	}
	return cmp.Or(d.OtherSizes[instanceType], Size{Count: 1})
}

// SetSize changes it.
func (d *Draft) SetSize(instanceType string, size Size) {
	if slices.Index(d.Types, instanceType) == 0 {
		d.Count, d.DiskGiB = size.Count, size.DiskGiB
		return
	}
	sizes := map[string]Size{}
	maps.Copy(sizes, d.OtherSizes)
	sizes[instanceType] = size
	d.OtherSizes = sizes
}

// Estimate counts the machines, and prices each as its pool's first choice, without its disk or address.
// Where a spot price has not been read it takes the on-demand one, and the sum is then a ceiling.
func (d Draft) Estimate() (machines int, perHour *float64, ceiling bool) {
	total, known := 0.0, d.Quote != nil
	for _, pool := range d.Environment("").Pools {
		machines += pool.Count
		if !known || len(pool.InstanceTypes) == 0 {
			known = false
			continue
		}
		spot := pool.CapacityType.TriesSpot()
		price := d.Quote(pool.InstanceTypes[0], spot)
		if price == nil && spot {
			price, ceiling = d.Quote(pool.InstanceTypes[0], false), true
		}
		known = price != nil
		if known {
			total += *price * float64(pool.Count)
		}
	}
	if !known {
		return machines, nil, false
	}
	return machines, &total, ceiling
}

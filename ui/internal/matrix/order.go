package matrix

import (
	"cmp"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/placement"
)

// acceleratedFirst is the opening order, since accelerators are what people come for.
const acceleratedFirst placement.SortKey = ""

type order struct {
	key        placement.SortKey
	descending bool
}

var orderNames = map[placement.SortKey]string{
	acceleratedFirst: "GPUs first", placement.ByName: "name", placement.ByPrice: "price",
	placement.ByVCPU: "vCPUs", placement.ByMemory: "memory", placement.ByAccelerator: "accelerator memory",
}

func (o order) next() order {
	keys := []placement.SortKey{
		acceleratedFirst, placement.ByPrice, placement.ByAccelerator,
		placement.ByVCPU, placement.ByMemory, placement.ByName,
	}
	return order{key: keys[(slices.Index(keys, o.key)+1)%len(keys)]}
}

func (o order) apply(types []placement.InstanceType, prices placement.Prices) []placement.InstanceType {
	sorted := slices.Clone(types)
	if o.key != acceleratedFirst {
		placement.Sort(sorted, o.key, o.descending, prices)
		return sorted
	}
	// The catalogue comes sorted by name, which holds within each rank.
	slices.SortStableFunc(sorted, func(a, b placement.InstanceType) int {
		return cmp.Compare(interest(&a), interest(&b))
	})
	if o.descending {
		slices.Reverse(sorted)
	}
	return sorted
}

func interest(t *placement.InstanceType) int {
	switch {
	case !t.Accelerator.Present():
		return 2
	case t.CurrentGeneration && strings.EqualFold(t.Accelerator.Maker, "NVIDIA"):
		return 0
	}
	return 1
}

// arrow marks the heading of the column that the rows are sorted by.
func (o order) arrow(key placement.SortKey) string {
	switch {
	case o.key != key:
		return ""
	case o.descending:
		return "↓"
	}
	return "↑"
}

// Package placement decides where machines can run. It holds the catalogue, the
// zone matrix, the filter language and the choice of zones, and does no I/O.
package placement

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// InstanceType is what EC2 says of one type.
type InstanceType struct {
	Name                string            `json:"name"`
	VCPUs               int               `json:"vcpus"`
	MemoryMiB           int               `json:"memoryMiB"`
	Architecture        spec.Architecture `json:"architecture"`
	CPUMaker            string            `json:"cpuMaker,omitempty"`
	Accelerator         Accelerator       `json:"accelerator,omitzero"`
	LocalStorageGB      int               `json:"localStorageGB,omitempty"`
	LocalStorageType    string            `json:"localStorageType,omitempty"`
	Network             string            `json:"network,omitempty"`
	NetworkGbps         float64           `json:"networkGbps,omitempty"`
	NetworkInterfaces   int               `json:"networkInterfaces,omitempty"`
	EBSMbps             int               `json:"ebsMbps,omitempty"`
	EFA                 bool              `json:"efa,omitempty"`
	Cards               Cards             `json:"cards,omitzero"`
	EncryptionInTransit bool              `json:"encryptionInTransit,omitempty"`
	Hibernation         bool              `json:"hibernation,omitempty"`
	BareMetal           bool              `json:"bareMetal,omitempty"`
	Burstable           bool              `json:"burstable,omitempty"`
	CurrentGeneration   bool              `json:"currentGeneration,omitempty"`
	Spot                bool              `json:"spot,omitempty"`
	OnDemand            bool              `json:"onDemand,omitempty"`
}

// Cards counts a type's network cards, and the EFAs that they take. It is zero for a type without EFA.
type Cards struct {
	Count int `json:"count"`
	EFAs  int `json:"efas"`
}

// Several reports whether EFA on every card takes more than one interface, which rules out a public address at launch.
func (c Cards) Several() bool { return c.Count > 1 }

// MemoryGiB is the memory in GiB, to two decimals.
func (t InstanceType) MemoryGiB() float64 { return math.Round(float64(t.MemoryMiB)/10.24) / 100 }

// GPUs is the number of GPUs, which is below 1 for a slice of one.
func (t InstanceType) GPUs() float64 {
	if t.Accelerator.Kind != GPU {
		return 0
	}
	return t.Accelerator.Count
}

// AcceleratorKind is a family of devices, in the words of EC2's instance requirements.
type AcceleratorKind string

// The kinds of accelerator. Inference covers Trainium too.
const (
	GPU       AcceleratorKind = "gpu"
	Inference AcceleratorKind = "inference"
	FPGA      AcceleratorKind = "fpga"
	Media     AcceleratorKind = "media"
)

// Accelerator describes a type's devices. The zero value means none.
type Accelerator struct {
	Kind      AcceleratorKind `json:"kind"`
	Maker     string          `json:"maker"`
	Model     string          `json:"model"`
	Count     float64         `json:"count"`
	MemoryMiB int             `json:"memoryMiB"` // of each device, or of the slice
}

// Present reports whether there is a device at all.
func (a Accelerator) Present() bool { return a.Kind != "" }

// MemoryGB is each device's memory as its maker sells it. Some makers count in
// GiB (a 16 GB T4 reports 16,384 MiB), others in GB (a 24 GB L4 reports 22,888).
func (a Accelerator) MemoryGB() int {
	if a.MemoryMiB%1024 == 0 {
		return a.MemoryMiB / 1024
	}
	return int(float64(a.MemoryMiB+1) * (1 << 20) / 1e9)
}

// String gives "1 L4 24 GB" or "1/8 L4 3 GB", and nothing where there is no device.
func (a Accelerator) String() string {
	if !a.Present() {
		return ""
	}
	count := text.Number(a.Count)
	if a.Count > 0 && a.Count < 1 {
		count = fmt.Sprintf("1/%.0f", 1/a.Count)
	}
	return fmt.Sprintf("%s %s %d GB", count, a.Model, a.MemoryGB())
}

// words lists the lower-case names that a person might call the device by.
func (a Accelerator) words() []string {
	if !a.Present() {
		return []string{"none"}
	}
	model := strings.ToLower(a.Model)
	words := strings.FieldsFunc(model, func(r rune) bool { return strings.ContainsRune(" ()", r) })
	words = append(words, "any", strings.Join(words, "-"), strings.ToLower(a.Maker), string(a.Kind))
	if family := strings.TrimRightFunc(model, unicode.IsDigit); family == "trainium" || family == "inferentia" {
		words = append(words, family, "neuron")
	}
	return words
}

// family is the part of a type's name before the size.
func family(name string) string {
	before, _, _ := strings.Cut(name, ".")
	return before
}

// generation is the first number in a type's family: 7 for m7i-flex.large.
func generation(name string) int {
	n := 0
	for _, r := range strings.TrimLeftFunc(family(name), unicode.IsLetter) {
		if !unicode.IsDigit(r) {
			break
		}
		n = n*10 + int(r-'0')
	}
	return n
}

// Prices holds US dollars per hour, by type. A price that is absent is unknown.
type Prices map[string]float64

// Of returns a type's price, or nil if it is unknown.
func (p Prices) Of(name string) *float64 {
	if price, known := p[name]; known {
		return &price
	}
	return nil
}

// SortKey names a column that the catalogue can be sorted by.
type SortKey string

// The sort keys.
const (
	ByName        SortKey = "name"
	ByVCPU        SortKey = "vcpu"
	ByMemory      SortKey = "mem"
	ByAccelerator SortKey = "accel"
	ByPrice       SortKey = "price"
)

// SortKeys lists every key.
func SortKeys() []SortKey { return []SortKey{ByName, ByPrice, ByVCPU, ByMemory, ByAccelerator} }

// Sort orders types in place. Types with no price, or no accelerator, come last
// in either direction when sorted by that. Ties go by family, then by size.
func Sort(types []InstanceType, key SortKey, descending bool, prices Prices) {
	value := func(t *InstanceType) (v float64, known bool) {
		switch key {
		case ByVCPU:
			return float64(t.VCPUs), true
		case ByMemory:
			return float64(t.MemoryMiB), true
		case ByAccelerator:
			return math.Ceil(t.Accelerator.Count) * float64(t.Accelerator.MemoryMiB), t.Accelerator.Present()
		case ByPrice:
			v, known = prices[t.Name]
			return v, known
		default:
			return 0, true
		}
	}
	slices.SortFunc(types, func(a, b InstanceType) int {
		va, knownA := value(&a)
		vb, knownB := value(&b)
		if knownA != knownB {
			return trueFirst(knownA, knownB)
		}
		order := cmp.Compare(va, vb)
		if order == 0 {
			order = cmp.Or(cmp.Compare(family(a.Name), family(b.Name)), cmp.Compare(a.VCPUs, b.VCPUs),
				cmp.Compare(a.MemoryMiB, b.MemoryMiB), cmp.Compare(a.Name, b.Name))
		}
		if descending {
			return -order
		}
		return order
	})
}

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// NearestWithEFA returns the type with EFA that is most like t: of its family or else with its
// accelerator or else of its class, and then the closest in size.
func NearestWithEFA(t InstanceType, types []InstanceType) (InstanceType, bool) {
	able := where(types, func(other InstanceType) bool { return other.EFA && other.Architecture == t.Architecture })
	if len(able) == 0 {
		return InstanceType{}, false
	}
	gap := func(other InstanceType) int { return max(other.VCPUs-t.VCPUs, t.VCPUs-other.VCPUs) }
	return slices.MinFunc(able, func(a, b InstanceType) int {
		return cmp.Or(
			trueFirst(family(a.Name) == family(t.Name), family(b.Name) == family(t.Name)),
			trueFirst(a.Accelerator.Model == t.Accelerator.Model, b.Accelerator.Model == t.Accelerator.Model),
			trueFirst(a.Accelerator.Kind == t.Accelerator.Kind, b.Accelerator.Kind == t.Accelerator.Kind),
			trueFirst(a.Name[0] == t.Name[0], b.Name[0] == t.Name[0]),
			cmp.Compare(gap(a), gap(b)),
			cmp.Compare(a.Name, b.Name),
		)
	}), true
}

package formats

import (
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// An instanceSelector matches exact amounts, where Requirements hold ranges.
type instanceSelector struct {
	VCPUs           int               `json:"vCPUs,omitempty"`
	Memory          string            `json:"memory,omitempty"`
	GPUs            *int              `json:"gpus,omitempty"`
	NeuronDevices   *int              `json:"neuron_devices,omitempty"`
	CPUArchitecture spec.Architecture `json:"cpuArchitecture,omitempty"`
}

var (
	gpuTypes     = []string{"gpu"}
	neuronMakers = []string{"amazon-web-services"}
)

func (d *draft) selectorRequirements(at fault.Path, s instanceSelector) *spec.Requirements {
	// Unlike EC2's requirements, a selector leaves out no kind of type.
	r := &spec.Requirements{BareMetal: spec.Included, BurstablePerformance: spec.Included}
	exactly := func(key string, n int) *spec.Range[int] {
		d.Report(at.Key(key), fault.Negative(n))
		return &spec.Range[int]{Min: &n, Max: &n}
	}
	if s.VCPUs != 0 {
		r.VCPUCount = exactly("vCPUs", s.VCPUs)
	}
	if s.Memory != "" {
		mib, ok := parseMemory(s.Memory)
		if !ok {
			d.Fail(at.Key("memory"), fault.Quote(s.Memory)+" is not an amount of memory",
				"write one such as 16 or 16GiB")
		}
		r.MemoryMiB = exactly("memory", mib)
	}
	switch {
	case s.GPUs != nil && *s.GPUs != 0:
		r.AcceleratorCount, r.AcceleratorTypes = exactly("gpus", *s.GPUs), gpuTypes
		d.skip(at.Key("neuron_devices"))
	case s.NeuronDevices != nil && *s.NeuronDevices != 0:
		r.AcceleratorCount, r.AcceleratorManufacturers = exactly("neuron_devices", *s.NeuronDevices), neuronMakers
	case s.GPUs != nil || s.NeuronDevices != nil:
		r.AcceleratorCount = &spec.Range[int]{Max: new(0)}
	}
	return r
}

var (
	memoryAmount = regexp.MustCompile(`^([0-9.]+) *(?:([mgt])i?b?)?$`)
	mibPerUnit   = map[string]float64{"m": 1, "g": 1 << 10, "": 1 << 10, "t": 1 << 20}
)

// parseMemory follows eksctl: the unit defaults to GiB, and GB means GiB.
func parseMemory(typed string) (mib int, ok bool) {
	m := memoryAmount.FindStringSubmatch(text.Fold(typed))
	if m == nil {
		return 0, false
	}
	amount, err := strconv.ParseFloat(m[1], 64)
	amount *= mibPerUnit[m[2]]
	if err != nil || amount > math.MaxInt32 {
		return 0, false
	}
	return int(math.Round(amount)), true
}

// selectorOf narrows each range that a selector has a key for to its lower end.
func selectorOf(p spec.Pool) instanceSelector {
	r, s := p.InstanceRequirements, instanceSelector{CPUArchitecture: p.Architecture}
	least := func(r *spec.Range[int]) int {
		if r == nil || r.Min == nil {
			return 0
		}
		return *r.Min
	}
	s.VCPUs = least(r.VCPUCount)
	if mib := least(r.MemoryMiB); mib > 0 {
		s.Memory = strconv.FormatFloat(float64(mib)/(1<<10), 'f', -1, 64) + "GiB"
	}
	switch count := max(least(r.AcceleratorCount), 1); {
	case !r.AcceleratorCount.Holds(count):
		s.GPUs = new(0)
	case slices.Equal(r.AcceleratorManufacturers, neuronMakers):
		s.NeuronDevices = &count
	case least(r.AcceleratorCount) > 0 || slices.Equal(r.AcceleratorTypes, gpuTypes):
		s.GPUs = &count
	}
	return s
}

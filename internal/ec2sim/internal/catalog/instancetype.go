package catalog

import (
	"encoding/xml"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// InstanceType is the part of EC2's InstanceTypeInfo that the snapshot keeps.
// Its field names are those of the recorded JSON, and its tags give EC2's XML.
type InstanceType struct {
	InstanceType                  string   `xml:"instanceType"`
	CurrentGeneration             bool     `xml:"currentGeneration" json:",omitempty"`
	BareMetal                     bool     `xml:"bareMetal" json:",omitempty"`
	BurstablePerformanceSupported bool     `xml:"burstablePerformanceSupported" json:",omitempty"`
	HibernationSupported          bool     `xml:"hibernationSupported" json:",omitempty"`
	InstanceStorageSupported      bool     `xml:"instanceStorageSupported" json:",omitempty"`
	SupportedUsageClasses         []string `xml:"supportedUsageClasses>item"`
	SupportedVirtualizationTypes  []string `xml:"supportedVirtualizationTypes>item"`
	MemoryInfo                    memory   `xml:"memoryInfo"`

	ProcessorInfo struct {
		Manufacturer           string   `xml:"manufacturer,omitempty"`
		SupportedArchitectures []string `xml:"supportedArchitectures>item"`
	} `xml:"processorInfo"`

	VCPUInfo struct {
		DefaultVCPUs          int `xml:"defaultVCpus"`
		DefaultCores          int `xml:"defaultCores,omitempty"`
		DefaultThreadsPerCore int `xml:"defaultThreadsPerCore,omitempty"`
	} `xml:"vCpuInfo"`

	InstanceStorageInfo *struct {
		TotalSizeInGB int `xml:"totalSizeInGB"`
		Disks         []struct {
			Count    int    `xml:"count"`
			SizeInGB int    `xml:"sizeInGB"`
			Type     string `xml:"type"`
		} `xml:"disks>item"`
	} `xml:"instanceStorageInfo" json:",omitempty"`

	EBSInfo struct {
		EBSOptimizedInfo *struct {
			BaselineBandwidthInMbps int `xml:"baselineBandwidthInMbps"`
		} `xml:"ebsOptimizedInfo" json:",omitempty"`
	} `xml:"ebsInfo"`

	NetworkInfo struct {
		NetworkPerformance           string `xml:"networkPerformance"`
		MaximumNetworkInterfaces     int    `xml:"maximumNetworkInterfaces"`
		EFASupported                 bool   `xml:"efaSupported" json:",omitempty"`
		EncryptionInTransitSupported bool   `xml:"encryptionInTransitSupported" json:",omitempty"`
		MaximumNetworkCards          int    `xml:"maximumNetworkCards"`
		EFAInfo                      *struct {
			MaximumEFAInterfaces int `xml:"maximumEfaInterfaces"`
		} `xml:"efaInfo" json:",omitempty"`
		NetworkCards []struct {
			BaselineBandwidthInGbps float64 `xml:"baselineBandwidthInGbps"`
		} `xml:"networkCards>item"`
	} `xml:"networkInfo"`

	GPUInfo *struct {
		GPUs                []device `xml:"gpus>item"`
		TotalGPUMemoryInMiB int      `xml:"totalGpuMemoryInMiB"`
	} `xml:"gpuInfo" json:",omitempty"`

	NeuronInfo *struct {
		NeuronDevices                []device `xml:"neuronDevices>item"`
		TotalNeuronDeviceMemoryInMiB int      `xml:"totalNeuronDeviceMemoryInMiB"`
	} `xml:"neuronInfo" json:",omitempty"`

	InferenceAcceleratorInfo *struct {
		// The one list whose entries the API model does not call "item".
		Accelerators              []device `xml:"accelerators>member"`
		TotalInferenceMemoryInMiB int      `xml:"totalInferenceMemoryInMiB"`
	} `xml:"inferenceAcceleratorInfo" json:",omitempty"`

	FPGAInfo *struct {
		FPGAs                []device `xml:"fpgas>item"`
		TotalFPGAMemoryInMiB int      `xml:"totalFpgaMemoryInMiB"`
	} `xml:"fpgaInfo" json:",omitempty"`

	MediaAcceleratorInfo *struct {
		Accelerators          []device `xml:"accelerators>item"`
		TotalMediaMemoryInMiB int      `xml:"totalMediaMemoryInMiB"`
	} `xml:"mediaAcceleratorInfo" json:",omitempty"`

	index    int
	renderer sync.Once
	rendered string
}

type memory struct {
	SizeInMiB int `xml:"sizeInMiB"`
}

type device struct {
	Name             string  `xml:"name"`
	Manufacturer     string  `xml:"manufacturer,omitempty" json:",omitempty"`
	Count            int     `xml:"count"`
	LogicalGPUCount  int     `xml:"logicalGpuCount,omitempty" json:",omitempty"`
	GPUPartitionSize float64 `xml:"gpuPartitionSize,omitempty" json:",omitempty"`
	MemoryInfo       memory  `xml:"memoryInfo"`
}

// XML returns the type's item element in a DescribeInstanceTypes reply.
func (t *InstanceType) XML() string {
	t.renderer.Do(func() {
		var b strings.Builder
		if err := xml.NewEncoder(&b).EncodeElement(t, xml.StartElement{Name: xml.Name{Local: "item"}}); err != nil {
			panic(err) // only a bad struct tag can cause it
		}
		t.rendered = b.String()
	})
	return t.rendered
}

// Runs reports whether the type can boot an image of this architecture.
func (t *InstanceType) Runs(architecture string) bool {
	return slices.Contains(t.ProcessorInfo.SupportedArchitectures, architecture)
}

// SoldAs reports whether the type has the usage class: on-demand, spot or capacity-block.
func (t *InstanceType) SoldAs(class string) bool {
	return slices.Contains(t.SupportedUsageClasses, class)
}

// Accelerator describes all the like devices of one instance type.
type Accelerator struct {
	Kind         string // gpu, inference, fpga or media
	Manufacturer string
	Name         string
	Count        int // a fraction of a GPU counts as one
	MemoryMiB    int // of each
}

// Accelerator returns the type's accelerators. The count is 0 if it has none.
func (t *InstanceType) Accelerator() Accelerator {
	describe := func(kind string, d device) Accelerator {
		return Accelerator{kind, d.Manufacturer, d.Name, max(d.Count, 1), d.MemoryInfo.SizeInMiB}
	}
	switch {
	case t.GPUInfo != nil:
		return describe("gpu", t.GPUInfo.GPUs[0])
	case t.NeuronInfo != nil:
		a := describe("inference", t.NeuronInfo.NeuronDevices[0])
		a.Manufacturer = "AWS"
		return a
	case t.InferenceAcceleratorInfo != nil:
		return describe("inference", t.InferenceAcceleratorInfo.Accelerators[0])
	case t.FPGAInfo != nil:
		return describe("fpga", t.FPGAInfo.FPGAs[0])
	case t.MediaAcceleratorInfo != nil:
		return describe("media", t.MediaAcceleratorInfo.Accelerators[0])
	}
	return Accelerator{}
}

// BandwidthGbps is the baseline of the only card, or else the figure that the type is sold under: "4x 100 Gigabit".
func (t *InstanceType) BandwidthGbps() float64 {
	if cards := t.NetworkInfo.NetworkCards; len(cards) == 1 {
		return cards[0].BaselineBandwidthInGbps
	}
	gbps := 1.0
	for factor := range strings.SplitSeq(strings.TrimSuffix(t.NetworkInfo.NetworkPerformance, " Gigabit"), "x ") {
		n, _ := strconv.ParseFloat(factor, 64) // a grade such as "High" counts as none
		gbps *= n
	}
	return gbps
}

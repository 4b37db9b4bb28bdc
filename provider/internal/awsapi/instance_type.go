package awsapi

import (
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func instanceType(info types.InstanceTypeInfo) placement.InstanceType {
	processor, network, storage := value(info.ProcessorInfo), value(info.NetworkInfo), value(info.InstanceStorageInfo)
	t := placement.InstanceType{
		Name:                word(info.InstanceType),
		VCPUs:               number(value(info.VCpuInfo).DefaultVCpus),
		MemoryMiB:           int(value(value(info.MemoryInfo).SizeInMiB)),
		CPUMaker:            line(processor.Manufacturer),
		Accelerator:         accelerator(info),
		LocalStorageGB:      int(value(storage.TotalSizeInGB)),
		EBSMbps:             number(value(value(info.EbsInfo).EbsOptimizedInfo).BaselineBandwidthInMbps),
		Network:             line(network.NetworkPerformance),
		NetworkGbps:         bandwidth(network),
		NetworkInterfaces:   number(network.MaximumNetworkInterfaces),
		EFA:                 value(network.EfaSupported),
		EncryptionInTransit: value(network.EncryptionInTransitSupported),
		Hibernation:         value(info.HibernationSupported),
		BareMetal:           value(info.BareMetal),
		Burstable:           value(info.BurstablePerformanceSupported),
		CurrentGeneration:   value(info.CurrentGeneration),
		Spot:                slices.Contains(info.SupportedUsageClasses, types.UsageClassTypeSpot),
		OnDemand:            slices.Contains(info.SupportedUsageClasses, types.UsageClassTypeOnDemand),
	}
	if t.EFA {
		t.Cards.Count = max(number(network.MaximumNetworkCards), 1)
		t.Cards.EFAs = max(number(value(network.EfaInfo).MaximumEfaInterfaces), 1)
	}
	for _, arch := range processor.SupportedArchitectures {
		if arch != types.ArchitectureTypeI386 { // old types list it beside x86_64
			t.Architecture = spec.Architecture(word(arch))
		}
	}
	for _, disk := range storage.Disks {
		t.LocalStorageType = word(disk.Type)
	}
	return t
}

// bandwidth is the whole machine's. Cards cannot be added up, because some types repeat the total on each.
func bandwidth(network types.NetworkInfo) float64 {
	if len(network.NetworkCards) > 1 {
		var cards, gbps float64
		if _, err := fmt.Sscanf(line(network.NetworkPerformance), "%fx %f Gigabit", &cards, &gbps); err == nil {
			return cards * gbps
		}
		if _, err := fmt.Sscanf(line(network.NetworkPerformance), "%f Gigabit", &gbps); err == nil {
			return gbps
		}
	}
	if len(network.NetworkCards) == 0 {
		return 0
	}
	return value(network.NetworkCards[0].BaselineBandwidthInGbps)
}

// accelerator reads whichever of EC2's five descriptions a type has. Inferentia has two, which agree.
func accelerator(info types.InstanceTypeInfo) placement.Accelerator {
	device := func(
		kind placement.AcceleratorKind, maker, model *string, count, memoryMiB *int32,
	) placement.Accelerator {
		return placement.Accelerator{
			Kind:      kind,
			Maker:     line(maker),
			Model:     line(model),
			Count:     float64(number(count)),
			MemoryMiB: number(memoryMiB),
		}
	}
	if gpus := value(info.GpuInfo).Gpus; len(gpus) > 0 {
		gpu := gpus[0]
		a := device(placement.GPU, gpu.Manufacturer, gpu.Name, gpu.Count, value(gpu.MemoryInfo).SizeInMiB)
		if a.Count == 0 { // a slice of a GPU counts as none
			a.Count = 0.5
			if share := value(gpu.GpuPartitionSize); share > 0 {
				a.Count = share
			}
		}
		return a
	}
	if all := value(info.NeuronInfo).NeuronDevices; len(all) > 0 {
		return device(placement.Inference, new("AWS"), all[0].Name, all[0].Count, value(all[0].MemoryInfo).SizeInMiB)
	}
	if all := value(info.InferenceAcceleratorInfo).Accelerators; len(all) > 0 {
		return device(placement.Inference, all[0].Manufacturer, all[0].Name, all[0].Count,
			value(all[0].MemoryInfo).SizeInMiB)
	}
	if all := value(info.FpgaInfo).Fpgas; len(all) > 0 {
		return device(placement.FPGA, all[0].Manufacturer, all[0].Name, all[0].Count,
			value(all[0].MemoryInfo).SizeInMiB)
	}
	if all := value(info.MediaAcceleratorInfo).Accelerators; len(all) > 0 {
		return device(placement.Media, all[0].Manufacturer, all[0].Name, all[0].Count,
			value(all[0].MemoryInfo).SizeInMiB)
	}
	return placement.Accelerator{}
}

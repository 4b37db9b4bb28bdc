package placement

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
)

func catalogue() []InstanceType {
	sized := func(name string, vcpus, gib int, a Accelerator) InstanceType {
		return InstanceType{
			Name: name, VCPUs: vcpus, MemoryMiB: gib << 10, Architecture: spec.X86, Accelerator: a, CPUMaker: "Intel",
			CurrentGeneration: true,
		}
	}
	types := []InstanceType{
		sized("g5g.xlarge", 4, 8, Accelerator{GPU, "NVIDIA", "T4g", 1, 16384}),
		sized("t3.xlarge", 4, 16, Accelerator{}),
		sized("m5.metal", 96, 384, Accelerator{}),
		sized("m5d.xlarge", 4, 16, Accelerator{}),
		sized("m7i.xlarge", 4, 16, Accelerator{}),
		sized("g5.xlarge", 4, 16, Accelerator{GPU, "NVIDIA", "A10G", 1, 22888}),
		sized("g6.xlarge", 4, 16, Accelerator{GPU, "NVIDIA", "L4", 1, 22888}),
		sized("g6e.xlarge", 4, 32, Accelerator{GPU, "NVIDIA", "L40S", 1, 45776}),
		sized("g6f.large", 2, 8, Accelerator{GPU, "NVIDIA", "L4", 0.125, 2861}),
		sized("trn2.3xlarge", 12, 128, Accelerator{Inference, "AWS", "Trainium2", 1, 98304}),
		sized("f1.2xlarge", 8, 122, Accelerator{FPGA, "Xilinx", "Virtex UltraScale (VU9P)", 1, 65536}),
	}
	types[0].Architecture, types[0].CPUMaker = spec.ARM, "AWS"
	types[1].Burstable, types[2].BareMetal = true, true
	types[3].LocalStorageGB, types[3].LocalStorageType = 150, "ssd"
	return types
}

func joined(types []InstanceType) string { return strings.Join(Names(types), " ") }

func TestFilter(t *testing.T) {
	for source, want := range map[string]string{
		"gpumem=24":             "g5.xlarge g6.xlarge",
		"  GPUMem >= 24GB ":     "g5.xlarge g6.xlarge g6e.xlarge",
		"gpumem<=16":            "g5g.xlarge g6f.large",
		"gpu=0 vcpu<=4":         "t3.xlarge m5d.xlarge m7i.xlarge",
		"gpu>0 gpu<1":           "g6f.large",
		"accel=l4":              "g6.xlarge g6f.large",
		"accel=Trainium":        "trn2.3xlarge",
		"accel=fpga":            "f1.2xlarge",
		"accel=vu9p":            "f1.2xlarge",
		"accel=nvidia mem>16":   "g6e.xlarge",
		"accel=none vcpu>4":     "m5.metal",
		"arch=aarch64":          "g5g.xlarge",
		"g5":                    "g5g.xlarge g5.xlarge",
		"g?.*":                  "g5.xlarge g6.xlarge",
		"vcpus==2 memory=8gib":  "g6f.large",
		"mem >= 128 GB":         "m5.metal trn2.3xlarge",
		"gpumem=48 gb mem=32Gi": "g6e.xlarge",
		"mem=16 g5*":            "g5.xlarge",
		"arch=x86-64 vcpu=2":    "g6f.large",
		"nothing":               "",
	} {
		filter, err := ParseFilter(source)
		if got := joined(filter.Apply(catalogue())); err != nil || got != want {
			t.Errorf("%q gives %q, %v; want %q", source, got, err, want)
		}
	}
}

func TestABadTermIsExplained(t *testing.T) {
	for source, want := range map[string]string{
		"vcpu>=many":      `"many" is not a number`,
		"mem=nan":         `"nan" is not a number`,
		"gpumen=24":       "did you mean gpumem?",
		"colour=red":      "use vcpu, mem, gpu, gpumem, arch or accel",
		"mem>=1 TB":       `"1tb" is not a number of 0 or more, in GB`,
		"gpu=1 and mem=8": "only spaces between terms",
		"gpu=1, mem=8":    "only spaces between terms",
		"accel=l4,a10g":   "each takes one value",
		`accel="l4"`:      "no quotes or wildcards",
		"vcpu=>4":         "=> is no comparison",
		"vcpu>=":          "a value must follow >=",
		"arch=sparc":      "use x86_64 or arm64",
		"accel>l4":        "accel takes only =",
		"g[56].*":         "the wildcards * and ?",
		"\x1b[2J":         `"\x1b[2j"`,
	} {
		if _, err := ParseFilter(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v; want %q in it", source, err, want)
		}
	}
}

func TestAnEmptyResultIsBlamedOnATerm(t *testing.T) {
	for source, want := range map[string]string{
		"vcpu=4 A10G":      "A bare word matches names only; try accel=a10g.",
		"vcpu=4 accel=a10": `None meets "accel=a10".`,
		"vcpu=96 accel=l4": "",
	} {
		if filter, err := ParseFilter(source); err != nil || filter.Blame(catalogue()) != want {
			t.Errorf("%q gives %q, %v; want %q", source, filter.Blame(catalogue()), err, want)
		}
	}
}

// FuzzFilter holds that terms combine by "and", and that an error never carries a control character to the screen.
func FuzzFilter(f *testing.F) {
	for _, seed := range []string{"gpu>=1 mem<64", "accel=l4", "g?.* arch = arm64", "vcpu=>"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		filter, err := ParseFilter(source)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\x1b\n\r\a") {
				t.Fatalf("the error is not clean: %q", err)
			}
			return
		}
		narrower, err := ParseFilter(source + " vcpu=4")
		want := where(filter.Apply(catalogue()), func(t InstanceType) bool { return t.VCPUs == 4 })
		if got := narrower.Apply(catalogue()); err != nil || joined(got) != joined(want) {
			t.Fatalf("with one more term it gives %q, %v; want %q", joined(got), err, joined(want))
		}
	})
}

func TestAcceleratorsAreSoldAs(t *testing.T) {
	for want, a := range map[string]Accelerator{
		"1 L4 24 GB": {GPU, "", "L4", 1, 22888}, "1/8 L4 3 GB": {GPU, "", "L4", 0.125, 2861},
		"4 T4 16 GB":   {GPU, "", "T4", 4, 16384},
		"1 L40S 48 GB": {GPU, "", "L40S", 1, 45776}, "8 H200 141 GB": {GPU, "", "H200", 8, 144384}, "": {},
	} {
		if got := a.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAnUnknownPriceSortsLast(t *testing.T) {
	prices := Prices{"g6.xlarge": 0.8, "g5.xlarge": 1}
	for descending, want := range map[bool]string{false: "g6.xlarge g5.xlarge", true: "g5.xlarge g6.xlarge"} {
		types := catalogue()
		Sort(types, ByPrice, descending, prices)
		if joined(types[:2]) != want {
			t.Errorf("descending %v: got %s", descending, joined(types))
		}
	}
}

package placement

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestRequirementsMatchInOrder(t *testing.T) {
	const four = `"vCpuCount": {"min": 4, "max": 4}, "memoryMiB": {"min": 16384, "max": 16384}`
	for fields, want := range map[string]string{
		four: "m7i.xlarge m5d.xlarge g6.xlarge g5.xlarge",
		four + `, "acceleratorCount": {"max": 0}`:                    "m7i.xlarge m5d.xlarge",
		four + `, "burstablePerformance": "required"`:                "t3.xlarge",
		four + `, "localStorage": "required"`:                        "m5d.xlarge",
		four + `, "localStorageTypes": ["hdd"]`:                      "m7i.xlarge g6.xlarge g5.xlarge",
		four + `, "excludedInstanceTypes": ["m*", "g5*"]`:            "g6.xlarge",
		four + `, "instanceGenerations": ["previous"]`:               "",
		`"vCpuCount": {"min": 64}`:                                   "",
		`"vCpuCount": {"min": 64}, "bareMetal": "included"`:          "m5.metal",
		`"acceleratorNames": ["l4"]`:                                 "g6f.large g6.xlarge",
		`"acceleratorTypes": ["inference"]`:                          "trn2.3xlarge",
		`"acceleratorManufacturers": ["xilinx"]`:                     "f1.2xlarge",
		`"cpuManufacturers": ["amazon-web-services"]`:                "g5g.xlarge",
		`"acceleratorTotalMemoryMiB": {"min": 40000, "max": 50000}`:  "g6e.xlarge",
		`"memoryGiBPerVCpu": {"min": 8, "max": 8}`:                   "g6e.xlarge",
		`"allowedInstanceTypes": ["m7i.*"], "vCpuCount": {"min": 0}`: "m7i.xlarge",
	} {
		var r spec.Requirements
		if err := json.Unmarshal([]byte("{"+fields+"}"), &r); err != nil {
			t.Fatal(err)
		}
		matches := where(catalogue(), func(t InstanceType) bool { return Meets(t, &r) })
		OrderMatches(matches, nil)
		if joined(matches) != want {
			t.Errorf("%s gives %q, want %q", fields, joined(matches), want)
		}
	}
}

func TestTheCheapestMatchComesFirstButNotBeforeOneWithNoAccelerator(t *testing.T) {
	types := catalogue()[3:6]
	OrderMatches(types, Prices{"m5d.xlarge": 0.2, "m7i.xlarge": 0.3, "g5.xlarge": 0.1})
	if want := "m5d.xlarge m7i.xlarge g5.xlarge"; joined(types) != want {
		t.Errorf("got %q, want %q", joined(types), want)
	}
}

func TestUnappliedFields(t *testing.T) {
	r := &spec.Requirements{
		SpotMaxPricePercentageOverLowestPrice: new(0),
		BaselinePerformanceFactors:            &spec.PerformanceFactors{},
	}
	if got := UnappliedFields(r, false); !slices.Equal(got, []string{"spotMaxPricePercentageOverLowestPrice"}) {
		t.Errorf("by EC2: %v", got)
	}
	got := UnappliedFields(r, true)
	if !slices.Equal(got, []string{"spotMaxPricePercentageOverLowestPrice", "baselinePerformanceFactors"}) {
		t.Errorf("locally: %v", got)
	}
}

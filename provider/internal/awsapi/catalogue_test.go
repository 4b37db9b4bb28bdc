package awsapi

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func typeName(t placement.InstanceType) string { return t.Name }

func TestEveryPossibleNameIsInOneShard(t *testing.T) {
	want := convert([]rune(initials), func(initial rune) string { return string(initial) + "*" })
	got := slices.Concat(shards("cm", "r")...)
	equal(t, slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
}

func TestTypesAreAskedForByName(t *testing.T) {
	for name, tc := range map[string]struct {
		patterns []string
		trips    time.Duration
	}{
		"a region":        {nil, 2},
		"a family":        {[]string{"g6.*"}, 2},
		"names":           {[]string{"m5.large", "g6.xlarge", "m5.large"}, 1},
		"an unknown name": {[]string{"m5.large", "m5.xlrge"}, 3},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				a, began := newAccount(ec2sim.Conditions{Latency: time.Second}), time.Now()
				got := must(a.Types(ctx, tc.patterns))
				equal(t, time.Since(began), tc.trips*time.Second)

				walked := newAccount(ec2sim.Conditions{Denied: []string{"DescribeInstanceTypeOfferings"}})
				equal(t, got, must(walked.Types(ctx, tc.patterns)))
				equal(t, len(got) > 0, true)
			})
		})
	}
}

func TestATypeThatIsOfferedButNotDescribedSpoilsNoOther(t *testing.T) {
	a := newAccount(failing("DescribeInstanceTypes", 1, ec2sim.Fault{Code: "InvalidInstanceType"}))
	equal(t, len(must(a.Types(ctx, []string{"g5g.*"}))), 6)
}

func TestShardsReadEveryOffering(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	equal(t, must(a.Offerings(ctx, nil)), must(a.Offerings(ctx, []string{"*"})))
}

func TestBandwidthIsTheMachinesNotTheSumOfItsCards(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	for name, want := range map[string]float64{
		"m5.large": 0.75, "g6e.48xlarge": 400, "c6in.32xlarge": 200, "p4d.24xlarge": 400, "p5.48xlarge": 3200,
	} {
		equal(t, must(a.Types(ctx, []string{name}))[0].NetworkGbps, want)
		exactly := &spec.Range[float64]{Min: &want, Max: &want}
		requirements := &spec.Requirements{AllowedInstanceTypes: []string{name}, NetworkBandwidthGbps: exactly}
		equal(t, must(a.TypesMeeting(ctx, requirements, spec.X86)), []string{name})
	}
}

func TestLookupsFollowEveryPage(t *testing.T) {
	names := []string{"m5.large", "m5.xlarge", "c5.large"}
	for name, lookUp := range map[string]func(account) any{
		"types":       func(a account) any { return must(a.Types(ctx, []string{"g5.*"})) },
		"offerings":   func(a account) any { return must(a.Offerings(ctx, names)) },
		"spot prices": func(a account) any { return must(a.SpotPrices(ctx, names)) },
		"spot scores": func(a account) any { return must(a.SpotScores(ctx, names, 1)) },
		"requirements": func(a account) any {
			return must(a.TypesMeeting(ctx, &spec.Requirements{AllowedInstanceTypes: []string{"m5.*"}}, spec.X86))
		},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				whole, paged := newAccount(ec2sim.Conditions{}), newAccount(ec2sim.Conditions{PageSize: 2})
				equal(t, lookUp(paged), lookUp(whole))
				equal(t, len(paged.sim.Calls()) > len(whole.sim.Calls()), true)
			})
		})
	}
}

func TestAnUnknownTypeSpoilsNoOther(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	equal(t, convert(must(a.Types(ctx, []string{"m5.xlrge", "m5.large"})), typeName), []string{"m5.large"})
	equal(t, []bool{must(a.TypeExists(ctx, "m5.xlrge")), must(a.TypeExists(ctx, "m5.large"))}, []bool{false, true})
}

func TestTypesAreReadAsTheyAreSold(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	for name, want := range map[string]struct {
		Architecture spec.Architecture
		Kind         placement.AcceleratorKind
		Accelerator  string
	}{
		"m5.xlarge":     {spec.X86, "", ""},
		"t2.micro":      {spec.X86, "", ""}, // lists i386 too
		"mac1.metal":    {"x86_64_mac", "", ""},
		"mac2.metal":    {"arm64_mac", "", ""},
		"g4dn.xlarge":   {spec.X86, placement.GPU, "1 T4 16 GB"},
		"g5g.xlarge":    {spec.ARM, placement.GPU, "1 T4g 16 GB"},
		"g5.12xlarge":   {spec.X86, placement.GPU, "4 A10G 24 GB"},
		"g6.xlarge":     {spec.X86, placement.GPU, "1 L4 24 GB"},
		"g6f.large":     {spec.X86, placement.GPU, "1/8 L4 3 GB"},
		"trn1.32xlarge": {spec.X86, placement.Inference, "16 Trainium 32 GB"},
		"inf2.xlarge":   {spec.X86, placement.Inference, "1 Inferentia2 32 GB"},
	} {
		got := must(a.Types(ctx, []string{name}))[0]
		equal(t, []any{name, got.Architecture, got.Accelerator.Kind, got.Accelerator.String()},
			[]any{name, want.Architecture, want.Kind, want.Accelerator})
	}
}

func TestRequirementsLeaveOutWhatTheCallRefuses(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	must(a.TypesMeeting(ctx, &spec.Requirements{
		AcceleratorCount: &spec.Range[int]{Max: new(0)}, MemoryMiB: &spec.Range[int]{Max: new(4096)},
		OnDemandMaxPricePercentageOverLowestPrice: new(20), SpotMaxPricePercentageOverLowestPrice: new(50),
	}, spec.ARM))
	equal(t, a.sentLast("GetInstanceTypesFromInstanceRequirements", "InstanceRequirements.", "Architecture"),
		map[string]string{
			"ArchitectureType.1":                        "arm64",
			"InstanceRequirements.AcceleratorCount.Max": "0",
			"InstanceRequirements.MemoryMiB.Min":        "0",
			"InstanceRequirements.MemoryMiB.Max":        "4096",
			"InstanceRequirements.VCpuCount.Min":        "0",
		})
}

func TestPrices(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{})
		all := must(a.Prices(ctx, nil))
		equal(t, all["m5.large"] > 0 && all["m5.metal"] > all["m5.large"], true)
		equal(t, must(a.Prices(ctx, []string{"m5.large", "m5.metal"})),
			placement.Prices{"m5.large": all["m5.large"], "m5.metal": all["m5.metal"]})
	})
}

func TestCredentialsStayInTheirPartition(t *testing.T) {
	sim := ec2sim.New(ec2sim.Conditions{})
	for _, region := range []string{"us-gov-west-1", "cn-north-1", "eusc-de-east-1", "us-iso-east-1"} {
		failsSaying(t, errorOf(through(sim, region).Prices(ctx, nil)), "the price list is in commercial AWS")
	}
	equal(t, sim.Calls(), nil)
}

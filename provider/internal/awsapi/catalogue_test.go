package awsapi

import (
	"math/rand/v2"
	"path"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func typeName(t placement.InstanceType) string { return t.Name }

func TestEveryPossibleNameIsInOneShard(t *testing.T) {
	random, patterns := rand.New(rand.NewPCG(1, 2)), slices.Concat(shards()...)
	for _, first := range nameAlphabet {
		for _, second := range nameAlphabet {
			name := string(first) + string(second)
			for range random.IntN(12) {
				name += string(nameAlphabet[random.IntN(len(nameAlphabet))])
			}
			matching := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool {
				return !must(path.Match(pattern, name))
			})
			if len(matching) != 1 {
				t.Fatalf("%s matches %v, want one pattern", name, matching)
			}
		}
	}
}

func TestShardsReadTheWholeCatalogue(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{Latency: time.Second})
		want := convert(must(a.describeTypes(ctx, &ec2.DescribeInstanceTypesInput{})), typeName)
		slices.Sort(want)
		equal(t, len(want) > 1000, true)

		began := time.Now()
		equal(t, convert(must(a.Types(ctx, nil)), typeName), want)
		equal(t, time.Since(began) <= 2*time.Second, true)
		equal(t, must(a.Offerings(ctx, nil)), must(a.Offerings(ctx, []string{"*"})))
	})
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

package ec2sim_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/pricing"
	pricingtypes "github.com/aws/aws-sdk-go-v2/service/pricing/types"
	"github.com/aws/aws-sdk-go-v2/service/servicequotas"
	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestRegionsAndZones(t *testing.T) {
	a := newAccount(ec2sim.Conditions{ZoneStates: map[string]string{"us-west-2c": "impaired"}})
	equal(t, len(must(a.DescribeRegions(ctx, nil)).Regions), 12)
	equal(t, len(must(a.DescribeRegions(ctx, &ec2.DescribeRegionsInput{AllRegions: new(true)})).Regions), 14)

	var zones []string
	for _, z := range must(a.DescribeAvailabilityZones(ctx, nil)).AvailabilityZones {
		zones = append(zones, strings.Join([]string{*z.ZoneName, *z.ZoneId, *z.ZoneType, string(z.State)}, " "))
	}
	equal(t, slices.Sorted(slices.Values(zones)), []string{
		"us-west-2-lax-1a usw2-lax1-az1 local-zone available",
		"us-west-2a usw2-az2 availability-zone available",
		"us-west-2b usw2-az1 availability-zone available",
		"us-west-2c usw2-az3 availability-zone impaired",
		"us-west-2d usw2-az4 availability-zone available",
	})
}

func TestOfferings(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	locations := func(kind types.LocationType, filters []types.Filter) (found []string) {
		in := &ec2.DescribeInstanceTypeOfferingsInput{LocationType: kind, Filters: filters}
		for pages := ec2.NewDescribeInstanceTypeOfferingsPaginator(a, in); pages.HasMorePages(); {
			for _, o := range must(pages.NextPage(ctx)).InstanceTypeOfferings {
				found = append(found, *o.Location)
			}
		}
		return found
	}
	g5g := filter("instance-type", "g5g.xlarge")
	equal(t, locations("", g5g), []string{"us-west-2"})
	equal(t, locations("availability-zone", g5g), []string{"us-west-2a", "us-west-2b", "us-west-2c"})
	equal(t, locations("availability-zone-id", g5g), []string{"usw2-az2", "usw2-az1", "usw2-az3"})
	equal(t, len(locations("availability-zone", filter("location", "us-west-2a"))), 1141)
}

func TestInstanceTypes(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	all := map[types.InstanceType]types.InstanceTypeInfo{}
	for pages := ec2.NewDescribeInstanceTypesPaginator(a, &ec2.DescribeInstanceTypesInput{
		IncludeUnsupportedInRegion: new(true),
	}); pages.HasMorePages(); {
		for _, info := range must(pages.NextPage(ctx)).InstanceTypes {
			all[info.InstanceType] = info
		}
	}
	equal(t, len(all), 1187)

	g6f, gpu := all["g6f.large"], all["g6f.large"].GpuInfo.Gpus[0]
	equal(t, []any{*gpu.Name, *gpu.Count, *gpu.GpuPartitionSize, *gpu.MemoryInfo.SizeInMiB},
		[]any{"L4", int32(0), 0.125, int32(2861)})
	equal(t, []any{*g6f.VCpuInfo.DefaultVCpus, *g6f.MemoryInfo.SizeInMiB, *g6f.InstanceStorageInfo.TotalSizeInGB},
		[]any{int32(2), int64(8192), int64(100)})
	equal(t, *g6f.EbsInfo.EbsOptimizedInfo.BaselineBandwidthInMbps, 936)
	equal(t, *g6f.NetworkInfo.NetworkCards[0].BaselineBandwidthInGbps, 1.5)
	equal(t, []string{
		*all["trn1.2xlarge"].NeuronInfo.NeuronDevices[0].Name,
		*all["dl2q.24xlarge"].InferenceAcceleratorInfo.Accelerators[0].Manufacturer,
		*all["f2.6xlarge"].FpgaInfo.Fpgas[0].Manufacturer,
		*all["vt1.3xlarge"].MediaAcceleratorInfo.Accelerators[0].Name,
	}, []string{"Trainium", "Qualcomm", "Xilinx", "U30"})

	filtered := &ec2.DescribeInstanceTypesInput{Filters: filter("instance-type", "g5g.*", "t3.?large")}
	var matches, pages int
	for paginator := ec2.NewDescribeInstanceTypesPaginator(a, filtered); paginator.HasMorePages(); pages++ {
		matches += len(must(paginator.NextPage(ctx)).InstanceTypes)
	}
	equal(t, matches, 7)
	equal(t, pages, 12) // as many as with no filter
	elsewhere := &ec2.DescribeInstanceTypesInput{InstanceTypes: []types.InstanceType{"m5.large", "g5g.xlarge"}}
	answer := code(ec2.NewFromConfig(config(a.sim, "us-west-1")).DescribeInstanceTypes(ctx, elsewhere))
	equal(t, answer, "InvalidInstanceType")
}

func TestInstanceRequirements(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	matching := func(q types.InstanceRequirementsRequest) (names []string) {
		q.VCpuCount = &types.VCpuCountRangeRequest{Min: aws.Int32(4), Max: aws.Int32(4)}
		q.MemoryMiB = &types.MemoryMiBRequest{Min: aws.Int32(16384)}
		for _, found := range must(a.GetInstanceTypesFromInstanceRequirements(ctx,
			&ec2.GetInstanceTypesFromInstanceRequirementsInput{
				ArchitectureTypes:    []types.ArchitectureType{"x86_64"},
				VirtualizationTypes:  []types.VirtualizationType{"hvm"},
				InstanceRequirements: &q,
			})).InstanceTypes {
			names = append(names, *found.InstanceType)
		}
		return names
	}
	type request = types.InstanceRequirementsRequest
	few := []string{"c5.*", "g5.*", "m5.*", "m6g.*", "t3.*"}
	equal(t, matching(request{AllowedInstanceTypes: few}), []string{"g5.xlarge", "m5.xlarge"})
	equal(t, matching(request{AllowedInstanceTypes: few, BurstablePerformance: "required"}), []string{"t3.xlarge"})
	none := &types.AcceleratorCountRequest{Max: aws.Int32(0)}
	equal(t, matching(request{AllowedInstanceTypes: few, AcceleratorCount: none}), []string{"m5.xlarge"})
	equal(t, matching(request{AcceleratorManufacturers: []types.AcceleratorManufacturer{"amazon-web-services"}}),
		[]string{"inf2.xlarge"})
}

func TestImagesByPathAndByName(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	parameters := ssm.NewFromConfig(config(a.sim, "us-west-2"))
	for _, tc := range []struct{ path, owner, name string }{
		{
			"canonical/ubuntu/server/22.04/stable/current/arm64/hvm/ebs-gp2/ami-id", "099720109477",
			"ubuntu/images/hvm-ssd/ubuntu-jammy-22.04-arm64-server-*",
		},
		{
			"canonical/ubuntu/server/26.04/stable/current/amd64/hvm/ebs-gp3/ami-id", "099720109477",
			"ubuntu/images/hvm-ssd-gp3/ubuntu-resolute-26.04-amd64-server-*",
		},
		{"ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64", "amazon", "al2023-ami-2023.*-x86_64"},
		{"debian/release/13/latest/arm64", "136693071363", "debian-13-arm64-*"},
		{
			"deeplearning/ami/arm64/base-oss-nvidia-driver-gpu-ubuntu-24.04/latest/ami-id", "amazon",
			"Deep Learning ARM64 Base OSS Nvidia Driver GPU AMI (Ubuntu 24.04)*",
		},
	} {
		found := must(parameters.GetParameters(ctx, &ssm.GetParametersInput{
			Names: []string{"/aws/service/" + tc.path, "/nope"},
		}))
		equal(t, found.InvalidParameters, []string{"/nope"})
		images := must(a.DescribeImages(ctx, &ec2.DescribeImagesInput{
			Owners: []string{tc.owner}, Filters: filter("name", tc.name),
		})).Images
		newest := slices.MaxFunc(images, func(a, b types.Image) int {
			return strings.Compare(*a.CreationDate, *b.CreationDate)
		})
		equal(t, newest.ImageId, found.Parameters[0].Value)
		equal(t, newest.BlockDeviceMappings[0].DeviceName, newest.RootDeviceName)
	}
	answer := code(parameters.GetParameters(ctx, &ssm.GetParametersInput{Names: slices.Repeat([]string{"/nope"}, 11)}))
	equal(t, answer, "ValidationException")
}

func TestQuotas(t *testing.T) {
	quotas := servicequotas.NewFromConfig(config(ec2sim.New(ec2sim.Conditions{
		Quotas: map[string]float64{"L-DB2E81BA": 0},
	}), "us-west-2"))
	get := func(service, quota string) (*servicequotas.GetServiceQuotaOutput, error) {
		return quotas.GetServiceQuota(ctx, &servicequotas.GetServiceQuotaInput{
			ServiceCode: &service, QuotaCode: &quota,
		})
	}
	equal(t, *must(get("ec2", "L-DB2E81BA")).Quota.Value, 0)
	equal(t, *must(get("vpc", "L-F678F1CE")).Quota.Value, 100)
	equal(t, code(get("ec2", "L-F678F1CE")), "NoSuchResourceException")
}

func TestOnDemandPrices(t *testing.T) {
	in := &pricing.GetProductsInput{ServiceCode: new("AmazonEC2")}
	for name, value := range map[string]string{
		"regionCode": "us-west-1", "operatingSystem": "Linux", "capacitystatus": "Used",
	} {
		in.Filters = append(in.Filters, pricingtypes.Filter{Type: "TERM_MATCH", Field: &name, Value: &value})
	}
	prices := map[string]float64{}
	client := pricing.NewFromConfig(config(ec2sim.New(ec2sim.Conditions{}), "us-east-1"))
	for pages := pricing.NewGetProductsPaginator(client, in); pages.HasMorePages(); {
		for _, text := range must(pages.NextPage(ctx)).PriceList {
			var item struct {
				Product struct{ Attributes struct{ InstanceType string } }
				Terms   struct {
					OnDemand map[string]struct {
						PriceDimensions map[string]struct {
							PricePerUnit struct {
								USD float64 `json:",string"`
							}
						}
					}
				}
			}
			if err := json.Unmarshal([]byte(text), &item); err != nil {
				t.Fatal(err)
			}
			for _, term := range item.Terms.OnDemand {
				for _, dimension := range term.PriceDimensions {
					prices[item.Product.Attributes.InstanceType] = dimension.PricePerUnit.USD
				}
			}
		}
	}
	equal(t, prices["m5.xlarge"], 0.192)
	rising := []float64{0, prices["t3.micro"], prices["m5.xlarge"], prices["g4dn.xlarge"], prices["p5.48xlarge"], 100}
	if !slices.IsSorted(rising) {
		t.Errorf("prices do not rise: %v", rising)
	}
}

func TestSpot(t *testing.T) {
	a := newAccount(ec2sim.Conditions{Full: m5InA})
	prices := map[string]bool{}
	for _, p := range must(a.DescribeSpotPriceHistory(ctx, &ec2.DescribeSpotPriceHistoryInput{
		InstanceTypes: []types.InstanceType{"m5.xlarge"}, ProductDescriptions: []string{"Linux/UNIX"},
	})).SpotPriceHistory {
		prices[*p.SpotPrice] = true
	}
	equal(t, len(prices), 4)

	scores := must(a.GetSpotPlacementScores(ctx, &ec2.GetSpotPlacementScoresInput{
		InstanceTypes:          []string{"m5.xlarge"},
		RegionNames:            []string{"us-west-2"},
		TargetCapacity:         aws.Int32(1),
		SingleAvailabilityZone: new(true),
	})).SpotPlacementScores
	equal(t, []any{len(scores), *scores[3].AvailabilityZoneId, *scores[3].Score}, []any{4, "usw2-az2", int32(1)})
}

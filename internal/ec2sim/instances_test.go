package ec2sim_test

import (
	"encoding/base64"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

var (
	m5InA = []ec2sim.Pool{{Zone: "us-west-2a", Type: "m5.xlarge"}}
	spot  = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeSpot}
)

func TestLifeOfAnInstance(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{Boot: time.Minute, Shutdown: time.Minute})
		ids := a.run(a.launch(a.network()))
		passes := func(during, after types.InstanceStateName) types.Instance {
			t.Helper()
			equal(t, a.instance(ids).State.Name, during)
			time.Sleep(time.Minute)
			equal(t, a.instance(ids).State.Name, after)
			return a.instance(ids)
		}
		stop := func() string { return code(a.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: ids})) }
		start := func() string { return code(a.StartInstances(ctx, &ec2.StartInstancesInput{InstanceIds: ids})) }

		equal(t, stop(), "IncorrectInstanceState")
		booted := passes("pending", "running")
		equal(t, []string{*booted.PrivateIpAddress, *booted.PublicIpAddress}, []string{"10.0.0.4", "192.0.2.10"})
		console := must(a.GetConsoleOutput(ctx, &ec2.GetConsoleOutputInput{InstanceId: &ids[0]}))
		equal(t, strings.Contains(string(must(base64.StdEncoding.DecodeString(*console.Output))), ids[0]), true)

		equal(t, stop(), "ok")
		equal(t, passes("stopping", "stopped").PublicIpAddress, nil)
		a.sim.Set(func(c *ec2sim.Conditions) { c.Full = m5InA })
		equal(t, start(), "InsufficientInstanceCapacity")
		a.sim.Set(func(c *ec2sim.Conditions) { c.Full = nil })
		equal(t, start(), "ok")
		equal(t, *passes("pending", "running").PublicIpAddress, "192.0.2.11")

		answer := code(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{ids[0], "i-0"}}))
		equal(t, answer, "InvalidInstanceID.NotFound")
		equal(t, a.instance(ids).State.Name, types.InstanceStateNameRunning)
		must(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids}))
		equal(t, passes("shutting-down", "terminated").VpcId, nil)
		equal(t, a.sim.Instances(), nil)
		time.Sleep(time.Hour)
		answer = code(a.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: ids}))
		equal(t, answer, "InvalidInstanceID.NotFound")
	})
}

func TestRefusedLaunchesLeaveNothing(t *testing.T) {
	type input = ec2.RunInstancesInput
	a := newAccount(ec2sim.Conditions{
		Full:   []ec2sim.Pool{{Zone: "us-west-2a", Type: "c5.large"}},
		Quotas: map[string]float64{"L-1216C47A": 7, "L-34B43A08": 0},
	})
	n := a.network()
	local := a.subnet(n.vpc, "us-west-2-lax-1a", 1)
	before := a.sim.Leftovers()
	for name, tc := range map[string]struct {
		change func(*input)
		want   string
	}{
		"unknown type":  {func(in *input) { in.InstanceType = "m5.xlrge" }, "InvalidParameterValue"},
		"architecture":  {func(in *input) { in.InstanceType = "g5g.xlarge" }, "InvalidParameterValue"},
		"unknown image": {func(in *input) { in.ImageId = new("ami-0") }, "InvalidAMIID.NotFound"},
		"unknown key":   {func(in *input) { in.KeyName = new("k") }, "InvalidKeyPair.NotFound"},
		"not offered": {
			func(in *input) { in.InstanceType, in.NetworkInterfaces[0].SubnetId = "m5.large", local }, "Unsupported",
		},
		"full":       {func(in *input) { in.InstanceType = "c5.large" }, "InsufficientInstanceCapacity"},
		"quota":      {func(in *input) { *in.MinCount, *in.MaxCount = 2, 2 }, "VcpuLimitExceeded"},
		"spot quota": {func(in *input) { in.InstanceMarketOptions = spot }, "MaxSpotInstanceCountExceeded"},
		"small subnet": {
			func(in *input) { *in.MinCount, *in.MaxCount = 252, 252 }, "InsufficientFreeAddressesInSubnet",
		},
		"groups twice": {
			func(in *input) { in.SecurityGroupIds = []string{*n.group} }, "InvalidParameterCombination",
		},
		"no subnet": {func(in *input) { in.NetworkInterfaces = nil }, "VPCIdNotSpecified"},
		"tags for spot": {
			func(in *input) { in.TagSpecifications = tagged("k", "v", "spot-instances-request") },
			"InvalidParameterValue",
		},
		"plain user data": {func(in *input) { in.UserData = new("#cloud-config") }, "InvalidParameterValue"},
		"long user data": {
			func(in *input) { in.UserData = new(base64.StdEncoding.EncodeToString(make([]byte, 16385))) },
			"InvalidParameterValue",
		},
		"small root": {func(in *input) {
			in.BlockDeviceMappings = []types.BlockDeviceMapping{
				{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{VolumeSize: aws.Int32(7)}},
			}
		}, "InvalidBlockDeviceMapping"},
		"foreign root snapshot": {func(in *input) {
			in.BlockDeviceMappings = []types.BlockDeviceMapping{
				{DeviceName: new("/dev/sda1"), Ebs: &types.EbsBlockDevice{SnapshotId: new("snap-1")}},
			}
		}, "InvalidBlockDeviceMapping"},
		"credits": {func(in *input) {
			in.CreditSpecification = &types.CreditSpecificationRequest{CpuCredits: new("standard")}
		}, "InstanceCreditSpecification.NotSupported"},
		"placement group twice": {func(in *input) {
			in.Placement = &types.Placement{GroupId: new("pg-1"), GroupName: new("near")}
		}, "InvalidParameterCombination"},
		"hibernating spot": {func(in *input) {
			in.HibernationOptions = &types.HibernationOptionsRequest{Configured: new(true)}
			in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{
				MarketType: "spot", SpotOptions: &types.SpotMarketOptions{InstanceInterruptionBehavior: "terminate"},
			}
		}, "InvalidParameterCombination"},
		"metadata tag": {func(in *input) {
			in.TagSpecifications = tagged("a/b", "v", "instance")
			in.MetadataOptions = &types.InstanceMetadataOptionsRequest{InstanceMetadataTags: "enabled"}
		}, "InvalidParameterValue"},
	} {
		t.Run(name, func(t *testing.T) {
			in := a.launch(n)
			tc.change(in)
			equal(t, a.tryRun(in), tc.want)
			equal(t, a.sim.Leftovers(), before)
		})
	}
}

func TestEitherProtectionBarsTermination(t *testing.T) {
	for stopProtected, wantStop := range map[bool]string{false: "ok", true: "OperationNotPermitted"} {
		a := newAccount(ec2sim.Conditions{})
		in := a.launch(a.network())
		in.DisableApiStop, in.DisableApiTermination = &stopProtected, new(!stopProtected)
		ids := a.run(in)
		answer := code(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids}))
		equal(t, answer, "OperationNotPermitted")
		equal(t, code(a.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: ids})), wantStop)
	}
}

func TestLaunchTokensCountPerZone(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	n := a.network()
	in := a.launch(n)
	in.ClientToken = new("once")
	ids := a.run(in)
	equal(t, a.run(in), ids)

	in.InstanceType = "m5.large"
	equal(t, a.tryRun(in), "IdempotentParameterMismatch")
	in.InstanceType = "m5.xlarge"
	must(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids}))
	equal(t, a.tryRun(in), "IdempotentInstanceTerminated")

	in.NetworkInterfaces[0].SubnetId = a.subnet(n.vpc, "us-west-2b", 1)
	a.run(in)
	equal(t, a.sim.Instances()[0].Zone, "us-west-2b")
}

func TestAVolumeCanOutliveItsInstance(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	in := a.launch(a.network())
	in.TagSpecifications = tagged("env", "one", "volume")
	in.BlockDeviceMappings = []types.BlockDeviceMapping{
		{
			DeviceName: new("/dev/sdf"),
			Ebs:        &types.EbsBlockDevice{VolumeSize: aws.Int32(500), DeleteOnTermination: new(false)},
		},
	}
	ids := a.run(in)
	kept := &ec2.DeleteVolumeInput{VolumeId: a.instance(ids).BlockDeviceMappings[1].Ebs.VolumeId}
	equal(t, code(a.DeleteVolume(ctx, kept)), "VolumeInUse")

	must(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: ids}))
	left := must(a.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: filter("tag:env", "one")})).Volumes
	equal(t, []any{len(left), *left[0].Size, left[0].State}, []any{1, int32(500), types.VolumeStateAvailable})
	equal(t, code(a.DeleteVolume(ctx, kept)), "ok")
}

func TestAWSEndsInstances(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	n := a.network()
	in := a.launch(n)
	in.InstanceMarketOptions, in.TagSpecifications = spot, tagged("k", "v", "spot-instances-request")
	ids := a.run(in)
	equal(t, code(a.StopInstances(ctx, &ec2.StopInstancesInput{InstanceIds: ids})), "UnsupportedOperation")
	a.sim.Reclaim(ids[0], "Server.SpotInstanceTermination")
	equal(t, *a.instance(ids).StateReason.Code, "Server.SpotInstanceTermination")

	a.sim.Set(func(c *ec2sim.Conditions) { c.DiesPending = m5InA })
	equal(t, *a.instance(a.run(a.launch(n))).StateReason.Code, "Server.InsufficientInstanceCapacity")
	equal(t, kindsOf(a.sim.Leftovers()), strings.Fields("internet-gateway security-group subnet vpc"))
}

func TestReservationsLaunchInAFullZone(t *testing.T) {
	a := newAccount(ec2sim.Conditions{Full: m5InA})
	in := a.launch(a.network())
	open := a.sim.AddReservation(ec2sim.Reservation{Zone: "us-west-2a", Type: "m5.xlarge", Count: 2})
	block := a.sim.AddReservation(ec2sim.Reservation{Zone: "us-west-2a", Type: "m5.xlarge", Count: 1, Block: true})

	*in.MinCount, *in.MaxCount = 3, 3
	equal(t, a.tryRun(in), "InsufficientInstanceCapacity")
	*in.MinCount = 1
	ids := a.run(in)
	equal(t, []any{len(ids), *a.instance(ids).CapacityReservationId}, []any{2, open})
	listed := must(a.DescribeCapacityReservations(ctx, nil)).CapacityReservations
	equal(t, []any{*listed[0].AvailableInstanceCount, listed[1].ReservationType},
		[]any{int32(0), types.CapacityReservationTypeCapacityBlock})

	in.CapacityReservationSpecification = &types.CapacityReservationSpecification{
		CapacityReservationTarget: &types.CapacityReservationTarget{CapacityReservationId: &block},
	}
	equal(t, a.tryRun(in), "InvalidParameterValue")
	in.InstanceMarketOptions = &types.InstanceMarketOptionsRequest{MarketType: types.MarketTypeCapacityBlock}
	equal(t, a.tryRun(in), "ok")
	equal(t, a.tryRun(in), "ReservationCapacityExceeded")
}

func TestLaunchTemplates(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	n := a.network()
	in := a.launch(n)
	image := in.ImageId
	use := func(name string, data types.RequestLaunchTemplateData) *types.ResponseLaunchTemplateData {
		data.ImageId = new("resolve:ssm:" + ubuntuPath)
		must(a.CreateLaunchTemplate(ctx, &ec2.CreateLaunchTemplateInput{
			LaunchTemplateName: &name, LaunchTemplateData: &data,
		}))
		in.LaunchTemplate, in.InstanceType, in.ImageId = &types.LaunchTemplateSpecification{
			LaunchTemplateName: &name,
		}, "", nil
		return must(a.DescribeLaunchTemplateVersions(ctx, &ec2.DescribeLaunchTemplateVersionsInput{
			LaunchTemplateName: &name, Versions: []string{"$Latest"}, ResolveAlias: new(true),
		})).LaunchTemplateVersions[0].LaunchTemplateData
	}

	data := use("base", types.RequestLaunchTemplateData{
		InstanceType: "c5.large",
		NetworkInterfaces: []types.LaunchTemplateInstanceNetworkInterfaceSpecificationRequest{
			{Groups: []string{"sg-1"}},
		},
		TagSpecifications: []types.LaunchTemplateTagSpecificationRequest{
			{ResourceType: "instance", Tags: []types.Tag{{Key: new("a"), Value: new("1")}}},
		},
		BlockDeviceMappings: []types.LaunchTemplateBlockDeviceMappingRequest{
			{DeviceName: new("/dev/sdf"), Ebs: &types.LaunchTemplateEbsBlockDeviceRequest{VolumeSize: aws.Int32(9)}},
		},
	})
	equal(t, data.ImageId, image)
	equal(t, data.NetworkInterfaces[0].Groups, []string{"sg-1"})
	equal(t, *data.TagSpecifications[0].Tags[0].Key, "a")
	equal(t, *data.BlockDeviceMappings[0].Ebs.VolumeSize, 9)
	in.TagSpecifications = tagged("b", "2", "instance")
	a.run(in)
	launched := a.sim.Instances()[0]
	equal(t, []any{launched.Type, launched.Tags}, []any{"c5.large", map[string]string{"a": "1", "b": "2"}})
	in.LaunchTemplate.Version = new("2")
	equal(t, a.tryRun(in), "InvalidLaunchTemplateId.VersionNotFound")

	data = use("groups", types.RequestLaunchTemplateData{
		InstanceType: "c5.large", SecurityGroupIds: []string{*n.group},
	})
	equal(t, data.SecurityGroupIds, []string{*n.group})
	equal(t, a.tryRun(in), "InvalidParameterCombination")

	data = use("requirements", types.RequestLaunchTemplateData{InstanceRequirements: &types.InstanceRequirementsRequest{
		VCpuCount:            &types.VCpuCountRangeRequest{Min: aws.Int32(4)},
		MemoryMiB:            &types.MemoryMiBRequest{Min: aws.Int32(0)},
		AllowedInstanceTypes: []string{"m5.*"},
	}})
	equal(t, []any{*data.InstanceRequirements.VCpuCount.Min, data.InstanceRequirements.AllowedInstanceTypes},
		[]any{int32(4), []string{"m5.*"}})
	equal(t, a.tryRun(in), "InvalidParameterCombination")
}

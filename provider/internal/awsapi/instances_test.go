package awsapi

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestALaunchIsSafeByDefault(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	l := a.launchable()
	l.Count, l.UserData, l.Tags = 2, []byte("#!"), cloud.Tags{"for": "machines"}
	equal(t, len(must(a.Launch(ctx, l))), 2)
	equal(t, a.sentLast("RunInstances", ""), map[string]string{
		"Action":       "RunInstances",
		"Version":      "2016-11-15",
		"ClientToken":  "token",
		"MinCount":     "2",
		"MaxCount":     "2",
		"InstanceType": "m5.xlarge",
		"ImageId":      l.Image.ID,
		"KeyName":      "key",
		"UserData":     "IyE=",

		"BlockDeviceMapping.1.DeviceName":              "/dev/sda1",
		"BlockDeviceMapping.1.Ebs.DeleteOnTermination": "true",
		"BlockDeviceMapping.1.Ebs.Encrypted":           "true",
		"BlockDeviceMapping.1.Ebs.VolumeSize":          "64",
		"BlockDeviceMapping.1.Ebs.VolumeType":          "gp3",

		"MetadataOptions.HttpEndpoint":            "enabled",
		"MetadataOptions.HttpPutResponseHopLimit": "2",
		"MetadataOptions.HttpTokens":              "required",
		"MetadataOptions.InstanceMetadataTags":    "disabled",

		"NetworkInterface.1.AssociatePublicIpAddress": "false",
		"NetworkInterface.1.DeleteOnTermination":      "true",
		"NetworkInterface.1.DeviceIndex":              "0",
		"NetworkInterface.1.SecurityGroupId.1":        l.Group,
		"NetworkInterface.1.SubnetId":                 l.Subnet,

		"TagSpecification.1.ResourceType": "instance",
		"TagSpecification.1.Tag.1.Key":    "for",
		"TagSpecification.1.Tag.1.Value":  "machines",
		"TagSpecification.2.ResourceType": "volume",
		"TagSpecification.2.Tag.1.Key":    cloud.TagID,
		"TagSpecification.2.Tag.1.Value":  "abc",
		"TagSpecification.3.ResourceType": "network-interface",
		"TagSpecification.3.Tag.1.Key":    cloud.TagID,
		"TagSpecification.3.Tag.1.Value":  "abc",
	})
}

func TestLaunchOptions(t *testing.T) {
	for name, tc := range map[string]struct {
		change func(*cloud.Launch)
		want   map[string]string
	}{
		"self-destruct": {func(l *cloud.Launch) { l.SelfDestruct = true }, map[string]string{
			"MetadataOptions.InstanceMetadataTags": "enabled", "InstanceInitiatedShutdownBehavior": "terminate",
		}},
		"spot, self-destruct": {func(l *cloud.Launch) { l.Spot, l.SelfDestruct = true, true }, map[string]string{
			"MetadataOptions.InstanceMetadataTags":                           "enabled",
			"InstanceMarketOptions.MarketType":                               "spot",
			"InstanceMarketOptions.SpotOptions.SpotInstanceType":             "one-time",
			"InstanceMarketOptions.SpotOptions.InstanceInterruptionBehavior": "terminate",
			"TagSpecification.4.ResourceType":                                "spot-instances-request",
			"TagSpecification.4.Tag.1.Key":                                   cloud.TagID,
			"TagSpecification.4.Tag.1.Value":                                 "abc",
		}},
		"profile by name": {func(l *cloud.Launch) { l.InstanceProfile = "p" }, map[string]string{
			"MetadataOptions.InstanceMetadataTags": "disabled", "IamInstanceProfile.Name": "p",
		}},
		"profile by ARN": {
			func(l *cloud.Launch) { l.InstanceProfile = "arn:aws-cn:iam::1:instance-profile/p" }, map[string]string{
				"MetadataOptions.InstanceMetadataTags": "disabled",
				"IamInstanceProfile.Arn":               "arn:aws-cn:iam::1:instance-profile/p",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(ec2sim.Conditions{})
			l := a.launchable()
			tc.change(&l)
			equal(t, must(a.Launch(ctx, l))[0].Machine.Spot, l.Spot)
			sent := a.sentLast("RunInstances",
				"MetadataOptions.InstanceMetadataTags", "InstanceInitiated", "InstanceMarket", "Iam",
				"TagSpecification.4")
			equal(t, sent, tc.want)
		})
	}
}

func TestALaunchIntoAReservation(t *testing.T) {
	for _, block := range []bool{false, true} {
		a := newAccount(ec2sim.Conditions{Full: []ec2sim.Pool{{Zone: testZone, Type: "m5.xlarge"}}})
		id := a.sim.AddReservation(ec2sim.Reservation{
			Zone: testZone, Type: "m5.xlarge", Count: 1, Targeted: true, Block: block,
		})
		reservation := must(a.Reservations(ctx))[0]
		equal(t, []any{reservation.ID, reservation.Free, reservation.Open, reservation.Block},
			[]any{id, 1, false, block})

		l := a.launchable()
		l.Reservation, l.CapacityBlock = id, block
		equal(t, must(a.Launch(ctx, l))[0].Machine.Reserved, true)
		equal(t, a.sentLast("RunInstances", "InstanceMarket")["InstanceMarketOptions.MarketType"] == "capacity-block",
			block)
	}
}

func TestAMachineThatDiesPendingSaysWhy(t *testing.T) {
	a := newAccount(ec2sim.Conditions{DiesPending: []ec2sim.Pool{{Zone: testZone, Type: "m5.xlarge"}}})
	must(a.Launch(ctx, a.launchable()))
	got := a.one(cloud.Instance)
	equal(t, []any{got.State, got.Failure.Kind, got.Failure.Message},
		[]any{cloud.Terminated, cloud.NoCapacity, "Insufficient capacity to satisfy instance request"})
}

func TestConsoleOutputOfAXenMachine(t *testing.T) {
	a := newAccount(failing("GetConsoleOutput", 1, ec2sim.Fault{Code: "UnsupportedOperation"}))
	id := must(a.Launch(ctx, a.launchable()))[0].ID
	equal(t, strings.Contains(must(a.ConsoleOutput(ctx, id)), id), true)
	equal(t, convert(a.sent("GetConsoleOutput"), func(call ec2sim.Call) string { return call.Params.Get("Latest") }),
		[]string{"true", ""})
}

func TestAnInterruptibleReservationGetsItsOwnMarket(t *testing.T) {
	for interruptible, want := range map[bool]string{true: "interruptible-capacity-reservation", false: ""} {
		a := newAccount(ec2sim.Conditions{})
		l := a.launchable()
		l.Reservation = a.sim.AddReservation(ec2sim.Reservation{
			Zone: testZone, Type: l.Type, Count: 1, Interruptible: interruptible,
		})
		equal(t, must(a.Launch(ctx, l))[0].Machine.Reserved, true)
		equal(t, a.sent("RunInstances")[0].Params.Get("InstanceMarketOptions.MarketType"), want)
	}
}

package awsapi

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// template makes one from fields such as "InstanceType=m5.large", and reads it back.
func (a account) template(fields string) cloud.Template {
	a.arrange("CreateLaunchTemplate",
		"LaunchTemplateName=base&LaunchTemplateData."+strings.Join(strings.Fields(fields), "&LaunchTemplateData."))
	return must(a.Template(ctx, spec.LaunchTemplate{Name: "base"}))
}

func TestATemplateIsRead(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	got := a.template(`ImageId=resolve:ssm:/aws/service/debian/release/12/latest/arm64 UserData=IyE%3D
		KeyName=theirs DisableApiStop=true
		InstanceRequirements.VCpuCount.Min=4 InstanceRequirements.MemoryMiB.Min=0
		InstanceMarketOptions.MarketType=spot SecurityGroupId.1=sg-1
		BlockDeviceMapping.1.DeviceName=/dev/xvda BlockDeviceMapping.1.Ebs.VolumeSize=200
		TagSpecification.1.ResourceType=instance TagSpecification.1.Tag.1.Key=team TagSpecification.1.Tag.1.Value=ml`)
	equal(t, got, cloud.Template{
		TemplateRef: cloud.TemplateRef{ID: got.ID, Version: 1},
		Requirements: &spec.Requirements{
			VCPUCount: &spec.Range[int]{Min: new(4)}, MemoryMiB: &spec.Range[int]{Min: new(0)},
		},
		ImageID:  must(a.SystemImage(ctx, spec.Debian12, spec.ARM)).ID,
		UserData: "#!", VolumeGiB: map[string]int{"/dev/xvda": 200}, Tags: cloud.Tags{"team": "ml"},
		Spot: true, HasNetwork: true, HasKey: true, Protected: true,
	})

	a.arrange("CreateLaunchTemplateVersion", "LaunchTemplateName=base&LaunchTemplateData.InstanceType=m5.large")
	latest := must(a.Template(ctx, spec.LaunchTemplate{ID: got.ID, Version: "$Latest"}))
	equal(t, []any{latest.Version, latest.InstanceType}, []any{int64(2), "m5.large"})
	failsSaying(t, errorOf(a.Template(ctx, spec.LaunchTemplate{Name: "base", Version: "3"})), "VersionNotFound")
}

func TestALaunchFromATemplate(t *testing.T) {
	spot := func(l *cloud.Launch) { l.Spot = true }
	for name, tc := range map[string]struct {
		fields string
		change func(*cloud.Launch)
		copied bool
		want   map[string]string // "" for a parameter that must be left out
	}{
		"plain": {
			fields: "InstanceType=c5.large",
			want:   map[string]string{"InstanceType": "m5.xlarge", "LaunchTemplate.Version": "1"},
		},
		"IMDSv1": {
			fields: "MetadataOptions.HttpTokens=optional MetadataOptions.HttpPutResponseHopLimit=1",
			want: map[string]string{
				"MetadataOptions.HttpTokens": "required", "MetadataOptions.HttpPutResponseHopLimit": "1",
			},
		},
		"protected": {
			fields: "DisableApiTermination=true", want: map[string]string{"DisableApiTermination": "false"},
		},
		"stop-protected": {fields: "DisableApiStop=true", want: map[string]string{"DisableApiStop": "false"}},
		"groups": {
			fields: "SecurityGroupId.1=sg-1", copied: true, want: map[string]string{"SecurityGroupId.1": ""},
		},
		"zone": {
			fields: "Placement.AvailabilityZone=us-west-2b Placement.Tenancy=default",
			copied: true,
			want:   map[string]string{"Placement.AvailabilityZone": "", "Placement.Tenancy": "default"},
		},
		"placement group": {
			fields: "Placement.GroupId=pg-1 Placement.GroupName=near",
			want:   map[string]string{"Placement.GroupId": "pg-1", "Placement.GroupName": ""},
		},
		"requirements": {
			fields: "InstanceRequirements.VCpuCount.Min=4 InstanceRequirements.MemoryMiB.Min=0", copied: true,
		},
		"credits on an m5": {
			fields: "CreditSpecification.CpuCredits=unlimited",
			copied: true,
			want:   map[string]string{"CreditSpecification.CpuCredits": ""},
		},
		"credits on a t3": {
			fields: "CreditSpecification.CpuCredits=standard", change: func(l *cloud.Launch) { l.Type = "t3.micro" },
			want: map[string]string{"CreditSpecification.CpuCredits": "standard"},
		},
		"spot, bought on demand": {
			fields: "InstanceMarketOptions.MarketType=spot",
			copied: true,
			want:   map[string]string{"InstanceMarketOptions.MarketType": ""},
		},
		"persistent spot": {
			fields: "InstanceMarketOptions.MarketType=spot " +
				"InstanceMarketOptions.SpotOptions.SpotInstanceType=persistent " +
				"InstanceMarketOptions.SpotOptions.MaxPrice=9",
			change: spot, copied: true,
			want: map[string]string{
				"InstanceMarketOptions.SpotOptions.SpotInstanceType": "one-time",
				"InstanceMarketOptions.SpotOptions.MaxPrice":         "9",
			},
		},
		"hibernating spot": {
			fields: "HibernationOptions.Configured=true",
			change: spot,
			copied: true,
			want:   map[string]string{"HibernationOptions.Configured": ""},
		},
		"stopping spot": {
			fields: "InstanceInitiatedShutdownBehavior=stop",
			change: spot,
			copied: true,
			want:   map[string]string{"InstanceInitiatedShutdownBehavior": ""},
		},
		"stopping under a ttl": {
			fields: "InstanceInitiatedShutdownBehavior=stop", change: func(l *cloud.Launch) { l.SelfDestruct = true },
			want: map[string]string{"InstanceInitiatedShutdownBehavior": "terminate"},
		},
		"a slash in a tag under a ttl": {
			fields: "TagSpecification.1.ResourceType=instance TagSpecification.1.Tag.1.Key=a/b " +
				"TagSpecification.1.Tag.1.Value=c",
			change: func(l *cloud.Launch) { l.SelfDestruct = true }, copied: true,
		},
		"another image's snapshot": {
			fields: "ImageId=ami-1 BlockDeviceMapping.1.DeviceName=/dev/sda1 " +
				"BlockDeviceMapping.1.Ebs.SnapshotId=snap-1", copied: true,
			want: map[string]string{"BlockDeviceMapping.1.Ebs.SnapshotId": ""},
		},
		"volumes": {
			fields: `BlockDeviceMapping.1.DeviceName=/dev/sdf BlockDeviceMapping.1.Ebs.VolumeSize=500
				BlockDeviceMapping.2.DeviceName=/dev/sda1 BlockDeviceMapping.2.Ebs.KmsKeyId=k
				BlockDeviceMapping.2.Ebs.DeleteOnTermination=false`,
			want: map[string]string{
				"BlockDeviceMapping.1.Ebs.KmsKeyId":            "k",
				"BlockDeviceMapping.1.Ebs.DeleteOnTermination": "true",
				"BlockDeviceMapping.2.Ebs.VolumeSize":          "500",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(ec2sim.Conditions{})
			l := a.launchable()
			a.arrange("CreatePlacementGroup", "GroupName=pg-1&Strategy=cluster")
			l.Template = a.template(tc.fields + " Monitoring.Enabled=true").TemplateRef
			if tc.change != nil {
				tc.change(&l)
			}
			launched, err := a.Launch(ctx, l)
			if err != nil {
				t.Fatal(err)
			}
			sent := a.sentLast("RunInstances", "")
			equal(t, []any{sent["LaunchTemplate.LaunchTemplateId"] == "", sent["Monitoring.Enabled"]},
				[]any{tc.copied, "true"})
			for name, want := range tc.want {
				equal(t, name+"="+sent[name], name+"="+want)
			}
			equal(t, a.Terminate(ctx, ids(launched)), nil)
		})
	}
}

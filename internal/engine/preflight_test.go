package engine_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

const bothPermissions = "ec2:DescribeAvailabilityZones and ec2:DescribeInstanceTypeOfferings"

func TestARefusalComesBeforeAnyWrite(t *testing.T) {
	denied := func(actions ...string) ec2sim.Conditions { return ec2sim.Conditions{Denied: actions} }
	for name, test := range map[string]struct {
		aws   ec2sim.Conditions
		yaml  string
		words []string
	}{
		"a typo": {
			yaml: "pools: [{instanceTypes: [m5.large, g5g.xlrge]}]", words: []string{"did you mean g5g.xlarge?"},
		},
		"a type from elsewhere": {
			yaml:  "region: us-west-1\n" + gpu,
			words: []string{"a real type, but not offered in us-west-1", "--all-regions"},
		},
		"a bad pin": {yaml: "placement: {zones: [usw2-az4]}\n" + gpu, words: []string{d, a, b, c}},
		"mixed architectures": {
			yaml: "pools: [{instanceTypes: [c5.large, c6g.large]}]", words: []string{"x86_64", "arm64"},
		},
		"the other architecture": {
			yaml: "pools: [{instanceTypes: [c5.large], architecture: arm64}]", words: []string{"x86_64", "arm64"},
		},
		"a Mac": {yaml: "pools: [{instanceTypes: [mac2.metal]}]", words: []string{"dedicated host"}},
		"an unknown image": {
			yaml:  "pools: [{instanceTypes: [c5.large], image: ami-0123456789abcdef0}]",
			words: []string{"no image ami-0123456789abcdef0"},
		},
		"an unknown key pair": {yaml: "ssh: {keyName: mine}\n" + gpu, words: []string{`no key pair named "mine"`}},
		"an unreadable key":   {yaml: "ssh: {privateKey: /no/such/key}\n" + gpu, words: []string{"ssh.privateKey"}},
		"an unknown template": {
			yaml: "pools: [{launchTemplate: {name: base}}]", words: []string{"launch template base"},
		},
		"an unknown reservation": {
			yaml:  "pools: [{instanceTypes: [c5.large], capacityReservation: cr-0123456789abcdef0}]",
			words: []string{"no active"},
		},
		"nothing meets them": {
			yaml:  "pools: [{instanceRequirements: {vCpuCount: {min: 9999}}}]",
			words: []string{"meets the requirements"},
		},
		"a small network": {
			yaml: "network: {cidr: 10.0.0.0/28}\nplacement: {strategy: all}\n" + gpu, words: []string{"use a /25"},
		},
		"a pin, unchecked": {
			denied("DescribeAvailabilityZones"), "placement: {zones: [" + a + "]}\n" + gpu, []string{bothPermissions},
		},
		"cover, unchecked": {
			denied("DescribeInstanceTypeOfferings"), "placement: {strategy: cover}\n" + gpu, []string{bothPermissions},
		},
		"a typo, unchecked": {
			denied("DescribeInstanceTypeOfferings"), "pools: [{instanceTypes: [g5g.xlrge]}]", []string{"g5g.xlarge?"},
		},
		"no public address":   {ec2sim.Conditions{CallerIP: "<html>"}, gpu, []string{"network.ingress"}},
		"expired credentials": {ec2sim.Conditions{Expired: true}, gpu, []string{"expired", "aws sso login"}},
		"throttled throughout": {
			ec2sim.Conditions{
				Intercept: at("DescribeInstanceTypeOfferings", ec2sim.Fault{Code: "RequestLimitExceeded"}),
			},
			gpu, []string{"ec2:DescribeInstanceTypeOfferings", "request rate"},
		},
		"over quota": {
			ec2sim.Conditions{Quotas: map[string]float64{"L-DB2E81BA": 4}},
			"pools: [{instanceTypes: [g5g.xlarge]}, {instanceTypes: [g4dn.xlarge]}]",
			[]string{
				"needs 8 vCPUs", "Running On-Demand G and VT instances", "is 4",
				"--quota-code L-DB2E81BA --desired-value 8",
			},
		},
	} {
		scenario(t, name, test.aws, func(r rig) {
			_, err := r.plan(test.yaml)
			r.fails(err, outcome.Refused, test.words...)
			records, _ := r.List()
			equal(r, "writes and records", len(r.sent(""))+len(records), 0)
		})
	}
}

func TestTheReviewSaysWhatFollows(t *testing.T) {
	for name, test := range map[string]struct {
		aws   ec2sim.Conditions
		yaml  string
		words []string
	}{
		"defaults": {yaml: gpu, words: []string{
			"If it is full: us-west-2b, then us-west-2c", "ubuntu-24.04 arm64", "64 GiB", "203.0.113.7/32",
			"until it is deleted", "no NVIDIA driver", "leaving 9996 of 10000",
		}},
		"a ttl with NAT": {
			yaml: "ttl: 8h\ntags: {a/b: c}\npools: [{instanceTypes: [m5.large], private: true}]", words: []string{
				"1 NAT gateway: about $0.05", "Any poweroff destroys", "NAT bills on",
				"the tag a/b cannot read its own tags",
				"no way in",
			},
		},
		"a large image": {
			yaml:  "pools: [{instanceTypes: [g5g.xlarge], os: gpu, rootVolumeGiB: 20}]",
			words: []string{"raised from 20 GiB"},
		},
		"a type drops out": {
			yaml:  "placement: {zones: [" + a + "]}\npools: [{instanceTypes: [trn1.2xlarge, c5.large]}]",
			words: []string{"left out there: trn1.2xlarge"},
		},
		"no VPC to spare": {
			ec2sim.Conditions{Quotas: map[string]float64{"L-F678F1CE": 0}}, gpu, []string{"limit of 0 VPCs"},
		},
		"optional lookups denied": {
			ec2sim.Conditions{
				Denied: []string{"GetProducts", "GetServiceQuota", "DescribeCapacityReservations", "GetParameters"},
			},
			gpu, []string{"Cost unknown", "limit unknown", "ami-"},
		},
	} {
		scenario(t, name, test.aws, func(r rig) { r.mentions(review(r.mustPlan(test.yaml)), test.words...) })
	}
}

func TestPreflight(t *testing.T) {
	slow := ec2sim.Fault{Delay: time.Hour}
	scenario(t, "a slow optional lookup is dropped", ec2sim.Conditions{Intercept: at("GetServiceQuota", slow)},
		func(r rig) {
			began := time.Now()
			r.mentions(review(r.mustPlan(gpu)), "limit unknown")
			equal(r, "time on the fake clock", time.Since(began), 3*time.Second)
		})
	scenario(t, "quota counts what runs, but not spot or a reserved launch",
		ec2sim.Conditions{Quotas: map[string]float64{"L-DB2E81BA": 6}}, func(r rig) {
			r.up(gpu)
			_, err := r.plan(gpu)
			r.fails(err, outcome.Refused, "4 are in use")
			r.mustPlan("pools: [{instanceTypes: [g5g.xlarge], capacityType: spot}]")
			r.aws.AddReservation(ec2sim.Reservation{Zone: c, Type: "g5g.xlarge", Count: 1})
			equal(r, "zone", r.mustPlan(gpu).Choice.Zones[0], c)
		})
	scenario(t, "a Capacity Block fixes the zone and the market", ec2sim.Conditions{}, func(r rig) {
		id := r.aws.AddReservation(ec2sim.Reservation{Zone: c, Type: "g5g.2xlarge", Count: 1, Block: true})
		_, err := r.plan("pools: [{instanceTypes: [g5g.2xlarge], count: 2, capacityReservation: " + id + "}]")
		r.fails(err, outcome.Refused, "room for 1, not 2")
		r.up("pools: [{instanceTypes: [g5g.xlarge, g5g.2xlarge], capacityReservation: " + id + "}]")
		equal(r, "machines", r.has(cloud.Instance), "2c g5g.2xlarge")
		equal(r, "market", r.sent("RunInstances")[0].Params.Get("InstanceMarketOptions.MarketType"), "capacity-block")
	})
	scenario(t, "requirements match the same with and without EC2's lookup",
		ec2sim.Conditions{Denied: []string{"GetProducts"}}, func(r rig) {
			const yaml = "pools: [{name: p, instanceRequirements: {vCpuCount: {min: 4, max: 4}, memoryMiB: " +
				"{min: 16384, " +
				"max: 16384}, baselinePerformanceFactors: {cpu: {references: [{instanceFamily: c3}]}}}}]"
			byEC2, _ := r.mustPlan(yaml).Choice.Pool("p").Within([]string{a})
			r.aws.Set(func(c *ec2sim.Conditions) {
				c.Denied = append(c.Denied, "GetInstanceTypesFromInstanceRequirements")
			})
			plan := r.mustPlan(yaml)
			locally, _ := plan.Choice.Pool("p").Within([]string{a})
			equal(r, "types", fmt.Sprint(locally), fmt.Sprint(byEC2))
			equal(r, "has m5 but no t3",
				slices.Contains(locally, "m5.xlarge") && !slices.Contains(locally, "t3.xlarge"),
				true)
			r.mentions(review(plan), "could not apply baselinePerformanceFactors")
		})
	scenario(t, "a template fills the gaps, and the pool wins", ec2sim.Conditions{}, func(r rig) {
		debian := r.mustPlan("pools: [{instanceTypes: [g5g.xlarge], os: debian-12}]").Pools[0].Image.ID
		r.do("CreateLaunchTemplate", "LaunchTemplateName=base", "LaunchTemplateData.InstanceType=g5g.xlarge",
			"LaunchTemplateData.ImageId="+debian,
			"LaunchTemplateData.SecurityGroupId.1=sg-0123456789abcdef0",
			"LaunchTemplateData.UserData="+base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\necho theirs")))
		_, err := r.plan("pools: [{launchTemplate: {name: base}, instanceTypes: [m5.large]}]")
		r.fails(err, outcome.Refused, "arm64", "x86_64")
		r.mentions(review(r.mustPlan(
			"pools: [{launchTemplate: {name: base}, instanceTypes: [m5.large], os: rocky-9}]")), "rocky-9 x86_64",
			"replace the launch template's network")
		equal(r, "login name", r.up("ttl: 1h\npools: [{launchTemplate: {name: base}}]").Nodes[0].User, "admin")
		launch := r.sent("RunInstances")[0].Params
		userData, _ := base64.StdEncoding.DecodeString(launch.Get("UserData"))
		r.mentions(string(userData), "echo theirs", "zonedeck:expires")
		equal(r, "image", launch.Get("ImageId"), debian)
	})
	scenario(t, "an unreadable VPC limit is taken to be the default",
		ec2sim.Conditions{Denied: []string{"GetServiceQuota"}}, func(r rig) {
			for range 5 {
				equal(r, "warnings", len(r.mustPlan(pair).Warnings), 0)
				r.do("CreateVpc", "CidrBlock=10.0.0.0/16")
			}
			r.mentions(review(r.mustPlan(pair)), "5 VPCs, which is the limit unless it was raised")
		})
	scenario(t, "Holodeck's placeholder for a key stops nothing", ec2sim.Conditions{}, func(r rig) {
		file, err := formats.Parse("lab.yaml",
			[]byte("apiVersion: holodeck.nvidia.com/v1alpha1\nspec: {provider: aws, auth: {privateKey: THE_KEY}, "+
				"instance: {type: m5.large}}"), formats.Overrides{})
		r.ok(err)
		plan, err := r.Preflight(r.ctx, engine.Target{}, file)
		r.ok(err)
		r.mentions(review(plan), "with a new ed25519 key", `"THE_KEY" cannot be read`)
	})
	scenario(t, "a file for another tool gets zones for its empty pools too", ec2sim.Conditions{}, func(r rig) {
		env, err := spec.Environment{Placement: spec.Placement{Strategy: spec.Cover, Count: 2}, Pools: []spec.Pool{
			{Count: 1, InstanceTypes: []string{"dl1.24xlarge"}}, {Count: 0, InstanceTypes: []string{"trn1n.32xlarge"}},
		}}.Checked()
		r.ok(err)
		choice, err := r.PlaceFile(r.ctx, engine.Target{}, env)
		r.ok(err)
		equal(r, "zones", strings.Join(choice.Zones, " "), b+" "+d)
	})
}

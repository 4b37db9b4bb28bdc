package awsapi

import (
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestASubnetNeedsAZone(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	for _, zone := range []cloud.SubnetZone{{}, cloud.InZone("")} {
		failsSaying(t, errorOf(a.CreateSubnet(ctx, vpc, "10.0.0.0/20", zone, ours)), "must be given a zone")
	}
	equal(t, len(a.sent("CreateSubnet")), 0)

	equal(t, must(a.CreateSubnet(ctx, vpc, "10.0.0.0/20", cloud.InZone("us-west-2c"), ours)).Zone, "us-west-2c")
	must(a.CreateSubnet(ctx, vpc, "10.0.16.0/20", cloud.ZoneLeftToAWS(), ours))
	equal(t, a.sentLast("CreateSubnet", "AvailabilityZone"), map[string]string{})
}

func TestARouteWaitsForItsGatewaysAttachment(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	table, gateway := must(a.CreateRouteTable(ctx, vpc, "token", ours)).ID, must(a.CreateGateway(ctx, ours)).ID
	route := func() error { return a.AddDefaultRoute(ctx, table, cloud.InternetGateway, gateway) }
	failsAs(t, route(), cloud.NotFound)
	check(a.AttachGateway(ctx, gateway, vpc))
	equal(t, route(), nil)
	failsAs(t, route(), cloud.Exists)
}

func TestRulesRememberWhoseTheyAre(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	group := must(a.CreateGroup(ctx, a.vpc(), "group", ours)).ID
	rules := []cloud.Rule{
		{CIDR: "198.51.100.0/24", Port: 22}, {CIDR: "203.0.113.7/32", Port: 22, Caller: "me"},
		{CIDR: "203.0.113.7/32", Port: 6443, Caller: "me"},
	}
	check(a.Allow(ctx, group, rules, true))
	equal(t, a.one(cloud.SecurityGroup).Rules, rules)
	check(a.Disallow(ctx, group, rules[1:]))
	equal(t, a.one(cloud.SecurityGroup).Rules, rules[:1])
}

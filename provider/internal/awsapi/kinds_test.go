package awsapi

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestEveryKindIsFoundByTagIDAndVPC(t *testing.T) {
	a := newAccount(ec2sim.Conditions{PageSize: 1})
	l := a.launchable()
	l.Count = 3
	must(a.Launch(ctx, l))
	vpc := a.one(cloud.VPC).ID
	a.addNAT(vpc, l.Subnet)
	must(a.CreateRouteTable(ctx, vpc, "token", ours))
	a.sim.AddGuardDuty(vpc)
	must(a.CreateVPC(ctx, "10.0.0.0/16", cloud.Tags{cloud.TagID: "another"}))

	for kind, want := range map[cloud.Kind]struct{ tagged, inVPC int }{
		cloud.VPC:              {1, 1},
		cloud.InternetGateway:  {1, 1},
		cloud.Subnet:           {1, 1},
		cloud.NATGateway:       {1, 1},
		cloud.Instance:         {3, 3},
		cloud.RouteTable:       {1, 2},
		cloud.SecurityGroup:    {1, 3},
		cloud.NetworkInterface: {3, 5},
		cloud.Endpoint:         {0, 1},
		cloud.NetworkACL:       {0, 1},
		cloud.KeyPair:          {tagged: 1},
		cloud.Address:          {tagged: 1},
		cloud.Volume:           {tagged: 3},
	} {
		t.Run(string(kind), func(t *testing.T) {
			found := must(a.Find(ctx, cloud.Query{Kind: kind, Environment: "abc"}))
			equal(t, len(found), want.tagged)
			if want.inVPC > 0 {
				found = must(a.Find(ctx, cloud.Query{Kind: kind, VPC: vpc}))
				equal(t, len(found), want.inVPC)
			}
			equal(t, must(a.Find(ctx, cloud.Query{Kind: kind, IDs: append(ids(found), "unknown")})), found)
		})
	}
	equal(t, len(must(a.Find(ctx, cloud.Query{Kind: cloud.VPC, Environment: cloud.AnyEnvironment}))), 2)
}

func TestManyIDsKeepInsideTheFilterLimit(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	var wanted []string
	for i := range 400 {
		wanted = append(wanted, fmt.Sprintf("vpc-%d", i))
	}
	vpc := a.vpc()
	equal(t, ids(must(a.Find(ctx, cloud.Query{Kind: cloud.VPC, Environment: "abc", IDs: append(wanted, vpc)}))),
		[]string{vpc})
}

func TestAnEndpointThatIgnoresFiltersIsNotBelieved(t *testing.T) {
	s := through(handlerTransport(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<DescribeNatGatewaysResponse><natGatewaySet><item><natGatewayId>nat-theirs</natGatewayId></item>
			<item><natGatewayId>nat-ours</natGatewayId>
			<tagSet><item><key>zonedeck:id</key><value>abc</value></item></tagSet></item></natGatewaySet>
			</DescribeNatGatewaysResponse>`)
	}), testRegion)
	equal(t, ids(must(s.Find(ctx, cloud.Query{Kind: cloud.NATGateway, Environment: "abc"}))), []string{"nat-ours"})
}

func TestTheCallsAgreeWithTheTableOfKinds(t *testing.T) {
	equal(t, len(kinds), len(cloud.Kinds()))
	policy := convert(everyPermission(), func(p cloud.Permission) string { return p.Action })
	for _, facts := range cloud.Kinds() {
		t.Run(string(facts.Kind), func(t *testing.T) {
			a := newAccount(ec2sim.Conditions{})
			must(a.Find(ctx, cloud.Query{Kind: facts.Kind, Environment: "abc"}))
			_ = a.Remove(ctx, cloud.Resource{Kind: facts.Kind, ID: "unknown"}) // only what it sends matters
			sent := convert(a.sim.Calls(), func(call ec2sim.Call) string { return call.Service + ":" + call.Action })
			sent = slices.Compact(sent) // balancers are listed by two APIs
			equal(t, sent[0], facts.Find)
			if !facts.Global && facts.Kind != cloud.Cluster { // those removals begin with a read, which fails here
				equal(t, sent[1:], strings.Fields(facts.Remove))
			}

			for _, action := range append(sent, strings.Fields(facts.Make+" "+facts.Remove)...) {
				if !slices.Contains(policy, action) {
					t.Errorf("%s is not in the policy", action)
				}
			}
		})
	}
}

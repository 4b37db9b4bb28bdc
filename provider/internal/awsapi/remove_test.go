package awsapi

import (
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func (a account) addNAT(vpc, subnet string) {
	check(a.AttachGateway(ctx, must(a.CreateGateway(ctx, ours)).ID, vpc))
	must(a.CreateNAT(ctx, subnet, must(a.AllocateAddress(ctx, ours)).ID, "token", ours))
}

func TestEverythingIsRemoved(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	l := a.launchable()
	machines, vpc := must(a.Launch(ctx, l)), a.one(cloud.VPC)
	a.addNAT(vpc.ID, l.Subnet)
	check(a.AssociateRouteTable(ctx, must(a.CreateRouteTable(ctx, vpc.ID, "token", ours)).ID, l.Subnet))
	for _, kind := range []cloud.Kind{
		cloud.VPC, cloud.Subnet, cloud.SecurityGroup, cloud.InternetGateway, cloud.Address, cloud.Volume,
		cloud.NetworkInterface,
	} {
		failsAs(t, a.Remove(ctx, a.one(kind)), cloud.InUse)
	}

	check(a.Terminate(ctx, ids(machines)))
	for _, kind := range []cloud.Kind{
		cloud.NATGateway, cloud.Address, cloud.KeyPair, cloud.SecurityGroup, cloud.RouteTable, cloud.Subnet,
		cloud.InternetGateway, cloud.VPC,
	} {
		res := a.one(kind)
		equal(t, a.Remove(ctx, res), nil)
		if err := a.Remove(ctx, res); err != nil {
			failsAs(t, err, cloud.NotFound)
		}
	}
	equal(t, a.sim.Leftovers(), nil)
}

func TestAnAddressIsGoneOnlyIfItIsNotListed(t *testing.T) {
	for _, code := range []string{"AuthFailure", "InvalidNetworkInterfaceID.NotFound"} {
		a := newAccount(failing("ReleaseAddress", 99, ec2sim.Fault{Code: code}))
		address := must(a.AllocateAddress(ctx, ours))
		failsAs(t, a.Remove(ctx, address), cloud.InUse)
		a.arrange("ReleaseAddress", "AllocationId="+address.ID)
		failsAs(t, a.Remove(ctx, address), cloud.NotFound)
	}
	badKeys := through(refusal(401, "AuthFailure", "AWS was not able to validate the provided access credentials"),
		testRegion)
	failsAs(t, badKeys.Remove(ctx, cloud.Resource{Kind: cloud.Address, ID: "eipalloc-1"}), cloud.NoCredentials)
}

func TestGuardDutysPartsAreKnownAndRemoved(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	a.subnet(vpc)
	a.sim.AddGuardDuty(vpc)
	in := func(kind cloud.Kind) []cloud.Resource { return must(a.Find(ctx, cloud.Query{Kind: kind, VPC: vpc})) }
	endpoint, groups := in(cloud.Endpoint)[0], in(cloud.SecurityGroup)
	equal(t,
		[]bool{endpoint.GuardDuty, in(cloud.NetworkInterface)[0].Implicit, groups[0].Implicit, groups[1].GuardDuty},
		[]bool{true, true, true, true})
	equal(t, a.Remove(ctx, endpoint), nil)
	failsAs(t, a.Remove(ctx, endpoint), cloud.NotFound) // which comes inside a successful reply
}

func TestReferencesBetweenGroupsAreDropped(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	named, naming := must(a.CreateGroup(ctx, vpc, "named", ours)), must(a.CreateGroup(ctx, vpc, "naming", ours))
	for _, action := range []string{"AuthorizeSecurityGroupIngress", "AuthorizeSecurityGroupEgress"} {
		a.arrange(action,
			"GroupId="+naming.ID+"&IpPermissions.1.IpProtocol=-1&IpPermissions.1.Groups.1.GroupId="+named.ID)
	}
	failsAs(t, a.Remove(ctx, named), cloud.InUse)
	check(a.DropReferences(ctx, naming.ID, []string{named.ID}))
	equal(t, a.Remove(ctx, named), nil)
}

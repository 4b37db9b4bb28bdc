package ec2sim_test

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

func TestDependenciesDecideTheOrderOfDeletion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{Shutdown: time.Minute})
		n := a.network()
		table := must(a.CreateRouteTable(ctx, &ec2.CreateRouteTableInput{VpcId: n.vpc})).RouteTable.RouteTableId
		must(a.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: n.subnet}))
		must(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: a.run(a.launch(n))}))
		teardown := func() []string {
			return []string{
				code(a.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: n.group})),
				code(a.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: n.subnet})),
				code(a.DeleteRouteTable(ctx, &ec2.DeleteRouteTableInput{RouteTableId: table})),
				code(a.DetachInternetGateway(ctx, &ec2.DetachInternetGatewayInput{
					InternetGatewayId: n.gateway, VpcId: n.vpc,
				})),
				code(a.DeleteInternetGateway(ctx, &ec2.DeleteInternetGatewayInput{InternetGatewayId: n.gateway})),
				code(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: n.vpc})),
			}
		}
		equal(t, teardown(), slices.Repeat([]string{"DependencyViolation"}, 6))
		equal(t, kindsOf(a.sim.Leftovers()),
			strings.Fields("instance internet-gateway network-interface route-table security-group subnet volume vpc"))
		time.Sleep(time.Minute)
		equal(t, teardown(), slices.Repeat([]string{"ok"}, 6))
		equal(t, a.sim.Leftovers(), nil)
		equal(t, teardown(), []string{
			"InvalidGroup.NotFound", "InvalidSubnetID.NotFound", "InvalidRouteTableID.NotFound",
			"InvalidInternetGatewayID.NotFound", "InvalidInternetGatewayID.NotFound", "InvalidVpcID.NotFound",
		})
	})
}

func TestRepeatedCalls(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	n := a.network()
	newTable := &ec2.CreateRouteTableInput{VpcId: n.vpc, ClientToken: new("once")}
	table := must(a.CreateRouteTable(ctx, newTable)).RouteTable.RouteTableId
	equal(t, must(a.CreateRouteTable(ctx, newTable)).RouteTable.RouteTableId, table)
	newTable.VpcId = a.vpc()
	equal(t, code(a.CreateRouteTable(ctx, newTable)), "IdempotentParameterMismatch")

	calls := func() []string {
		return []string{
			code(a.CreateRoute(ctx, &ec2.CreateRouteInput{
				RouteTableId: table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: n.gateway,
			})),
			code(a.AssociateRouteTable(ctx, &ec2.AssociateRouteTableInput{RouteTableId: table, SubnetId: n.subnet})),
			code(a.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: n.vpc, CidrBlock: new("10.0.1.0/24")})),
			code(a.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
				VpcId: n.vpc, GroupName: new("g"), Description: new("g"),
			})),
			code(a.ImportKeyPair(ctx, &ec2.ImportKeyPairInput{
				KeyName: new("k"), PublicKeyMaterial: []byte(publicKey),
			})),
		}
	}
	equal(t, calls(), slices.Repeat([]string{"ok"}, 5))
	equal(t, calls(), []string{
		"RouteAlreadyExists", "Resource.AlreadyAssociated", "InvalidSubnet.Conflict", "InvalidGroup.Duplicate",
		"InvalidKeyPair.Duplicate",
	})

	described := must(a.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{
		Filters: filter("route-table-id", *table),
	})).RouteTables[0]
	equal(t, described.Routes[1].GatewayId, n.gateway)
	answer := code(a.DisassociateRouteTable(ctx, &ec2.DisassociateRouteTableInput{
		AssociationId: described.Associations[0].RouteTableAssociationId,
	}))
	equal(t, answer, "ok")
	gateways := must(a.DescribeInternetGateways(ctx, &ec2.DescribeInternetGatewaysInput{
		Filters: filter("attachment.vpc-id", *n.vpc),
	}))
	equal(t, gateways.InternetGateways[0].Attachments[0].VpcId, n.vpc)
	key := must(a.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{KeyNames: []string{"k"}})).KeyPairs[0]
	equal(t, code(a.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyPairId: key.KeyPairId})), "ok")
	equal(t, code(a.DeleteKeyPair(ctx, &ec2.DeleteKeyPairInput{KeyName: key.KeyName})), "ok")
}

func TestSubnets(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	for _, block := range []string{"10.1.0.0/24", "10.0.0.0/29", "10.0.0.0/15"} {
		answer := code(a.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: &block}))
		equal(t, answer, "InvalidSubnet.Range")
	}
	must(a.CreateSubnet(ctx, &ec2.CreateSubnetInput{VpcId: vpc, CidrBlock: new("10.0.0.0/28")}))
	s := must(a.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: filter("vpc-id", *vpc)})).Subnets[0]
	equal(t, []any{*s.AvailabilityZone, *s.AvailabilityZoneId, *s.AvailableIpAddressCount},
		[]any{"us-west-2d", "usw2-az4", int32(11)})
}

func TestARuleInAnotherGroupBlocksDeletion(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	ours, theirs := a.group(vpc, "ours"), a.group(vpc, "theirs")
	rules := []types.IpPermission{
		{IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: ours}}},
		{
			IpProtocol: new("tcp"),
			FromPort:   aws.Int32(22),
			ToPort:     aws.Int32(22),
			IpRanges:   []types.IpRange{{CidrIp: new("203.0.113.7/32"), Description: new("me")}},
		},
	}
	for _, id := range []*string{ours, theirs} {
		in := &ec2.AuthorizeSecurityGroupIngressInput{GroupId: id, IpPermissions: rules}
		must(a.AuthorizeSecurityGroupIngress(ctx, in))
		equal(t, code(a.AuthorizeSecurityGroupIngress(ctx, in)), "InvalidPermission.Duplicate")
	}
	equal(t, code(a.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: ours})), "DependencyViolation")

	g := must(a.DescribeSecurityGroups(ctx,
		&ec2.DescribeSecurityGroupsInput{GroupIds: []string{*theirs}})).SecurityGroups[0]
	equal(t, *g.IpPermissions[1].IpRanges[0].Description, "me")
	revoke := &ec2.RevokeSecurityGroupIngressInput{GroupId: theirs, IpPermissions: g.IpPermissions}
	must(a.RevokeSecurityGroupIngress(ctx, revoke))
	equal(t, code(a.RevokeSecurityGroupIngress(ctx, revoke)), "InvalidPermission.NotFound")
	answer := code(a.RevokeSecurityGroupEgress(ctx, &ec2.RevokeSecurityGroupEgressInput{
		GroupId: theirs, IpPermissions: g.IpPermissionsEgress,
	}))
	equal(t, answer, "ok")
	equal(t, code(a.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: ours})), "ok")
}

func TestNATGateway(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{NATDelay: time.Minute, Quotas: map[string]float64{"L-0263D0A3": 1}})
		address := must(a.AllocateAddress(ctx, nil)).AllocationId
		equal(t, code(a.AllocateAddress(ctx, nil)), "AddressLimitExceeded")
		create := func(subnet *string) *string {
			return must(a.CreateNatGateway(ctx, &ec2.CreateNatGatewayInput{
				SubnetId: subnet, AllocationId: address,
			})).NatGateway.NatGatewayId
		}
		describe := func(id *string) types.NatGateway {
			return must(a.DescribeNatGateways(ctx, &ec2.DescribeNatGatewaysInput{
				Filter: filter("nat-gateway-id", *id),
			})).NatGateways[0]
		}
		release := func() string { return code(a.ReleaseAddress(ctx, &ec2.ReleaseAddressInput{AllocationId: address})) }

		cutOff, working := create(a.subnet(a.vpc(), "us-west-2a", 0)), create(a.network().subnet)
		equal(t, describe(cutOff).State, types.NatGatewayStatePending)
		time.Sleep(time.Minute)
		equal(t, *describe(cutOff).FailureCode, "Gateway.NotAttached")
		equal(t, describe(working).State, types.NatGatewayStateAvailable)
		equal(t, describe(working).NatGatewayAddresses[0].PublicIp,
			must(a.DescribeAddresses(ctx, nil)).Addresses[0].PublicIp)

		must(a.DeleteNatGateway(ctx, &ec2.DeleteNatGatewayInput{NatGatewayId: working}))
		equal(t, release(), "AuthFailure")
		time.Sleep(time.Minute)
		equal(t, describe(working).State, types.NatGatewayStateDeleted)
		equal(t, release(), "ok")
		equal(t, kindsOf(a.sim.Leftovers()), strings.Fields("internet-gateway security-group subnet subnet vpc vpc"))
	})
}

func TestOutsidersHoldASubnet(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	vpc := a.vpc()
	subnet := a.subnet(vpc, "us-west-2a", 0)
	stranger := a.sim.AddStranger(*subnet)
	a.sim.AddGuardDuty(*vpc)
	inVPC := filter("vpc-id", *vpc)

	nics := must(a.DescribeNetworkInterfaces(ctx,
		&ec2.DescribeNetworkInterfacesInput{Filters: inVPC})).NetworkInterfaces
	equal(t, *nics[0].Attachment.InstanceId, stranger)
	equal(t, *nics[1].RequesterManaged, true)
	must(a.TerminateInstances(ctx, &ec2.TerminateInstancesInput{InstanceIds: []string{stranger}}))
	equal(t, code(a.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: subnet})), "DependencyViolation")

	endpoint := must(a.DescribeVpcEndpoints(ctx, &ec2.DescribeVpcEndpointsInput{Filters: inVPC})).VpcEndpoints[0]
	equal(t, *endpoint.ServiceName, "com.amazonaws.us-west-2.guardduty-data")
	deletion := &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{*endpoint.VpcEndpointId}}
	equal(t, len(must(a.DeleteVpcEndpoints(ctx, deletion)).Unsuccessful), 0)
	equal(t, *must(a.DeleteVpcEndpoints(ctx, deletion)).Unsuccessful[0].Error.Code, "InvalidVpcEndpoint.NotFound")
	must(a.DeleteSubnet(ctx, &ec2.DeleteSubnetInput{SubnetId: subnet}))
	equal(t, code(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: vpc})), "DependencyViolation")
	must(a.DeleteSecurityGroup(ctx, &ec2.DeleteSecurityGroupInput{GroupId: endpoint.Groups[0].GroupId}))
	equal(t, *must(a.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: inVPC})).NetworkAcls[0].IsDefault,
		true)
	equal(t, code(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: vpc})), "ok")
}

func TestTagsAndFilters(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	create := func(tags []types.TagSpecification) string {
		return code(a.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: newVPC.CidrBlock, TagSpecifications: tags}))
	}
	equal(t, create(tagged("aws:team", "ml", "vpc")), "InvalidParameterValue")
	equal(t, create(tagged("team", strings.Repeat("x", 257), "vpc")), "InvalidParameterValue")
	equal(t, create(tagged("team", "ml", "subnet")), "InvalidParameterValue")
	equal(t, create(tagged("team", "<a/b> & [c]", "vpc")), "ok")
	must(a.CreateTags(ctx, &ec2.CreateTagsInput{
		Resources: []string{*a.vpc()}, Tags: []types.Tag{{Key: new("team"), Value: new("")}},
	}))
	a.vpc()

	values := func(filters []types.Filter) (found []string) {
		for _, v := range must(a.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{Filters: filters})).Vpcs {
			found = append(found, *v.Tags[0].Value)
		}
		return found
	}
	equal(t, values(filter("tag-key", "team")), []string{"<a/b> & [c]", ""})
	equal(t, values(filter("tag:team", "nope", "<?/*[c]")), []string{"<a/b> & [c]"})
	equal(t, values(filter("tag:team", `\*`)), nil)
	answer := code(a.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{Filters: filter("group-id", "x")}))
	equal(t, answer, "InvalidParameterValue")
	answer = code(a.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{
		Filters: filter("vpc-id", slices.Repeat([]string{"x"}, 201)...),
	}))
	equal(t, answer, "FilterLimitExceeded")
}

func TestDeletingWhilePagingSkipsNothing(t *testing.T) {
	a := newAccount(ec2sim.Conditions{PageSize: 2, Quotas: map[string]float64{"L-F678F1CE": 5}})
	for range 5 {
		a.vpc()
	}
	equal(t, code(a.CreateVpc(ctx, newVPC)), "VpcLimitExceeded")
	equal(t, code(a.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{MaxResults: aws.Int32(4)})), "InvalidParameterValue")
	answer := code(a.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{MaxResults: aws.Int32(5), VpcIds: []string{"vpc-0"}}))
	equal(t, answer, "InvalidParameterCombination")

	var sizes []int
	for pages := ec2.NewDescribeVpcsPaginator(a, nil); pages.HasMorePages(); {
		page := must(pages.NextPage(ctx))
		sizes = append(sizes, len(page.Vpcs))
		for _, v := range page.Vpcs {
			must(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: v.VpcId}))
		}
	}
	equal(t, sizes, []int{2, 2, 1})
	equal(t, a.sim.Leftovers(), nil)
}

package awsapi

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

const (
	// callerRule starts the description of a rule for someone's own address.
	callerRule = "zonedeck caller "
)

// create makes one resource. A reply with no ID leaves it in doubt.
func create[In, Out any](
	ctx context.Context, s *session, op operation[In, Out, ec2.Options], in *In, read func(*Out) cloud.Resource,
) (cloud.Resource, error) {
	out, err := call(ctx, s, op, in)
	if err != nil {
		return cloud.Resource{}, err
	}
	made := read(out)
	if made.ID == "" {
		return made, &cloud.Error{Kind: cloud.Unanswered, Action: actionOf[In](), Message: "the reply holds no ID"}
	}
	return made, nil
}

func (s *session) CreateVPC(ctx context.Context, cidr string, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.CreateVpcInput{CidrBlock: &cidr, TagSpecifications: tagged(cloud.VPC, tags)}
	return create(ctx, s, s.ec2.CreateVpc, in,
		func(out *ec2.CreateVpcOutput) cloud.Resource { return vpcResource(value(out.Vpc)) })
}

func (s *session) EnableHostnames(ctx context.Context, vpc string) error {
	in := &ec2.ModifyVpcAttributeInput{VpcId: &vpc, EnableDnsHostnames: &types.AttributeBooleanValue{Value: new(true)}}
	return do(ctx, s, s.ec2.ModifyVpcAttribute, in)
}

func (s *session) CreateGateway(ctx context.Context, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.CreateInternetGatewayInput{TagSpecifications: tagged(cloud.InternetGateway, tags)}
	return create(ctx, s, s.ec2.CreateInternetGateway, in,
		func(out *ec2.CreateInternetGatewayOutput) cloud.Resource {
			return gatewayResource(value(out.InternetGateway))
		})
}

func (s *session) AttachGateway(ctx context.Context, gateway, vpc string) error {
	in := &ec2.AttachInternetGatewayInput{InternetGatewayId: &gateway, VpcId: &vpc}
	return do(ctx, s, s.ec2.AttachInternetGateway, in)
}

func (s *session) CreateSubnet(
	ctx context.Context, vpc, cidr string, zone cloud.SubnetZone, tags cloud.Tags,
) (cloud.Resource, error) {
	name, ok := zone.Name()
	if !ok {
		return cloud.Resource{}, errors.New("a subnet must be given a zone")
	}
	in := &ec2.CreateSubnetInput{
		VpcId: &vpc, CidrBlock: &cidr, AvailabilityZone: omitEmpty(name), TagSpecifications: tagged(cloud.Subnet, tags),
	}
	return create(ctx, s, s.ec2.CreateSubnet, in, func(out *ec2.CreateSubnetOutput) cloud.Resource {
		return subnetResource(value(out.Subnet))
	})
}

func (s *session) CreateRouteTable(ctx context.Context, vpc, token string, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.CreateRouteTableInput{
		VpcId: &vpc, ClientToken: &token, TagSpecifications: tagged(cloud.RouteTable, tags),
	}
	return create(ctx, s, s.ec2.CreateRouteTable, in, func(out *ec2.CreateRouteTableOutput) cloud.Resource {
		return tableResource(value(out.RouteTable))
	})
}

func (s *session) AddDefaultRoute(ctx context.Context, table string, via cloud.Kind, gateway string) error {
	in := &ec2.CreateRouteInput{RouteTableId: &table, DestinationCidrBlock: new("0.0.0.0/0"), GatewayId: &gateway}
	if via == cloud.NATGateway {
		in.GatewayId, in.NatGatewayId = nil, &gateway
	}
	return do(ctx, s, s.ec2.CreateRoute, in)
}

func (s *session) AssociateRouteTable(ctx context.Context, table, subnet string) error {
	return do(ctx, s, s.ec2.AssociateRouteTable, &ec2.AssociateRouteTableInput{RouteTableId: &table, SubnetId: &subnet})
}

func (s *session) CreateGroup(ctx context.Context, vpc, name string, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.CreateSecurityGroupInput{
		VpcId:             &vpc,
		GroupName:         &name,
		Description:       new("SSH from outside, and anything between members"),
		TagSpecifications: tagged(cloud.SecurityGroup, tags),
	}
	return create(ctx, s, s.ec2.CreateSecurityGroup, in, func(out *ec2.CreateSecurityGroupOutput) cloud.Resource {
		return resource(cloud.SecurityGroup, out.GroupId, &vpc, cloud.Ready, nil)
	})
}

// tcpPermissions has one permission for each port.
func tcpPermissions(rules []cloud.Rule) (permissions []types.IpPermission) {
	for _, rule := range rules {
		port := int32(cmp.Or(rule.Port, cloud.SSHPort))
		i := slices.IndexFunc(permissions, func(p types.IpPermission) bool { return *p.FromPort == port })
		if i < 0 {
			i = len(permissions)
			permissions = append(permissions, types.IpPermission{
				IpProtocol: new("tcp"), FromPort: &port, ToPort: &port,
			})
		}
		allowed := types.IpRange{CidrIp: &rule.CIDR}
		if rule.Caller != "" {
			allowed.Description = new(callerRule + rule.Caller)
		}
		permissions[i].IpRanges = append(permissions[i].IpRanges, allowed)
	}
	return permissions
}

func (s *session) Allow(ctx context.Context, group string, ssh []cloud.Rule, members bool) error {
	permissions := tcpPermissions(ssh)
	if members {
		permissions = append(permissions, types.IpPermission{
			IpProtocol: new("-1"), UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: &group}},
		})
	}
	in := &ec2.AuthorizeSecurityGroupIngressInput{GroupId: &group, IpPermissions: permissions}
	return do(ctx, s, s.ec2.AuthorizeSecurityGroupIngress, in)
}

func (s *session) Disallow(ctx context.Context, group string, ssh []cloud.Rule) error {
	in := &ec2.RevokeSecurityGroupIngressInput{GroupId: &group, IpPermissions: tcpPermissions(ssh)}
	return do(ctx, s, s.ec2.RevokeSecurityGroupIngress, in)
}

func (s *session) ImportKey(ctx context.Context, name, publicKey string, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.ImportKeyPairInput{
		KeyName: &name, PublicKeyMaterial: []byte(publicKey), TagSpecifications: tagged(cloud.KeyPair, tags),
	}
	return create(ctx, s, s.ec2.ImportKeyPair, in, func(out *ec2.ImportKeyPairOutput) cloud.Resource {
		return resource(cloud.KeyPair, out.KeyPairId, nil, cloud.Ready, nil)
	})
}

func (s *session) AllocateAddress(ctx context.Context, tags cloud.Tags) (cloud.Resource, error) {
	in := &ec2.AllocateAddressInput{Domain: types.DomainTypeVpc, TagSpecifications: tagged(cloud.Address, tags)}
	return create(ctx, s, s.ec2.AllocateAddress, in, func(out *ec2.AllocateAddressOutput) cloud.Resource {
		return resource(cloud.Address, out.AllocationId, nil, cloud.Ready, nil)
	})
}

func (s *session) CreateNAT(
	ctx context.Context, subnet, address, token string, tags cloud.Tags,
) (cloud.Resource, error) {
	in := &ec2.CreateNatGatewayInput{
		SubnetId:          &subnet,
		AllocationId:      &address,
		ClientToken:       &token,
		TagSpecifications: tagged(cloud.NATGateway, tags),
	}
	return create(ctx, s, s.ec2.CreateNatGateway, in, func(out *ec2.CreateNatGatewayOutput) cloud.Resource {
		return natResource(value(out.NatGateway))
	})
}

func (s *session) PublicAccess(ctx context.Context) (cloud.PublicAccess, error) {
	out, err := call(ctx, s, s.ec2.DescribeVpcBlockPublicAccessOptions, &ec2.DescribeVpcBlockPublicAccessOptionsInput{})
	return cloud.PublicAccess(word(value(value(out).VpcBlockPublicAccessOptions).InternetGatewayBlockMode)), err
}

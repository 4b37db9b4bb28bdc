package awsapi

import (
	"context"
	"errors"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

func (s *session) removeVPC(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteVpc, &ec2.DeleteVpcInput{VpcId: &res.ID})
}

func (s *session) removeSubnet(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteSubnet, &ec2.DeleteSubnetInput{SubnetId: &res.ID})
}

func (s *session) removeGroup(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteSecurityGroup, &ec2.DeleteSecurityGroupInput{GroupId: &res.ID})
}

func (s *session) removeNAT(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteNatGateway, &ec2.DeleteNatGatewayInput{NatGatewayId: &res.ID})
}

func (s *session) removeVolume(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteVolume, &ec2.DeleteVolumeInput{VolumeId: &res.ID})
}

func (s *session) removeInterface(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.ec2.DeleteNetworkInterface, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: &res.ID})
}

func (s *session) removeInstance(ctx context.Context, res cloud.Resource) error {
	return s.Terminate(ctx, []string{res.ID})
}

func (s *session) removeKey(ctx context.Context, key cloud.Resource) error {
	if key.Name != "" { // by name is what every EC2 endpoint supports, and ours are unique
		return do(ctx, s, s.ec2.DeleteKeyPair, &ec2.DeleteKeyPairInput{KeyName: &key.Name})
	}
	return do(ctx, s, s.ec2.DeleteKeyPair, &ec2.DeleteKeyPairInput{KeyPairId: &key.ID})
}

func (s *session) removeGateway(ctx context.Context, gateway cloud.Resource) error {
	if gateway.VPC != "" {
		in := &ec2.DetachInternetGatewayInput{InternetGatewayId: &gateway.ID, VpcId: &gateway.VPC}
		err := do(ctx, s, s.ec2.DetachInternetGateway, in)
		if err := unless(cloud.NotFound, err); err != nil {
			return err
		}
	}
	return do(ctx, s, s.ec2.DeleteInternetGateway, &ec2.DeleteInternetGatewayInput{InternetGatewayId: &gateway.ID})
}

func (s *session) removeTable(ctx context.Context, table cloud.Resource) error {
	_, err := gather(ctx, table.Associations, func(ctx context.Context, id string) ([]struct{}, error) {
		in := &ec2.DisassociateRouteTableInput{AssociationId: &id}
		return nil, unless(cloud.NotFound, do(ctx, s, s.ec2.DisassociateRouteTable, in))
	})
	if err != nil {
		return err
	}
	return do(ctx, s, s.ec2.DeleteRouteTable, &ec2.DeleteRouteTableInput{RouteTableId: &table.ID})
}

// removeAddress looks again after an answer that could mean anything. AuthFailure comes both for an address that has
// passed to another account and for one that a NAT gateway has yet to let go, which can also name that gateway's
// lost interface.
func (s *session) removeAddress(ctx context.Context, address cloud.Resource) error {
	err := do(ctx, s, s.ec2.ReleaseAddress, &ec2.ReleaseAddressInput{AllocationId: &address.ID})
	failure, ok := errors.AsType[*cloud.Error](err)
	if !ok || failure.Code != "AuthFailure" && failure.Code != "InvalidNetworkInterfaceID.NotFound" {
		return err
	}
	held, err := s.describeAddresses(ctx, []types.Filter{filter("allocation-id", address.ID)})
	if err != nil {
		return err
	}
	failure.Kind = cloud.NotFound
	if slices.ContainsFunc(held, func(res cloud.Resource) bool { return res.ID == address.ID }) {
		failure.Kind = cloud.InUse
	}
	return failure
}

// removeEndpoint reads the failure out of the reply, which is where this one call puts it.
func (s *session) removeEndpoint(ctx context.Context, res cloud.Resource) error {
	out, err := call(ctx, s, s.ec2.DeleteVpcEndpoints, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{res.ID}})
	if err != nil || len(out.Unsuccessful) == 0 {
		return err
	}
	failure := value(out.Unsuccessful[0].Error)
	return refused("ec2:DeleteVpcEndpoints", line(failure.Code), line(failure.Message))
}

func (s *session) DropReferences(ctx context.Context, group string, others []string) error {
	groups, err := s.groups(ctx, []types.Filter{filter("group-id", group)})
	i := slices.IndexFunc(groups, func(g types.SecurityGroup) bool { return line(g.GroupId) == group })
	if i < 0 {
		return err
	}
	naming := func(permissions []types.IpPermission) (found []types.IpPermission) {
		for _, p := range permissions {
			for _, pair := range p.UserIdGroupPairs {
				if other := line(pair.GroupId); other != group && slices.Contains(others, other) {
					found = append(found, types.IpPermission{
						IpProtocol:       p.IpProtocol,
						FromPort:         p.FromPort,
						ToPort:           p.ToPort,
						UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: pair.GroupId}},
					})
				}
			}
		}
		return found
	}
	if rules := naming(groups[i].IpPermissions); len(rules) > 0 {
		in := &ec2.RevokeSecurityGroupIngressInput{GroupId: &group, IpPermissions: rules}
		if err := do(ctx, s, s.ec2.RevokeSecurityGroupIngress, in); err != nil {
			return err
		}
	}
	if rules := naming(groups[i].IpPermissionsEgress); len(rules) > 0 {
		in := &ec2.RevokeSecurityGroupEgressInput{GroupId: &group, IpPermissions: rules}
		return do(ctx, s, s.ec2.RevokeSecurityGroupEgress, in)
	}
	return nil
}

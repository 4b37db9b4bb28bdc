package awsapi

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

func (s *session) Remove(ctx context.Context, res cloud.Resource) error {
	id := &res.ID
	switch res.Kind {
	case cloud.VPC:
		return do(ctx, s, s.ec2.DeleteVpc, &ec2.DeleteVpcInput{VpcId: id})
	case cloud.InternetGateway:
		return s.removeGateway(ctx, res)
	case cloud.RouteTable:
		return s.removeTable(ctx, res)
	case cloud.Subnet:
		return do(ctx, s, s.ec2.DeleteSubnet, &ec2.DeleteSubnetInput{SubnetId: id})
	case cloud.SecurityGroup:
		return do(ctx, s, s.ec2.DeleteSecurityGroup, &ec2.DeleteSecurityGroupInput{GroupId: id})
	case cloud.KeyPair:
		if res.Name != "" { // by name is what every EC2 endpoint supports, and ours are unique
			return do(ctx, s, s.ec2.DeleteKeyPair, &ec2.DeleteKeyPairInput{KeyName: &res.Name})
		}
		return do(ctx, s, s.ec2.DeleteKeyPair, &ec2.DeleteKeyPairInput{KeyPairId: id})
	case cloud.Address:
		return s.releaseAddress(ctx, res.ID)
	case cloud.NATGateway:
		return do(ctx, s, s.ec2.DeleteNatGateway, &ec2.DeleteNatGatewayInput{NatGatewayId: id})
	case cloud.Volume:
		return do(ctx, s, s.ec2.DeleteVolume, &ec2.DeleteVolumeInput{VolumeId: id})
	case cloud.NetworkInterface:
		return do(ctx, s, s.ec2.DeleteNetworkInterface, &ec2.DeleteNetworkInterfaceInput{NetworkInterfaceId: id})
	case cloud.Endpoint:
		return s.removeEndpoint(ctx, res.ID)
	default:
		return fmt.Errorf("zonedeck does not delete a %s; delete it yourself", res.Kind.Label())
	}
}

func (s *session) removeGateway(ctx context.Context, gateway cloud.Resource) error {
	if gateway.VPC != "" {
		err := do(ctx, s, s.ec2.DetachInternetGateway, &ec2.DetachInternetGatewayInput{InternetGatewayId: &gateway.ID, VpcId: &gateway.VPC})
		if err := unless(cloud.NotFound, err); err != nil {
			return err
		}
	}
	return do(ctx, s, s.ec2.DeleteInternetGateway, &ec2.DeleteInternetGatewayInput{InternetGatewayId: &gateway.ID})
}

func (s *session) removeTable(ctx context.Context, table cloud.Resource) error {
	_, err := gather(ctx, table.Associations, func(ctx context.Context, id string) ([]struct{}, error) {
		return nil, unless(cloud.NotFound, do(ctx, s, s.ec2.DisassociateRouteTable, &ec2.DisassociateRouteTableInput{AssociationId: &id}))
	})
	if err != nil {
		return err
	}
	return do(ctx, s, s.ec2.DeleteRouteTable, &ec2.DeleteRouteTableInput{RouteTableId: &table.ID})
}

// releaseAddress looks again after an answer that could mean anything. AuthFailure comes both for an address that has
// passed to another account and for one that a NAT gateway has yet to let go, which can also name that gateway's lost interface.
func (s *session) releaseAddress(ctx context.Context, id string) error {
	err := do(ctx, s, s.ec2.ReleaseAddress, &ec2.ReleaseAddressInput{AllocationId: &id})
	failure, ok := errors.AsType[*cloud.Error](err)
	if !ok || failure.Code != "AuthFailure" && failure.Code != "InvalidNetworkInterfaceID.NotFound" {
		return err
	}
	held, err := s.Find(ctx, cloud.Query{Kind: cloud.Address, IDs: []string{id}})
	if err != nil {
		return err
	}
	if failure.Kind = cloud.InUse; len(held) == 0 {
		failure.Kind = cloud.NotFound
	}
	return failure
}

// removeEndpoint reads the failure out of the reply, which is where this one call puts it.
func (s *session) removeEndpoint(ctx context.Context, id string) error {
	out, err := call(ctx, s, s.ec2.DeleteVpcEndpoints, &ec2.DeleteVpcEndpointsInput{VpcEndpointIds: []string{id}})
	if err != nil || len(out.Unsuccessful) == 0 {
		return err
	}
	failure := value(out.Unsuccessful[0].Error)
	return &cloud.Error{Kind: kindsByCode[line(failure.Code)], Action: "ec2:DeleteVpcEndpoints", Code: line(failure.Code), Message: line(failure.Message)}
}

func (s *session) DropReferences(ctx context.Context, group string, others []string) error {
	groups, err := s.describeGroups(ctx, []types.Filter{filter("group-id", group)})
	i := slices.IndexFunc(groups, func(g types.SecurityGroup) bool { return line(g.GroupId) == group })
	if i < 0 {
		return err
	}
	naming := func(permissions []types.IpPermission) (found []types.IpPermission) {
		for _, p := range permissions {
			for _, pair := range p.UserIdGroupPairs {
				if other := line(pair.GroupId); other != group && slices.Contains(others, other) {
					found = append(found, types.IpPermission{
						IpProtocol: p.IpProtocol, FromPort: p.FromPort, ToPort: p.ToPort, UserIdGroupPairs: []types.UserIdGroupPair{{GroupId: pair.GroupId}},
					})
				}
			}
		}
		return found
	}
	if in := naming(groups[i].IpPermissions); len(in) > 0 {
		if err := do(ctx, s, s.ec2.RevokeSecurityGroupIngress, &ec2.RevokeSecurityGroupIngressInput{GroupId: &group, IpPermissions: in}); err != nil {
			return err
		}
	}
	if out := naming(groups[i].IpPermissionsEgress); len(out) > 0 {
		return do(ctx, s, s.ec2.RevokeSecurityGroupEgress, &ec2.RevokeSecurityGroupEgressInput{GroupId: &group, IpPermissions: out})
	}
	return nil
}

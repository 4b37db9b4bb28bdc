package ec2sim_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

const (
	ubuntuPath = "/aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id"
	publicKey  = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA test"
)

var ctx = context.Background()

func config(sim *ec2sim.Sim, region string) aws.Config {
	return aws.Config{
		Region:      region,
		Credentials: credentials.NewStaticCredentialsProvider("key", "secret", ""),
		HTTPClient:  &http.Client{Transport: sim},
		Retryer:     func() aws.Retryer { return aws.NopRetryer{} },
	}
}

// account is a simulator with an EC2 client for us-west-2.
type account struct {
	*ec2.Client
	sim *ec2sim.Sim
}

func connect(sim *ec2sim.Sim) account {
	return account{ec2.NewFromConfig(config(sim, "us-west-2")), sim}
}

func newAccount(c ec2sim.Conditions) account { return connect(ec2sim.New(c)) }

// must is for calls that only set the scene.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// code returns a call's error code, or "ok".
func code[T any](_ T, err error) string {
	if err == nil {
		return "ok"
	}
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return "not an API error: " + err.Error()
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func filter(name string, values ...string) []types.Filter {
	return []types.Filter{{Name: &name, Values: values}}
}

func tagged(key, value string, kinds ...types.ResourceType) []types.TagSpecification {
	var specifications []types.TagSpecification
	for _, kind := range kinds {
		specifications = append(specifications, types.TagSpecification{
			ResourceType: kind, Tags: []types.Tag{{Key: &key, Value: &value}},
		})
	}
	return specifications
}

func kindsOf(resources []ec2sim.Resource) []string {
	var kinds []string
	for _, r := range resources {
		kinds = append(kinds, r.Kind)
	}
	slices.Sort(kinds)
	return kinds
}

func (a account) vpc() *string {
	return must(a.CreateVpc(ctx, &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")})).Vpc.VpcId
}

func (a account) subnet(vpc *string, zone string, n int) *string {
	return must(a.CreateSubnet(ctx, &ec2.CreateSubnetInput{
		VpcId: vpc, AvailabilityZone: &zone, CidrBlock: new(fmt.Sprintf("10.0.%d.0/24", n)),
	})).Subnet.SubnetId
}

func (a account) group(vpc *string, name string) *string {
	return must(a.CreateSecurityGroup(ctx, &ec2.CreateSecurityGroupInput{
		VpcId: vpc, GroupName: &name, Description: &name,
	})).GroupId
}

// network is a VPC with a gateway, a group and a subnet in us-west-2a.
type network struct{ vpc, gateway, subnet, group *string }

func (a account) network() network {
	n := network{vpc: a.vpc()}
	n.gateway = must(a.CreateInternetGateway(ctx, &ec2.CreateInternetGatewayInput{})).InternetGateway.InternetGatewayId
	must(a.AttachInternetGateway(ctx, &ec2.AttachInternetGatewayInput{InternetGatewayId: n.gateway, VpcId: n.vpc}))
	n.subnet, n.group = a.subnet(n.vpc, "us-west-2a", 0), a.group(n.vpc, "members")
	return n
}

// launch returns a valid request for one public m5.xlarge.
func (a account) launch(n network) *ec2.RunInstancesInput {
	found := must(ssm.NewFromConfig(config(a.sim, "us-west-2")).GetParameters(ctx,
		&ssm.GetParametersInput{Names: []string{ubuntuPath}}))
	return &ec2.RunInstancesInput{
		MinCount: aws.Int32(1), MaxCount: aws.Int32(1), InstanceType: "m5.xlarge", ImageId: found.Parameters[0].Value,
		NetworkInterfaces: []types.InstanceNetworkInterfaceSpecification{{
			DeviceIndex:              aws.Int32(0),
			SubnetId:                 n.subnet,
			Groups:                   []string{*n.group},
			AssociatePublicIpAddress: new(true),
		}},
	}
}

// tryRun returns the launch's code. It sends a copy, since the SDK leaves the token that it invents in its input.
func (a account) tryRun(in *ec2.RunInstancesInput) string {
	return code(a.RunInstances(ctx, new(*in)))
}

func (a account) run(in *ec2.RunInstancesInput) []string {
	var ids []string
	for _, i := range must(a.RunInstances(ctx, new(*in))).Instances {
		ids = append(ids, *i.InstanceId)
	}
	return ids
}

func (a account) instance(ids []string) types.Instance {
	return must(a.DescribeInstances(ctx, &ec2.DescribeInstancesInput{InstanceIds: ids})).Reservations[0].Instances[0]
}

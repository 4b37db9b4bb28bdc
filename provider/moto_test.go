//go:build moto

package provider_test

import (
	"net/netip"
	"net/url"
	"os"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/app"
	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/provider"
)

const (
	motoRegion = "us-west-2"
	twoWorkers = `
placement: {zones: [us-west-2b]}
network: {ingress: [198.51.100.0/24]}
pools:
  - count: 2
    instanceTypes: [m5.large]
    os: amazon-linux-2023
`
)

// TestMoto gets a second opinion from an EC2 that was not written for zonedeck. With moto_server running:
//
//	AWS_ENDPOINT_URL=http://127.0.0.1:5000 go test -tags moto -count=1 -run TestMoto ./provider
func TestMoto(t *testing.T) {
	endpoint := isolate(t)
	client := ec2.New(ec2.Options{
		Region:       motoRegion,
		BaseEndpoint: &endpoint,
		Credentials:  credentials.NewStaticCredentialsProvider("moto", "moto", ""),
	})
	e := app.New(provider.New(endpoint, nil), t.TempDir(), t.TempDir())

	env, err := e.Create(t.Context(), preflight(t.Context(), t, e, "moto", twoWorkers), engine.CreateOptions{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	want := census{
		VPCs:     1,
		Gateways: 1,
		Tables:   1,
		Subnets:  1,
		Groups:   1,
		Keys:     1,
		Volumes:  2,
		Machines: []string{"m5.large running in us-west-2b", "m5.large running in us-west-2b"},
	}
	if diff := cmp.Diff(want, takeCensus(t, client, env.ID)); diff != "" {
		t.Errorf("after the create (-want +got):\n%s", diff)
	}

	if _, err := e.Delete(t.Context(), "", env.Name, nil); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(census{}, takeCensus(t, client, env.ID)); diff != "" {
		t.Errorf("after the delete (-want +got):\n%s", diff)
	}
}

// isolate returns the loopback endpoint, and replaces the rest of the developer's AWS setup.
func isolate(t *testing.T) (endpoint string) {
	endpoint = os.Getenv("AWS_ENDPOINT_URL")
	if !isLoopback(endpoint) {
		t.Fatalf("AWS_ENDPOINT_URL is %q; point it at moto_server on loopback, such as http://127.0.0.1:5000", endpoint)
	}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "") // so that it is restored
			os.Unsetenv(name)
		}
	}
	for name, value := range map[string]string{
		"AWS_ENDPOINT_URL":            endpoint,
		"AWS_REGION":                  motoRegion,
		"AWS_ACCESS_KEY_ID":           "moto",
		"AWS_SECRET_ACCESS_KEY":       "moto",
		"AWS_CONFIG_FILE":             os.DevNull,
		"AWS_SHARED_CREDENTIALS_FILE": os.DevNull,
		"AWS_EC2_METADATA_DISABLED":   "true",
	} {
		t.Setenv(name, value)
	}
	return endpoint
}

func isLoopback(endpoint string) bool {
	parsed, err := url.Parse(endpoint)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(parsed.Hostname()) // the zero address is not loopback
	return address.IsLoopback() || parsed.Hostname() == "localhost"
}

// census is what bears an environment's tag, as the SDK alone sees it.
type census struct {
	VPCs, Gateways, Tables, Subnets, Groups, Keys, Volumes int
	Machines                                               []string
}

func takeCensus(t *testing.T, c *ec2.Client, id string) census {
	ctx, tagged := t.Context(), []types.Filter{{Name: new("tag:" + cloud.TagID), Values: []string{id}}}
	found := census{
		VPCs: len(must(c.DescribeVpcs(ctx, &ec2.DescribeVpcsInput{Filters: tagged})).Vpcs),
		Gateways: len(must(c.DescribeInternetGateways(ctx,
			&ec2.DescribeInternetGatewaysInput{Filters: tagged})).InternetGateways),
		Tables:  len(must(c.DescribeRouteTables(ctx, &ec2.DescribeRouteTablesInput{Filters: tagged})).RouteTables),
		Subnets: len(must(c.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{Filters: tagged})).Subnets),
		Groups: len(must(c.DescribeSecurityGroups(ctx,
			&ec2.DescribeSecurityGroupsInput{Filters: tagged})).SecurityGroups),
		Keys:    len(must(c.DescribeKeyPairs(ctx, &ec2.DescribeKeyPairsInput{Filters: tagged})).KeyPairs),
		Volumes: len(must(c.DescribeVolumes(ctx, &ec2.DescribeVolumesInput{Filters: tagged})).Volumes),
	}
	for _, reservation := range must(c.DescribeInstances(ctx,
		&ec2.DescribeInstancesInput{Filters: tagged})).Reservations {
		for _, i := range reservation.Instances {
			if i.State.Name != types.InstanceStateNameTerminated {
				found.Machines = append(found.Machines,
					string(i.InstanceType)+" "+string(i.State.Name)+" in "+*i.Placement.AvailabilityZone)
			}
		}
	}
	return found
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

package ec2sim_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/middleware"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

var newVPC = &ec2.CreateVpcInput{CidrBlock: new("10.0.0.0/16")}

func TestFaults(t *testing.T) {
	for name, tc := range map[string]struct {
		fault   ec2sim.Fault
		outcome string
		status  int
		made    int
	}{
		"refused":    {ec2sim.Fault{Code: "RequestLimitExceeded"}, "RequestLimitExceeded", 503, 0},
		"bad status": {ec2sim.Fault{Status: 502}, "InternalError", 502, 0},
		"dropped":    {ec2sim.Fault{Drop: true}, "dropped", 0, 0},
		"reply lost": {ec2sim.Fault{LoseReply: true}, "lost", 0, 1},
		"cut short":  {ec2sim.Fault{Garble: ec2sim.TruncatedReply}, "lost", 200, 1},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(ec2sim.Conditions{Intercept: func(ec2sim.Call) ec2sim.Fault { return tc.fault }})
			_, err := a.CreateVpc(ctx, newVPC)
			failure, ok := errors.AsType[*awshttp.ResponseError](err)
			if !ok {
				t.Fatalf("got %v, want a failure", err)
			}
			equal(t, failure.HTTPStatusCode(), tc.status)
			equal(t, len(a.sim.Leftovers()), tc.made)
			call := a.sim.Calls()[0]
			call.Params = nil
			equal(t, call,
				ec2sim.Call{Service: "ec2", Region: "us-west-2", Action: "CreateVpc", Write: true, Outcome: tc.outcome})
		})
	}
}

func TestTheSDKsOwnRetryDuplicatesAVPC(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		sim := ec2sim.New(ec2sim.Conditions{})
		sim.Set(func(c *ec2sim.Conditions) {
			c.Intercept = func(ec2sim.Call) ec2sim.Fault { return ec2sim.Fault{LoseReply: len(sim.Calls()) == 0} }
		})
		cfg := config(sim, "us-west-2")
		cfg.Retryer = nil
		must(ec2.NewFromConfig(cfg).CreateVpc(ctx, newVPC))
		equal(t, kindsOf(sim.Leftovers()), []string{"vpc", "vpc"})
	})
}

func TestCancellation(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{Latency: time.Second})
		for _, tc := range []struct {
			patience time.Duration
			made     int
		}{{400 * time.Millisecond, 0}, {600 * time.Millisecond, 1}} {
			impatient, cancel := context.WithTimeout(ctx, tc.patience)
			_, err := a.CreateVpc(impatient, newVPC)
			cancel()
			equal(t, errors.Is(err, context.DeadlineExceeded), true)
			equal(t, len(a.sim.Leftovers()), tc.made)
		}
	})
}

func TestAfterSeesTheCallApplied(t *testing.T) {
	a, seen := newAccount(ec2sim.Conditions{}), 0
	a.sim.Set(func(c *ec2sim.Conditions) {
		c.Intercept = func(ec2sim.Call) ec2sim.Fault {
			return ec2sim.Fault{After: func() { seen = len(a.sim.Leftovers()) }}
		}
	})
	a.vpc()
	equal(t, seen, 1)
}

func TestAccess(t *testing.T) {
	for name, tc := range map[string]struct {
		conditions ec2sim.Conditions
		region     string
		want       []string // from EC2, SSM and STS
	}{
		"allowed": {ec2sim.Conditions{}, "eu-west-1", []string{"DryRunOperation", "ok", "ok"}},
		"expired": {
			ec2sim.Conditions{Expired: true}, "eu-west-1",
			[]string{"RequestExpired", "ExpiredTokenException", "ExpiredToken"},
		},
		"not opted in": {
			ec2sim.Conditions{}, "af-south-1",
			[]string{"AuthFailure", "UnrecognizedClientException", "InvalidClientTokenId"},
		},
		"denied action": {
			ec2sim.Conditions{Denied: []string{"DeleteVpc", "ssm:GetParameters"}}, "eu-west-1",
			[]string{"UnauthorizedOperation", "AccessDeniedException", "ok"},
		},
		"denied region": {
			ec2sim.Conditions{DeniedRegions: []string{"eu-west-1"}}, "eu-west-1",
			[]string{"UnauthorizedOperation", "AccessDeniedException", "ok"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			cfg := config(ec2sim.New(tc.conditions), tc.region)
			equal(t, []string{
				code(ec2.NewFromConfig(cfg).DeleteVpc(ctx, &ec2.DeleteVpcInput{
					VpcId: new("vpc-0"), DryRun: new(true),
				})),
				code(ssm.NewFromConfig(cfg).GetParameters(ctx, &ssm.GetParametersInput{Names: []string{ubuntuPath}})),
				code(sts.NewFromConfig(cfg).GetCallerIdentity(ctx, nil)),
			}, tc.want)
		})
	}
}

func TestAccountsAndRegionsAreApart(t *testing.T) {
	a := newAccount(ec2sim.Conditions{})
	a.vpc()
	equal(t, len(must(ec2.NewFromConfig(config(a.sim, "us-east-1")).DescribeVpcs(ctx, nil)).Vpcs), 0)

	a.sim.Set(func(c *ec2sim.Conditions) { c.Account, c.User = "210987654321", "you" })
	equal(t, len(must(a.DescribeVpcs(ctx, nil)).Vpcs), 0)
	equal(t, len(a.sim.Leftovers()), 1)

	identity := must(sts.NewFromConfig(config(a.sim, "us-west-2")).GetCallerIdentity(ctx, nil))
	equal(t, *identity.Arn, "arn:aws:iam::210987654321:user/you")
	_, hasID := middleware.GetRequestIDMetadata(identity.ResultMetadata)
	_, hasDate := middleware.GetServerTime(identity.ResultMetadata)
	equal(t, hasID && hasDate, true)
}

func TestLag(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a := newAccount(ec2sim.Conditions{Lag: time.Second})
		id := a.vpc()
		equal(t, len(must(a.DescribeVpcs(ctx, nil)).Vpcs), 0)
		equal(t, code(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: id})), "InvalidVpcID.NotFound")
		equal(t, len(a.sim.Leftovers()), 1)
		time.Sleep(time.Second)
		equal(t, code(a.DeleteVpc(ctx, &ec2.DeleteVpcInput{VpcId: id})), "ok")
	})
}

func TestIDsRepeatBetweenRuns(t *testing.T) {
	one, other := newAccount(ec2sim.Conditions{}), newAccount(ec2sim.Conditions{})
	one.run(one.launch(one.network()))
	other.run(other.launch(other.network()))
	equal(t, one.sim.Leftovers(), other.sim.Leftovers())
}

func TestDoMeetsNoFault(t *testing.T) {
	a := newAccount(ec2sim.Conditions{Lag: time.Hour, Denied: []string{"CreateVpc"}})
	body := must(a.sim.Do("us-west-2", "CreateVpc", url.Values{"CidrBlock": {"10.0.0.0/16"}}))
	equal(t, len(a.sim.Calls()), 0)
	equal(t, strings.Contains(body, *must(a.DescribeVpcs(ctx, nil)).Vpcs[0].VpcId), true)
	equal(t, code(a.CreateDefaultVpc(ctx, nil)), "InvalidAction")
}

func TestOverLoopback(t *testing.T) {
	sim := ec2sim.New(ec2sim.Conditions{})
	server := httptest.NewServer(sim)
	defer server.Close()
	cfg := config(sim, "us-west-2")
	cfg.HTTPClient, cfg.BaseEndpoint = server.Client(), &server.URL
	client := ec2.NewFromConfig(cfg)

	must(client.CreateVpc(ctx, newVPC))
	sim.Set(func(c *ec2sim.Conditions) {
		c.Intercept = func(ec2sim.Call) ec2sim.Fault { return ec2sim.Fault{LoseReply: true} }
	})
	equal(t, strings.HasPrefix(code(client.CreateVpc(ctx, newVPC)), "not an API error"), true)
	equal(t, len(sim.Leftovers()), 2)

	for _, client := range []*http.Client{server.Client(), {Transport: sim}} {
		reply, err := client.Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, string(must(io.ReadAll(reply.Body))), "203.0.113.7\n")
		reply.Body.Close()
	}
}

func TestDemoSharesItsWorld(t *testing.T) {
	path := filepath.Join(t.TempDir(), "demo", "world.json")
	synctest.Test(t, func(t *testing.T) {
		one, other := connect(ec2sim.Demo(path)), connect(ec2sim.Demo(path))
		must(one.DescribeRegions(ctx, nil))
		_, err := os.Stat(filepath.Dir(path))
		equal(t, errors.Is(err, os.ErrNotExist), true)

		n := one.network()
		in := one.launch(n)
		in.ClientToken, in.TagSpecifications = new("once"), tagged("team", "ml", "instance", "volume")
		ids := one.run(in)
		equal(t, other.run(in), ids)
		equal(t, other.instance(ids).State.Name, types.InstanceStateNamePending)
		time.Sleep(4 * time.Second)
		equal(t, other.instance(ids).State.Name, types.InstanceStateNameRunning)
		equal(t, other.sim.Leftovers(), one.sim.Leftovers())
		equal(t, len(other.sim.Calls()), 0)

		in.ClientToken, in.InstanceType = nil, "g5.xlarge"
		equal(t, other.tryRun(in), "InsufficientInstanceCapacity")
		in.InstanceType, *in.MinCount, *in.MaxCount = "p5.48xlarge", 2, 2
		equal(t, other.tryRun(in), "VcpuLimitExceeded")
		equal(t, len(must(other.DescribeCapacityReservations(ctx, nil)).CapacityReservations), 1)
	})
}

func TestDemoLosesNoConcurrentWrite(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.json")
	var wg sync.WaitGroup
	for range 8 {
		wg.Go(func() { must(ec2sim.Demo(path).Do("us-west-2", "AllocateAddress", nil)) })
	}
	wg.Wait()
	equal(t, len(ec2sim.Demo(path).Leftovers()), 8)
}

func TestDemoNamesADamagedFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "world.json")
	if err := os.WriteFile(path, []byte("{"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := connect(ec2sim.Demo(path)).DescribeVpcs(ctx, nil); err == nil || !strings.Contains(err.Error(), path) {
		t.Errorf("got %v, want an error that names %s", err, path)
	}
}

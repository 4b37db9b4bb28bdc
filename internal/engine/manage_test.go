package engine_test

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/report"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/provider"
)

func TestDrift(t *testing.T) {
	scenario(t, "a lost machine is replaced in its zone, or the rest are left alone",
		ec2sim.Conditions{Boot: time.Second}, func(r rig) {
			before := r.up(pair)
			r.aws.Reclaim(before.Nodes[0].ID, "Server.SpotInstanceTermination")
			r.mentions(r.refresh().Reason, before.Nodes[0].ID, "Spot")
			r.aws.Set(func(c *ec2sim.Conditions) { c.Full = full("m5.xlarge", a) })
			s, err := r.resume()
			r.fails(err, outcome.NoCapacity, "left alone")
			equal(r, "status and machines", string(s.Status)+" "+r.has(cloud.Instance), "degraded 2a m5.xlarge")
			r.aws.Set(func(c *ec2sim.Conditions) { c.Full = nil })
			s, err = r.resume()
			r.ok(err)
			equal(r, "status and machines", string(s.Status)+" "+r.has(cloud.Instance),
				"ready 2a m5.xlarge, 2a m5.xlarge")
			equal(r, "the healthy one and the new one's name", s.Nodes[1].ID+s.Nodes[0].Name,
				before.Nodes[1].ID+before.Nodes[0].Name)
			shell, err := r.Shell(r.ctx, "", "lab", "1")
			r.ok(err)
			equal(r, "node 1", shell.Node.Name, "main-1")
		})
	scenario(t, "a machine that is no longer listed is lost", ec2sim.Conditions{}, func(r rig) {
		r.aws.Reclaim(r.up(pair).Nodes[0].ID, "Client.UserInitiatedShutdown")
		time.Sleep(2 * time.Hour)
		r.mentions(r.refresh().Reason, "no longer lists it")
		listed, err := r.List()
		r.ok(err)
		equal(r, "the stored status", listed[0].Status, record.Degraded)
	})
	scenario(t, "offline, the record stands", ec2sim.Conditions{}, func(r rig) {
		before := r.up(pair)
		time.Sleep(time.Hour)
		r.aws.Set(func(c *ec2sim.Conditions) {
			c.Intercept = func(ec2sim.Call) ec2sim.Fault { return ec2sim.Fault{Drop: true} }
		})
		s, err := r.Refresh(r.ctx, "", "lab")
		r.fails(err, outcome.Failed, "network")
		equal(r, "status and age", s.Status == record.Ready && s.Observed.Equal(before.Observed), true)
	})
}

// slowClock is an AWS whose clock is an hour and a half behind this computer's.
type slowClock struct{ http.RoundTripper }

func (s slowClock) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := s.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Header.Set("Date", time.Now().Add(-90*time.Minute).UTC().Format(http.TimeFormat))
	}
	return reply, err
}

func TestLiving(t *testing.T) {
	scenario(t, "stop and start", ec2sim.Conditions{Boot: time.Minute, Shutdown: time.Minute}, func(r rig) {
		before := r.up("ttl: 1h\n" + pair)
		s, err := r.Stop(r.ctx, "", "lab", nil)
		r.ok(err)
		equal(r, "status and state", string(s.Status)+" "+r.aws.Instances()[1].State, "stopped stopped")
		equal(r, "disks still bill", *s.PerHour(time.Now()) > 0 && *s.PerHour(time.Now()) < 0.02, true)
		r.mentions(report.StopNotice(s), "Disks still bill", "ttl cannot fire")

		time.Sleep(2 * time.Hour)
		_, err = r.Start(r.ctx, "", "lab", nil)
		r.fails(err, outcome.Failed, "zonedeck extend lab")
		_, err = r.resume()
		r.fails(err, outcome.Failed, "zonedeck extend lab")
		s, err = r.Extend(r.ctx, "", "lab", spec.Duration(time.Hour))
		r.ok(err)
		equal(r, "time left", time.Until(s.Expires).Round(time.Minute), time.Hour)

		r.aws.Set(func(c *ec2sim.Conditions) { c.Full = full("m5.xlarge", a) })
		_, err = r.Start(r.ctx, "", "lab", nil)
		r.fails(err, outcome.NoCapacity, "disk is kept")
		r.aws.Set(func(c *ec2sim.Conditions) { c.Full = nil })
		s, err = r.Start(r.ctx, "", "lab", nil)
		r.ok(err)
		equal(r, "ready, at a new address",
			s.Status == record.Ready && s.Nodes[0].PublicIP != "" && s.Nodes[0].PublicIP != before.Nodes[0].PublicIP,
			true)
	})
	scenario(t, "spot cannot stop, and no ttl cannot be extended", ec2sim.Conditions{}, func(r rig) {
		r.up("pools: [{instanceTypes: [m5.large], capacityType: spot}]")
		_, err := r.Stop(r.ctx, "", "lab", nil)
		r.fails(err, outcome.Usage, "spot")
		_, err = r.Extend(r.ctx, "", "lab", spec.Duration(time.Hour))
		r.fails(err, outcome.Usage, "no ttl")
	})
	scenario(t, "extend adds to the deadline on the VPC and the machines", ec2sim.Conditions{}, func(r rig) {
		want := r.up("ttl: 1h\n" + pair).Expires.Add(90 * time.Minute).Format(time.RFC3339)
		_, err := r.Extend(r.ctx, "", "lab", spec.Duration(90*time.Minute))
		r.ok(err)
		for _, res := range r.aws.Leftovers() {
			if res.Kind == string(cloud.VPC) || res.Kind == string(cloud.Instance) {
				equal(r, res.ID+" expires", res.Tags[cloud.TagExpires], want)
			}
		}
	})
	scenario(t, "a wrong clock sets and judges no deadline", ec2sim.Conditions{}, func(r rig) {
		r.up("ttl: 1h\n" + pair)
		time.Sleep(2 * time.Hour)
		r.Connector = provider.Through(slowClock{r.aws}, region, nil)
		_, err := r.plan("ttl: 1h\n" + gpu)
		r.fails(err, outcome.Refused, "clock is 1h30m off")
		r.mustPlan(gpu)
		discovery, err := r.Discover(r.ctx, engine.Target{}, false)
		r.ok(err)
		_, err = r.Collect(r.ctx, "", discovery.Expired(false)[0], nil)
		r.fails(err, outcome.Failed, "clock")
		equal(r, "machines", len(r.aws.Instances()), 2)
	})
	scenario(t, "allow-me swaps only the caller's own rule", ec2sim.Conditions{}, func(r rig) {
		group := new(r.up(gpu)).IDs(cloud.SecurityGroup)[0]
		r.do("AuthorizeSecurityGroupIngress", "GroupId="+group, "IpPermissions.1.IpProtocol=tcp",
			"IpPermissions.1.FromPort=22", "IpPermissions.1.ToPort=22",
			"IpPermissions.1.IpRanges.1.CidrIp=192.0.2.1/32")
		allow := func(from rig, user, address string) string {
			r.aws.Set(func(c *ec2sim.Conditions) { c.User, c.CallerIP = user, address })
			_, err := from.AllowMe(r.ctx, "", "lab")
			r.ok(err)
			return strings.Join(regexp.MustCompile(`[\d.]+/32`).FindAllString(r.do("DescribeSecurityGroups",
				"GroupId.1="+group), -1), " ")
		}
		colleague := r.elsewhere()
		_, err := colleague.Adopt(r.ctx, engine.Target{}, "lab", "")
		r.ok(err)
		equal(r, "a colleague joins", allow(colleague, "colleague", "198.51.100.1"),
			"203.0.113.7/32 192.0.2.1/32 198.51.100.1/32")
		for range 2 {
			equal(r, "the owner moves", allow(r, "me", "198.51.100.2"), "192.0.2.1/32 198.51.100.1/32 198.51.100.2/32")
		}
	})
	scenario(t, "the doctor tells a needed permission from an optional one",
		ec2sim.Conditions{Denied: []string{"CreateVpc", "GetProducts"}}, func(r rig) {
			verdicts := map[string]engine.Verdict{}
			for _, check := range r.Doctor(r.ctx, engine.Target{}) {
				verdicts[check.Name] = check.Verdict
			}
			equal(r, "verdicts", verdicts["ec2:CreateVpc"]+verdicts["pricing:GetProducts"]+verdicts["clock"],
				engine.Fail+engine.Note+engine.Pass)
			equal(r, "writes", len(r.sent("")), 0)
		})
	scenario(t, "the catalogue is cached by account", ec2sim.Conditions{}, func(r rig) {
		live, err := r.Catalogue(r.ctx, engine.Target{}, nil)
		r.ok(err)
		calls := len(r.aws.Calls())
		cached, _ := r.CachedCatalogue(r.ctx, engine.Target{})
		equal(r, "types and calls", [2]int{len(cached.Types), len(r.aws.Calls())}, [2]int{len(live.Types), calls})
		r.aws.Set(func(c *ec2sim.Conditions) { c.Account = "999999999999" })
		_, err = r.Catalogue(r.ctx, engine.Target{}, []string{"m5.large"})
		r.ok(err)
		_, found := r.CachedCatalogue(r.ctx, engine.Target{})
		equal(r, "another account has it", found, false)
	})
}

package awsapi

import (
	"maps"
	"net/http"
	"net/netip"
	"slices"
	"testing"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestProfiles(t *testing.T) {
	equal(t, NewConnector("", nil).Profiles(), nil)
	sharedFile(t, configFile,
		"[default]\n[profile dev]\r\n  [ profile  prod ] # live\n[sso-session corp]\n[services local]\n# "+
			"[profile old]\n")
	sharedFile(t, credentialsFile, keysFor("dev", "A")+keysFor("ci\x1b[2J", "B"))
	equal(t, NewConnector("", nil).Profiles(), []string{"ci", "default", "dev", "prod"})
}

func TestARegionThatIsSetLaterIsFound(t *testing.T) {
	connector := NewConnector("", nil)
	equal(t, must(connector.Connect(ctx, "", "")).Region(), "")
	sharedFile(t, configFile, "[default]\nregion = eu-west-1\n")
	equal(t, must(connector.Connect(ctx, "", "")).Region(), "eu-west-1")
}

func TestWhichProfileAndRegionWin(t *testing.T) {
	envKeys := map[string]string{"AWS_PROFILE": "dev", "AWS_ACCESS_KEY_ID": "ENV", "AWS_SECRET_ACCESS_KEY": "secret"}
	for name, tc := range map[string]struct {
		env             map[string]string
		profile, region string
		want            []string // profile, region, key
	}{
		"nothing": {nil, "", "", []string{"", "", "DEFAULT"}},
		"AWS_PROFILE": {
			map[string]string{"AWS_PROFILE": "dev"}, "", "", []string{"dev", "eu-west-1", "DEV"},
		},
		"AWS_REGION over the profile": {
			map[string]string{"AWS_REGION": "us-east-2"}, "dev", "", []string{"dev", "us-east-2", "DEV"},
		},
		"a given region over both": {
			map[string]string{"AWS_REGION": "us-east-2"}, "dev", "us-west-1", []string{"dev", "us-west-1", "DEV"},
		},
		"keys over AWS_PROFILE":     {envKeys, "", "", []string{"", "eu-west-1", "ENV"}},
		"a given profile over keys": {envKeys, "dev", "", []string{"dev", "eu-west-1", "DEV"}},
	} {
		t.Run(name, func(t *testing.T) {
			sharedFile(t, configFile, "[profile dev]\nregion = eu-west-1\n")
			sharedFile(t, credentialsFile, keysFor("default", "DEFAULT")+keysFor("dev", "DEV"))
			for name, value := range tc.env {
				t.Setenv(name, value)
			}
			s := must(NewConnector("", nil).Connect(ctx, tc.profile, tc.region)).(*session)
			equal(t, []string{s.Profile(), s.Region(), must(s.login.Retrieve(ctx)).AccessKeyID}, tc.want)
		})
	}
}

func TestConnectRefuses(t *testing.T) {
	sharedFile(t, configFile,
		"[profile mfa]\nrole_arn = arn:aws:iam::1:role/r\nsource_profile = default\nmfa_serial = 1\n")
	sharedFile(t, credentialsFile, keysFor("default", "KEY"))
	c := NewConnector("", nil)
	failsSaying(t, errorOf(c.Connect(ctx, "", "us-west-2a")), "is not a region's name")
	failsSaying(t, errorOf(c.Connect(ctx, "absent", testRegion)), "aws configure list-profiles")
	failsSaying(t, errorOf(c.Connect(ctx, "mfa", testRegion)), "no terminal to ask on")
}

func TestEveryClientUsesTheEndpoint(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "KEY"))
	sim := ec2sim.New(ec2sim.Conditions{})
	serve(t, sim)
	s := connectShared("")
	must(s.Identity(ctx))
	must(s.SystemImage(ctx, spec.DefaultOS, spec.X86))
	must(s.Quota(ctx, placement.VPCQuota))
	must(s.Prices(ctx, []string{"m5.xlarge"}))
	services := map[string]bool{}
	for _, call := range sim.Calls() {
		services[call.Service] = true
	}
	equal(t, slices.Sorted(maps.Keys(services)), []string{"ec2", "pricing", "servicequotas", "ssm", "sts"})
}

func TestCallerAddress(t *testing.T) {
	answering := func(status int, body string) *session {
		return through(handlerTransport(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = w.Write([]byte(body))
		}), testRegion)
	}
	equal(t, must(answering(200, "198.51.100.7\n").CallerAddress(ctx)) == netip.MustParseAddr("198.51.100.7"), true)
	for _, s := range []*session{
		answering(200, "2001:db8::1"), answering(200, "<html>Sign in</html>"), answering(503, "198.51.100.7"),
	} {
		failsSaying(t, errorOf(s.CallerAddress(ctx)), "gave no IPv4 address")
	}
}

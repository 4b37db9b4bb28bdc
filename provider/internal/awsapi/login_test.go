package awsapi

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"testing"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

// byKey sends each request to the simulator of the key that signed it, and an unknown key's to sts.
func byKey(sims map[string]*ec2sim.Sim, sts http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, req *http.Request) {
		match := regexp.MustCompile(`Credential=(\w+)/`).FindStringSubmatch(req.Header.Get("Authorization"))
		if match != nil && sims[match[1]] != nil {
			sims[match[1]].ServeHTTP(w, req)
			return
		}
		sts(w, req)
	}
}

func actions(sim *ec2sim.Sim) []string {
	return convert(sim.Calls(), func(call ec2sim.Call) string { return call.Action + " " + call.Outcome })
}

func TestExpiredCredentialsAreReloadedOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		renewed  ec2sim.Conditions
		succeeds bool
		want     []string // the calls made with the new key
	}{
		"renewed":         {ec2sim.Conditions{}, true, []string{"GetCallerIdentity ok", "CreateVpc ok"}},
		"still expired":   {ec2sim.Conditions{Expired: true}, false, []string{"GetCallerIdentity ExpiredToken"}},
		"another account": {ec2sim.Conditions{Account: "999999999999"}, false, []string{"GetCallerIdentity ok"}},
		"expired again": {
			failing("CreateVpc", 9, ec2sim.Fault{Code: "RequestExpired"}), false,
			[]string{"GetCallerIdentity ok", "CreateVpc RequestExpired"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			old, renewed := ec2sim.New(ec2sim.Conditions{}), ec2sim.New(tc.renewed)
			serve(t, byKey(map[string]*ec2sim.Sim{"OLD": old, "NEW": renewed}, http.NotFound))
			sharedFile(t, credentialsFile, keysFor("default", "OLD"))
			s := connectShared("")
			must(s.Identity(ctx))

			old.Set(func(c *ec2sim.Conditions) { c.Expired = true })
			rewrite(credentialsFile, keysFor("default", "NEW"))
			if _, err := s.CreateVPC(ctx, "10.0.0.0/16", ours); tc.succeeds {
				check(err)
			} else {
				failsAs(t, err, cloud.Expired)
			}
			equal(t, actions(old), []string{"GetCallerIdentity ok", "CreateVpc RequestExpired"})
			equal(t, actions(renewed), tc.want)
		})
	}
}

func TestNoCredentials(t *testing.T) {
	sim := ec2sim.New(ec2sim.Conditions{})
	serve(t, sim)
	_, err := connectShared("").Identity(ctx)
	failsAs(t, err, cloud.NoCredentials)
	failsSaying(t, err, "no AWS credentials were found")
	equal(t, sim.Calls(), nil)
}

func TestAnSSOLoginThatHasEnded(t *testing.T) {
	t.Setenv("HOME", t.TempDir()) // which holds the token cache
	serve(t, http.NotFoundHandler())
	sharedFile(t, configFile,
		"[default]\nsso_start_url = https://sso.invalid\nsso_region = us-west-2\nsso_account_id = "+
			"1\nsso_role_name = r\n")
	failsAs(t, errorOf(connectShared("").Identity(ctx)), cloud.Expired)
}

const roleProfile = "[profile role]\nrole_arn = arn:aws:iam::123456789012:role/r\n"

func TestRolesAreAssumedAtTheEndpoint(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "SOURCE"))
	sharedFile(t, "TOKEN", "token")
	for _, source := range []string{"source_profile = default", "web_identity_token_file = " + os.Getenv("TOKEN")} {
		sharedFile(t, configFile, roleProfile+source)
		serve(t,
			byKey(map[string]*ec2sim.Sim{"ROLE": ec2sim.New(ec2sim.Conditions{})},
				func(w http.ResponseWriter, req *http.Request) {
					fmt.Fprintf(w,
						`<%[1]sResponse><%[1]sResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
				<SecretAccessKey>s</SecretAccessKey>
				<SessionToken>t</SessionToken><Expiration>2999-01-01T00:00:00Z</Expiration>
				</Credentials></%[1]sResult></%[1]sResponse>`, req.FormValue(
							"Action"))
				}))
		equal(t, must(connectShared("role").Identity(ctx)).Account, "123456789012")
	}
}

func TestAHitchAtSTSIsNotABadLogin(t *testing.T) {
	answer := func(status int, code string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			fmt.Fprintf(w, "<ErrorResponse><Error><Code>%s</Code></Error></ErrorResponse>", code)
		}
	}
	for name, tc := range map[string]struct {
		sts  http.HandlerFunc
		want cloud.ErrorKind
	}{
		"connection lost": {
			func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, cloud.Unreachable,
		},
		"server error": {answer(503, "ServiceUnavailable"), cloud.Unreachable},
		"throttled":    {answer(400, "Throttling"), cloud.Throttled},
		"expired":      {answer(403, "ExpiredToken"), cloud.Expired},
		"denied":       {answer(403, "AccessDenied"), cloud.NoCredentials},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("AWS_MAX_ATTEMPTS", "1") // the SDK's own client for the role would take seconds to give up
			sharedFile(t, credentialsFile, keysFor("default", "SOURCE"))
			sharedFile(t, configFile, roleProfile+"source_profile = default")
			serve(t, tc.sts)
			failsAs(t, errorOf(connectShared("role").CreateVPC(ctx, "10.0.0.0/16", ours)), tc.want)
		})
	}
}

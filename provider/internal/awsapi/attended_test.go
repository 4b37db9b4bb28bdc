package awsapi

import (
	"context"
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/prompt"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	mfaProfile = roleProfile + "source_profile = default\nmfa_serial = arn:aws:iam::123456789012:mfa/phone\n"
	goodCode   = "123456"
)

// typist gives each of its codes in turn, and then declines.
type typist struct {
	prompt.Nobody
	codes []string
	again []bool
}

func (u *typist) Code(challenge prompt.Challenge) (string, error) {
	u.again = append(u.again, challenge.Again)
	if len(u.again) > len(u.codes) {
		return "", prompt.ErrDeclined
	}
	return u.codes[len(u.again)-1], nil
}

// serveRole has STS give out the key of a simulated account, for the right code.
func serveRole(t *testing.T, account ec2sim.Conditions) {
	sims := map[string]*ec2sim.Sim{"ROLE": ec2sim.New(account)}
	serve(t, byKey(sims, func(w http.ResponseWriter, req *http.Request) {
		if req.FormValue("TokenCode") != goodCode || req.FormValue("DurationSeconds") != "3600" {
			w.WriteHeader(http.StatusForbidden)
			fmt.Fprint(w, `<ErrorResponse><Error><Code>AccessDenied</Code><Message>MultiFactorAuthentication failed `+
				`with invalid MFA one time pass code.</Message></Error></ErrorResponse>`)
			return
		}
		fmt.Fprintf(w, `<AssumeRoleResponse><AssumeRoleResult><Credentials><AccessKeyId>ROLE</AccessKeyId>
			<SecretAccessKey>s</SecretAccessKey><SessionToken>t</SessionToken><Expiration>%s</Expiration>
			</Credentials></AssumeRoleResult></AssumeRoleResponse>`, time.Now().Add(time.Hour).Format(time.RFC3339))
	}))
}

// crowd makes calls in several regions at once, as a command does, and returns the last one's error.
func crowd(ctx context.Context, profile string) error {
	connector, errs := NewConnector("", nil), make([]error, 9)
	var calls sync.WaitGroup
	for i := range errs {
		region := []string{"us-west-2", "us-east-1", "eu-west-1"}[i%3]
		calls.Go(func() { _, errs[i] = must(connector.Connect(ctx, profile, region)).Identity(ctx) })
	}
	calls.Wait()
	return errs[len(errs)-1]
}

func TestACodeIsAskedForOnce(t *testing.T) {
	for name, tc := range map[string]struct {
		account ec2sim.Conditions
		codes   []string
		again   []bool
		failure string
	}{
		"right":            {codes: []string{goodCode}, again: []bool{false}},
		"wrong at first":   {codes: []string{"000000", goodCode}, again: []bool{false, true}},
		"wrong throughout": {codes: []string{"1", "2", "3"}, again: []bool{false, true, true}, failure: "refused"},
		"declined":         {again: []bool{false}, failure: "none was given"},
		"keys rejected":    {ec2sim.Conditions{Expired: true}, []string{goodCode}, []bool{false}, "ExpiredToken"},
	} {
		t.Run(name, func(t *testing.T) {
			sharedFile(t, credentialsFile, keysFor("default", "SOURCE"))
			sharedFile(t, configFile, mfaProfile)
			serveRole(t, tc.account)
			user := &typist{codes: tc.codes}
			if err := crowd(prompt.With(ctx, user), "role"); tc.failure == "" {
				check(err)
			} else {
				failsSaying(t, err, tc.failure)
			}
			equal(t, user.again, tc.again)
		})
	}
}

func TestAnOptionalLookupIsNotWorthACode(t *testing.T) {
	sharedFile(t, credentialsFile, keysFor("default", "SOURCE"))
	sharedFile(t, configFile, mfaProfile)
	serveRole(t, ec2sim.Conditions{})
	user, connector := &typist{codes: []string{goodCode}}, NewConnector("", nil)
	patient := prompt.With(ctx, user)
	hurried, cancel := context.WithTimeout(patient, wait.OptionalLimit)
	defer cancel()
	failsSaying(t, errorOf(connector.Connect(hurried, "role", testRegion)), "needs an MFA code")
	equal(t, user.again, nil)
	must(must(connector.Connect(patient, "role", testRegion)).Identity(ctx)) // the code outlasts who gave it
}

func TestAHelperRunsOnceForACrowd(t *testing.T) {
	const keys = `echo '{"Version": 1, "AccessKeyId": "%s", "SecretAccessKey": "hush"}'`
	for name, tc := range map[string]struct {
		script, profile, failure string
		account                  ec2sim.Conditions
	}{
		"it works":           {script: fmt.Sprintf(keys, "ROLE")},
		"under a role":       {script: fmt.Sprintf(keys, "SOURCE"), profile: "role"},
		"it fails":           {script: "echo token expired >&2; exit 4", failure: "(exit status 4): token expired"},
		"it prints its keys": {script: "echo SecretAccessKey=hush", failure: "printed no JSON"},
		"its keys are stale": {fmt.Sprintf(keys, "ROLE"), "", "ExpiredToken", ec2sim.Conditions{Expired: true}},
	} {
		t.Run(name, func(t *testing.T) {
			runs := filepath.Join(t.TempDir(), "runs")
			sharedFile(t, "HELPER", "echo >>"+runs+"\n"+tc.script)
			sharedFile(t, configFile, "[default]\ncredential_process = sh $HELPER\n"+mfaProfile)
			serveRole(t, tc.account)
			err := crowd(prompt.With(ctx, &typist{codes: []string{goodCode}}), tc.profile)
			if tc.failure == "" {
				check(err)
			} else {
				failsSaying(t, err, tc.failure)
				equal(t, strings.Contains(err.Error(), "hush"), false)
			}
			equal(t, len(must(os.ReadFile(runs))), 1)
		})
	}
}

func TestAWSLogin(t *testing.T) {
	const session, renew = "arn:aws:iam::123456789012:user/dev", "Sign in again with: aws login --profile dev"
	cache, sim := t.TempDir(), ec2sim.New(ec2sim.Conditions{})
	serve(t, byKey(map[string]*ec2sim.Sim{"CONSOLE": sim}, http.NotFound))
	t.Setenv("AWS_ENDPOINT_URL_SIGNIN", os.Getenv("AWS_ENDPOINT_URL"))
	t.Setenv("AWS_LOGIN_CACHE_DIRECTORY", cache)
	sharedFile(t, configFile, "[profile dev]\nlogin_session = "+session+"\n"+roleProfile+"source_profile = dev\n")
	_, err := connectShared("dev").Identity(ctx)
	failsAs(t, err, cloud.Expired)
	equal(t, cloud.AdviceOf(err), renew)
	_, err = NewConnector("", nil).Connect(ctx, "role", testRegion)
	failsSaying(t, err, "credential_process = aws configure export-credentials --profile dev")

	token := `{"accessToken": {"accessKeyId": "CONSOLE", "secretAccessKey": "s", "sessionToken": "t", "accountId": "1",
		"expiresAt": "2999-01-01T00:00:00Z"}, "tokenType": "t", "refreshToken": "r", "clientId": "c", "dpopKey": "k"}`
	check(os.WriteFile(fmt.Sprintf("%s/%x.json", cache, sha256.Sum256([]byte(session))), []byte(token), 0o600))
	s := connectShared("dev")
	must(s.Identity(ctx))
	sim.Set(func(c *ec2sim.Conditions) { c.Expired = true })
	equal(t, cloud.AdviceOf(errorOf(s.Identity(ctx))), renew)
}

func TestTheAddressLookupTrustsTheBundle(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "198.51.100.7")
	}))
	defer server.Close()
	lookUp := func() error {
		return errorOf(must(NewConnector(server.URL, nil).Connect(ctx, "", testRegion)).CallerAddress(ctx))
	}
	failsSaying(t, lookUp(), "certificate")
	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
	sharedFile(t, "BUNDLE", string(bundle))
	sharedFile(t, configFile, "[default]\nca_bundle = "+os.Getenv("BUNDLE"))
	check(lookUp())
	sharedFile(t, configFile, "")
	t.Setenv("AWS_CA_BUNDLE", os.Getenv("BUNDLE"))
	check(lookUp())
}

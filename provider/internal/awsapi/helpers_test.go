package awsapi

import (
	"context"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/spec"
)

const (
	configFile      = "AWS_CONFIG_FILE"
	credentialsFile = "AWS_SHARED_CREDENTIALS_FILE"

	testRegion = "us-west-2"
	testZone   = "us-west-2a"
	testKey    = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA test"
)

var (
	ctx  = context.Background()
	ours = cloud.Tags{cloud.TagID: "abc"}
)

// TestMain cuts the tests off from the developer's AWS setup. Its proxy turns
// away whatever is not meant for loopback, so that not even a bug can reach AWS.
func TestMain(m *testing.M) {
	for _, variable := range os.Environ() {
		name, _, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "AWS_") || strings.HasSuffix(strings.ToUpper(name), "_PROXY") {
			os.Unsetenv(name)
		}
	}
	proxy := httptest.NewServer(http.NotFoundHandler())
	defer proxy.Close()
	for name, value := range map[string]string{
		"HTTP_PROXY": proxy.URL, "HTTPS_PROXY": proxy.URL,
		"AWS_EC2_METADATA_DISABLED": "true", configFile: os.DevNull, credentialsFile: os.DevNull,
	} {
		os.Setenv(name, value)
	}
	m.Run()
}

// must is for calls that only set the scene.
func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func failsAs(t *testing.T, err error, want cloud.ErrorKind) {
	t.Helper()
	if err == nil || cloud.KindOf(err) != want {
		t.Errorf("got %v, of kind %d; want a failure of kind %d", err, cloud.KindOf(err), want)
	}
}

func failsSaying(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want a failure that says %q", err, want)
	}
}

// handlerTransport answers in process, so that it works on a fake clock.
type handlerTransport http.HandlerFunc

func (h handlerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	h(recorder, req)
	return recorder.Result(), nil
}

func through(transport http.RoundTripper, region string) *session {
	return must(NewSealedConnector(transport, region, nil).Connect(ctx, "", "")).(*session)
}

func refusal(status int, code, message string) handlerTransport {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = w.Write([]byte("<Response><Errors><Error><Code>" + code + "</Code><Message>" + message +
			"</Message></Error></Errors></Response>"))
	}
}

// serve makes a loopback server the endpoint of every connector that reads the environment.
func serve(t *testing.T, handler http.Handler) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	t.Setenv("AWS_ENDPOINT_URL", server.URL)
	return server
}

// sharedFile points the variable at a new file with that content.
func sharedFile(t *testing.T, variable, content string) {
	t.Setenv(variable, filepath.Join(t.TempDir(), "file"))
	rewrite(variable, content)
}

func rewrite(variable, content string) {
	check(os.WriteFile(os.Getenv(variable), []byte(content), 0o600))
}

func keysFor(profile, id string) string {
	return "[" + profile + "]\naws_access_key_id = " + id + "\naws_secret_access_key = secret-of-" + id +
		"\naws_session_token = token-of-" + id + "\n"
}

func connectShared(profile string) *session {
	return must(NewConnector("", nil).Connect(ctx, profile, testRegion)).(*session)
}

// account is a session on a simulator of its own.
type account struct {
	*session
	sim *ec2sim.Sim
}

func newAccount(c ec2sim.Conditions) account {
	sim := ec2sim.New(c)
	return account{through(sim, testRegion), sim}
}

// failing makes the first few calls of an action suffer the fault.
func failing(action string, times int32, fault ec2sim.Fault) ec2sim.Conditions {
	var calls atomic.Int32
	return ec2sim.Conditions{Intercept: func(call ec2sim.Call) ec2sim.Fault {
		if call.Action == action && calls.Add(1) <= times {
			return fault
		}
		return ec2sim.Fault{}
	}}
}

func (a account) sent(action string) []ec2sim.Call {
	return slices.DeleteFunc(a.sim.Calls(), func(call ec2sim.Call) bool { return call.Action != action })
}

// sentLast returns those parameters of an action's latest call that start with any of the prefixes.
func (a account) sentLast(action string, prefixes ...string) map[string]string {
	calls, params := a.sent(action), map[string]string{}
	for name, values := range calls[len(calls)-1].Params {
		if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) }) {
			params[name] = values[0]
		}
	}
	return params
}

// arrange makes a call behind the session's back, from a query string.
func (a account) arrange(action, query string) {
	must(a.sim.Do(testRegion, action, must(url.ParseQuery(query))))
}

func (a account) vpc() string { return must(a.CreateVPC(ctx, "10.0.0.0/16", ours)).ID }

func (a account) subnet(vpc string) string {
	return must(a.CreateSubnet(ctx, vpc, "10.0.0.0/20", cloud.InZone(testZone), ours)).ID
}

// launchable builds what one m5.xlarge needs, and returns the request for it.
func (a account) launchable() cloud.Launch {
	vpc := a.vpc()
	must(a.ImportKey(ctx, "key", testKey, ours))
	return cloud.Launch{
		Token:    "token",
		Count:    1,
		Type:     "m5.xlarge",
		Image:    must(a.SystemImage(ctx, spec.Ubuntu2404, spec.X86)),
		RootGiB:  64,
		Subnet:   a.subnet(vpc),
		Group:    must(a.CreateGroup(ctx, vpc, "group", ours)).ID,
		KeyName:  "key",
		Tags:     ours,
		PartTags: ours,
	}
}

func (a account) one(kind cloud.Kind) cloud.Resource {
	return must(a.Find(ctx, cloud.Query{Kind: kind, Environment: ours[cloud.TagID]}))[0]
}

func ids(resources []cloud.Resource) []string {
	return convert(resources, func(res cloud.Resource) string { return res.ID })
}

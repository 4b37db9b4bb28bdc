package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// useHelper gives the profile "vault" a credential_process that asks for a code on the terminal.
func (r *rig) useHelper() {
	const helper = `printf 'Vault code: ' >/dev/tty; read -r code </dev/tty; [ "$code" = 42 ] || exit 9
echo '{"Version": 1, "AccessKeyId": "key", "SecretAccessKey": "secret"}'`
	check(os.WriteFile(filepath.Join(r.dir, "helper"), []byte(helper), 0o600))
	check(os.WriteFile(filepath.Join(r.dir, "aws"), []byte("[profile vault]\ncredential_process = sh helper\n"), 0o600))
	r.env = append(r.env, "AWS_CONFIG_FILE=aws")
}

func TestTheUIStepsAsideForACredentialHelper(t *testing.T) {
	r := newRig(t)
	r.useHelper()
	ui := r.openTerminal("zonedeck --profile vault")
	ui.shows("Vault code:")
	ui.press("42\r", "123456789012", "Instance types")
	ui.press("q")
	ui.leaves(0)
}

func TestAnInterruptAtTheHelperSparesTheUI(t *testing.T) {
	r := newRig(t)
	r.useHelper()
	ui := r.openTerminal("zonedeck --profile vault")
	ui.shows("Vault code:")
	ui.press("\x03", "Matrix", "interrupt")
	ui.press("q")
	ui.leaves(0)
}

func TestSSHIsNotOpenedToAProxy(t *testing.T) {
	r := newRig(t)
	const proxyAddress = "198.51.100.80"
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, proxyAddress)
	}))
	defer proxy.Close()
	// Go takes no proxy for 127.0.0.1 or localhost, but does for another spelling.
	const plan = `ZONEDECK_CHECKIP_URL=${ZONEDECK_CHECKIP_URL/127.0.0.1/LocalHost} zonedeck plan --type m5.large`
	r.env = append(r.env, "HTTP_PROXY="+proxy.URL)
	if got := r.run(plan); strings.Contains(got, proxyAddress) || !strings.Contains(got, "/32") {
		t.Errorf("SSH should be open to the caller alone:\n%s", got)
	}
	r.env = append(r.env, "ZONEDECK_CHECKIP_URL=http://127.0.0.1:1")
	refused := r.start(plan)
	refused.exits(3)
	refused.says("was not used")
	refused.says("network.ingress")
}

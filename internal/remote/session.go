package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// Plugin is AWS's program that carries a Session Manager session.
const Plugin = "session-manager-plugin"

// ErrNoPlugin means that no session can be carried from this computer.
var ErrNoPlugin = errors.New("there is no " + Plugin + " on the PATH, which ssh.via: ssm needs; install it: " +
	"https://docs.aws.amazon.com/systems-manager/latest/userguide/session-manager-working-with-install-plugin.html")

// FindPlugin returns the plugin's path, or ErrNoPlugin.
func FindPlugin() (string, error) {
	path, err := exec.LookPath(Plugin)
	if err != nil {
		return "", ErrNoPlugin
	}
	return path, nil
}

// Carry has the plugin join a session to the streams, until either side closes or ctx ends.
func Carry(ctx context.Context, session cloud.Session, stdin io.Reader, stdout, stderr io.Writer) error {
	const variable = "AWS_SSM_START_SESSION_RESPONSE"
	response := session.Response
	if readsEnvironment(ctx) {
		response = variable // which keeps the token out of ps
	}
	plugin := exec.CommandContext(ctx, Plugin,
		response, session.Region, "StartSession", session.Profile, session.Request, session.Endpoint)
	plugin.Env = append(os.Environ(), variable+"="+session.Response)
	plugin.Stdin, plugin.Stdout, plugin.Stderr = stdin, stdout, stderr
	return plugin.Run()
}

// readsEnvironment reports whether the plugin is newer than 1.2.497.0.
func readsEnvironment(ctx context.Context) bool {
	printed, _ := exec.CommandContext(ctx, Plugin, "--version").Output() // a failure shows when it is run for good
	var major, minor, build int
	_, _ = fmt.Sscanf(string(printed), "%d.%d.%d", &major, &minor, &build)
	return slices.Compare([]int{major, minor, build}, []int{1, 2, 497}) > 0
}

package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	// sshdStartsWithin is how long after a launch it is worth waiting for sshd, and sshdWait how long one wait lasts.
	sshdStartsWithin = 10 * time.Minute
	sshdWait         = 2 * time.Minute
	// sshCannotConnect is ssh's own exit code, as opposed to the remote command's.
	sshCannotConnect = 255
)

// sshOption is a line of ssh_config, or the argument of -o.
type sshOption struct{ name, value string }

// Shell is the way to one node through the user's own ssh.
type Shell struct {
	Node record.Node
	// Notice, if set, is something to tell the user before connecting.
	Notice  string
	env     string
	ownKey  bool // the key is one that zonedeck made
	options []sshOption
}

// Shell works out how to reach a node, by name, ID, pool or number; an empty one means the first.
// It checks the addresses with AWS if it can do so quickly.
func (e *Engine) Shell(ctx context.Context, profile, name, node string) (Shell, error) {
	rec, err := e.reachable(ctx, profile, name)
	if err != nil {
		return Shell{}, err
	}
	chosen, err := pickNode(rec, node)
	if err != nil {
		return Shell{}, err
	}
	return e.shellTo(rec, chosen)
}

// SSHConfig returns a Host entry for each running node, for editors, scp and rsync.
func (e *Engine) SSHConfig(ctx context.Context, profile, name string) (string, error) {
	rec, err := e.reachable(ctx, profile, name)
	if err != nil {
		return "", err
	}
	first, err := pickNode(rec, "")
	if err != nil {
		return "", err
	}
	var entries []string
	for _, node := range rec.Nodes {
		if node.State != cloud.Ready && node.ID != first.ID {
			continue
		}
		shell, err := e.shellTo(rec, node)
		if err != nil {
			return "", err
		}
		entry := "Host " + name + "-" + node.Name
		if node.ID == first.ID {
			if entry += " " + name; shell.Notice != "" {
				entry = "# " + text.Line(shell.Notice) + "\n" + entry
			}
		}
		entry += "\n  HostName " + shell.address()
		for _, option := range shell.options {
			entry += "\n  " + option.name + " " + option.value
		}
		entries = append(entries, entry+"\n")
	}
	return strings.Join(entries, "\n"), nil
}

func (e *Engine) reachable(ctx context.Context, profile, name string) (*record.Record, error) {
	ctx, cancel := context.WithTimeout(ctx, optionalLimit)
	defer cancel()
	s, err := e.Refresh(ctx, profile, name)
	switch {
	case s.ID == "":
		return nil, err
	case s.Goal == record.Down && len(s.LiveNodes()) == 0: // a machine that refused termination may hold someone's work
		return nil, goneError(&s.Record)
	}
	return &s.Record, nil // with no credentials the recorded addresses will do, since the host key is checked
}

// ErrNoSuchNode is inside the error for a node's name that matches none.
var ErrNoSuchNode = errors.New("no node")

// pickNode prefers, where it has the choice, a node that is running.
func pickNode(rec *record.Record, wanted string) (record.Node, error) {
	var names []string
	var matches []record.Node
	for _, node := range rec.Nodes {
		if !slices.Contains(names, node.Name) { // a lost node and its replacement share a name, and so a number
			names = append(names, node.Name)
		}
		if slices.Contains([]string{"", node.Name, node.ID, node.Pool, fmt.Sprint(slices.Index(names, node.Name) + 1)}, wanted) {
			matches = append(matches, node)
		}
	}
	switch {
	case len(names) == 0:
		return record.Node{}, fmt.Errorf("%s has no machines; see: zonedeck describe %[1]s", rec.Name)
	case len(matches) == 0:
		return record.Node{}, errorf(Usage, "%s has %w %q; it has %s", rec.Name, ErrNoSuchNode, wanted, text.And(text.Few(names, 8)))
	}
	return matches[max(0, slices.IndexFunc(matches, func(n record.Node) bool { return n.State == cloud.Ready }))], nil
}

func (e *Engine) shellTo(rec *record.Record, node record.Node) (Shell, error) {
	switch node.State {
	case cloud.Ready:
	case cloud.Stopped, cloud.Stopping:
		return Shell{}, fmt.Errorf("%s is %s; start it with: zonedeck start %s", node.Name, node.State, rec.Name)
	default:
		return Shell{}, fmt.Errorf("%s is %s; see: zonedeck describe %s", node.Name, node.State, rec.Name)
	}
	knownHosts, err := sshPath(filepath.Join(e.keyDir(rec.ID), "known_hosts"))
	if err := cmp.Or(err, os.MkdirAll(e.keyDir(rec.ID), 0o700)); err != nil {
		return Shell{}, err
	}
	shell := Shell{Node: node, env: rec.Name, options: []sshOption{
		{"User", node.User}, {"UserKnownHostsFile", knownHosts}, {"StrictHostKeyChecking", "accept-new"},
		{"HostKeyAlias", node.ID}, // addresses are reused, and change on start
		{"ServerAliveInterval", "30"},
	}}
	if err := e.addIdentity(&shell, rec); err != nil {
		return Shell{}, err
	}
	if node.PublicIP != "" {
		return shell, nil
	}
	i := slices.IndexFunc(rec.Nodes, func(n record.Node) bool { return n.State == cloud.Ready && n.PublicIP != "" })
	if i < 0 {
		return Shell{}, fmt.Errorf("%s is private, and %s has no running public machine to jump through; create it with a small public pool too", node.Name, rec.Name)
	}
	jump, err := e.shellTo(rec, rec.Nodes[i])
	// ProxyJump would not pass on the key or the known hosts. ssh expands % once more on the way.
	proxy := shellquote.Join(append([]string{"ssh"}, jump.args([]string{"-o", "ConnectTimeout=10", "-W", node.PrivateIP + ":22"}, nil)...)...)
	shell.options = append(shell.options, sshOption{"ProxyCommand", strings.ReplaceAll(proxy, "%", "%%")})
	return shell, err
}

func (e *Engine) addIdentity(shell *Shell, rec *record.Record) error {
	own, key := rec.Plan.Spec.SSH, e.keyPath(rec.ID)
	if own.PrivateKey != "" {
		key = expandHome(own.PrivateKey)
	}
	if _, err := os.Stat(key); err != nil {
		switch {
		case own.PrivateKey != "":
			shell.Notice = fmt.Sprintf("The private key that the file names, %q, is not there, so ssh can only try your own. Add the key to your agent with ssh-add.", key)
		case own.KeyName == "":
			shell.Notice = fmt.Sprintf("The private key of %s is not on this computer, so ssh can only try your own. If zonedeck made one, copy it to %s.", rec.Name, key)
		}
		return nil
	}
	shell.ownKey = own.PrivateKey == ""
	path, err := sshPath(key)
	shell.options = append(shell.options, sshOption{"IdentityFile", path}, sshOption{"IdentitiesOnly", "yes"})
	return err
}

// sshPath quotes a path so that ssh takes it as it is.
func sshPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if strings.Contains(path, "${") || strings.ContainsAny(path, "\n\r") {
		return "", fmt.Errorf("ssh cannot be given the path %q, as it would expand or split it; move it", path)
	}
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%").Replace(path) + `"`, err
}

func (s Shell) address() string { return cmp.Or(s.Node.PublicIP, s.Node.PrivateIP) }

func (s Shell) args(flags, command []string) []string {
	args := slices.Clone(flags)
	for _, option := range s.options {
		args = append(args, "-o", option.name+"="+option.value)
	}
	return append(append(args, "--", s.address()), command...)
}

// Command runs ssh with a remote command or, with none, a shell. The caller connects its streams.
func (s Shell) Command(command []string) *exec.Cmd {
	return exec.Command("ssh", s.args(nil, command)...)
}

// CommandLine is Command as one would type it.
func (s Shell) CommandLine(command []string) string {
	return shellquote.Join(s.Command(command).Args...)
}

// AwaitSSHD waits for a machine that has only just started to accept a login,
// and calls waiting once if it does not at first. It runs nothing but true.
func (s Shell) AwaitSSHD(ctx context.Context, waiting func()) error {
	if _, err := exec.LookPath("ssh"); err != nil {
		return errors.New("there is no ssh on the PATH; install an OpenSSH client")
	}
	if time.Since(s.Node.Launched) > sshdStartsWithin {
		return nil
	}
	pace, deadline := wait.NewBackoff("sshd", 2*time.Second, 5*time.Second), time.Now().Add(sshdWait)
	for first := true; ; first = false {
		probe := exec.CommandContext(ctx, "ssh", s.args([]string{"-o", "BatchMode=yes", "-o", "ConnectTimeout=5"}, []string{"true"})...)
		probe.WaitDelay = time.Second
		output, _ := probe.CombinedOutput()
		// A refused key means that sshd is up. Our own key is only installed a little later, but the user's may just need its passphrase.
		refused := strings.Contains(string(output), "Permission denied") && (!s.ownKey || time.Since(s.Node.Launched) > sshdWait)
		switch {
		case ctx.Err() != nil:
			return outcome.Wrap(Interrupted, errInterrupted)
		case probe.ProcessState.ExitCode() != sshCannotConnect || refused:
			return nil
		case time.Now().After(deadline):
			return fmt.Errorf("%s did not accept a connection in %s: %s\nIf your address has changed, run: zonedeck allow-me %s\nFor its boot log: zonedeck console %[4]s",
				s.Node.Name, text.Span(sshdWait), text.Line(string(output)), s.env)
		case first:
			waiting()
		}
		if pace.Wait(ctx) != nil {
			return outcome.Wrap(Interrupted, errInterrupted)
		}
	}
}

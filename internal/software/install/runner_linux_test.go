package install_test

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// gated is a script that notes its start, says so, and goes on once the test lets it.
const gated = "echo start >>ran; echo at the gate; until [ -e gate ]; do sleep 0.05; done; echo end >>ran"

func plainBox(t *testing.T) (*box, install.Node) {
	t.Parallel()
	b := newBox(t, spec.Debian13, spec.X86)
	return b, nodeOf("main-1", "i-1", plainType, b)
}

// atTheGate calls do the first time that a gated script waits.
func atTheGate(do func()) func(install.Change) {
	once := sync.OnceFunc(do)
	return func(change install.Change) {
		if change.Line == "at the gate" {
			once()
		}
	}
}

func TestScriptsRunOnceAndOnlyWhatIsNewOrFailedRunsAgain(t *testing.T) {
	b, node := plainBox(t)
	wish := scripts("echo a >>ran", "echo b >>ran; echo one; printf two; exit 7", "echo c >>ran")
	_, err := run(t, planFor(t, wish), node)
	equal(t, "script:b failed on main-1: it exited with 7\n  | one\n  | two", fmt.Sprint(err))

	wish.Scripts[1].ContinueOnError = true
	passes(t, succeeds(t, planFor(t, wish), node), "main-1", "a kept", "b ignored", "c done")
	wish.Scripts[0].Run = "echo A >>ran"
	succeeds(t, planFor(t, wish), node)
	equal(t, "a b b c A b", strings.Join(strings.Fields(b.read("home/ada/ran")), " "))
	has(t, b.calls(), "runuser --user ada", "cloud-init status --wait")
}

func TestAScriptsTextAndVariablesArriveAsTheyAre(t *testing.T) {
	b, node := plainBox(t)
	const value = "it's $(touch ran) `touch ran` ~ \"\\\n#"
	wish := scripts("\uFEFF#!/bin/sh\r\nprintf '%s %s' \"$ZONEDECK_NODE\" \"$VALUE\" >out\r\n",
		"", "false\necho on >ran")
	wish.Scripts[0].Env = map[string]string{"VALUE": value}
	wish.Scripts[1].URL = "https://example.invalid/a?b='c'"
	wish.Scripts[1].Checksum = fmt.Sprintf("sha256:%x", sha256.Sum256([]byte("echo fetched\n")))
	_, err := run(t, planFor(t, wish), node)
	equal(t, "script:c", onlyFailure(t, err).Part)
	equal(t, "main-1 "+value, b.read("home/ada/out", "home/ada/ran"))

	wish.Scripts[1].Checksum = "sha256:" + strings.Repeat("0", 64)
	_, err = run(t, planFor(t, wish), node)
	has(t, fmt.Sprint(err), "script:b", "does not have the checksum")
}

func TestHolodecksScriptsFindItsFunctions(t *testing.T) {
	b, node := plainBox(t)
	wish := scripts("#!/bin/ignored\nholodeck_log INFO x y\nholodeck_retry 2 x echo $HOLODECK_OS_FAMILY >out")
	wish.Defaults = spec.HolodeckDefaults
	succeeds(t, planFor(t, wish), node)
	equal(t, "debian\n", b.read("home/ada/out"))
}

func TestAStepEndsAtItsLimitWhichPatienceScales(t *testing.T) {
	_, node := plainBox(t)
	wish := scripts("sleep 600")
	wish.Scripts[0].Timeout = spec.Duration(10 * time.Second)
	err := install.Run(t.Context(), planFor(t, wish), []install.Node{node}, install.Options{Patience: 0.2})
	equal(t, "it took longer than its limit of 2 seconds", onlyFailure(t, err).Reason)
}

func TestTheRunnerOutlivesZonedeckAndItsConnections(t *testing.T) {
	b, node := plainBox(t)
	var log bytes.Buffer
	node.Log = &log
	plan := planFor(t, scripts(gated))
	ctx, leave := context.WithCancel(t.Context())
	err := install.Run(ctx, plan, []install.Node{node}, install.Options{Report: atTheGate(leave)})
	equal(t, true, errors.Is(err, context.Canceled))

	first, drop := context.WithCancel(t.Context())
	node.LogOffset = int64(log.Len())
	node.Machine = machineFunc(func(ctx context.Context, command string, in io.Reader, out io.Writer) error {
		if first.Err() != nil {
			b.write("home/ada/gate", "")
			return b.Run(ctx, command, in, out, nil)
		}
		return &remote.ConnectError{Detail: fmt.Sprint(b.Run(first, command, in, out, nil))}
	})
	must(t, install.Run(t.Context(), plan, []install.Node{node}, install.Options{Report: atTheGate(drop)}))
	equal(t, "start\nend\n", b.read("home/ada/ran"))

	var whole bytes.Buffer
	must(t, install.Log(t.Context(), b, &whole, 0, true))
	equal(t, b.read("var/log/zonedeck-install.log"), whole.String())
	equal(t, whole.String(), log.String())
}

func TestStopEndsTheScript(t *testing.T) {
	b, node := plainBox(t)
	ctx, cancel := context.WithCancel(t.Context())
	options := install.Options{Report: atTheGate(cancel), StopOnCancel: true}
	err := install.Run(ctx, planFor(t, scripts("echo $$ >pid; "+gated)), []install.Node{node}, options)
	equal(t, true, errors.Is(err, context.Canceled))
	has(t, b.read("var/log/zonedeck-install.log"), " stopped ")
	state, _ := os.ReadFile("/proc/" + strings.TrimSpace(b.read("home/ada/pid")) + "/status")
	has(t, string(state), "!sleeping", "!running")
}

func TestARebootRepeatsOnlyTheStepThatItCutShort(t *testing.T) {
	b, node := plainBox(t)
	reboot := atTheGate(func() {
		pid, err := strconv.Atoi(strings.TrimSpace(b.read("sim/pid")))
		must(t, errors.Join(err, syscall.Kill(pid, syscall.SIGTERM)))
	})
	report := func(change install.Change) {
		reboot(change)
		if change.State == software.Rebooting {
			b.write("home/ada/gate", "")
		}
	}
	// The last is told of a shutdown before it ends, as a script that calls reboot is.
	plan := planFor(t, scripts("echo a >>ran", gated, `kill $(<"$ZONEDECK_ROOT/sim/pid"); sleep 0.2; echo c >>ran`))
	must(t, install.Run(t.Context(), plan, []install.Node{node}, install.Options{Report: report}))
	equal(t, "a\nstart\nstart\nend\nc\n", b.read("home/ada/ran"))
}

// BenchmarkOverhead times a whole run of one script that does nothing, less ssh and systemd.
func BenchmarkOverhead(b *testing.B) {
	machine := newBox(b, spec.Debian13, spec.X86)
	for n := 0; b.Loop(); n++ {
		succeeds(b, planFor(b, scripts(fmt.Sprint(": ", n))), nodeOf("main-1", "i-1", plainType, machine))
	}
}

func documents(t *testing.T, text string) (all []map[string]any) {
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document map[string]any
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return all
		}
		must(t, err)
		all = append(all, document)
	}
}

func TestWorkersJoinAndFollowReplacements(t *testing.T) {
	t.Parallel()
	workers := poolOf("work", plainType)
	workers.Labels = map[string]string{"team": "ml"}
	gates := []string{"DynamicResourceAllocation=true"}
	wish := spec.Software{Kubernetes: &spec.Kubernetes{Version: "1.33", FeatureGates: gates}}
	plan, _, err := software.Resolve(wish, software.Facts{
		Pools: []software.PoolFacts{poolOf("control", plainType), workers}, Networks: []string{"10.244.0.0/16"},
	})
	must(t, err)
	lead, worker := newBox(t, spec.Debian13, spec.X86), newBox(t, spec.Debian13, spec.X86)
	nodes := []install.Node{nodeOf("control-1", "i-1", plainType, lead), nodeOf("work-1", "i-2", plainType, worker)}
	succeeds(t, plan, nodes...)
	has(t, fmt.Sprint(documents(t, lead.read("sim/init.yaml"))), "kubernetesVersion:v1.33.4", "podSubnet:172.29.0.0/16",
		"name:runtime-config value:resource.k8s.io/v1beta1=true", "featureGates:map[DynamicResourceAllocation:true]")
	has(t, fmt.Sprint(documents(t, worker.read("sim/join.yaml"))), "token:secret.", "name:work-1",
		"zonedeck/machine=i-2")
	equal(t, "Network: 172.29.0.0/16\n", lead.read("sim/applied"))
	has(t, lead.calls(), "!secret.", "label node --overwrite work-1 node-role.kubernetes.io/worker=\n")
	has(t, worker.calls(), "!secret.", "label node work-1 --overwrite team=ml zonedeck/pool=work\n")
	equal(t, nil, append(lead.filesWith("secret."), worker.filesWith("secret.")...))

	worker = newBox(t, spec.Debian13, spec.X86)
	nodes[1] = nodeOf("work-1", "i-3", plainType, worker)
	passes(t, succeeds(t, plan, nodes...), "work-1", "kubernetes joining")
	has(t, lead.calls(), "kubeadm token create", "!kubeadm init",
		"delete node --selector kubernetes.io/hostname in (control-1,work-1),zonedeck/machine,zonedeck/machine "+
			"notin (i-1,i-3)")
	has(t, worker.calls(), "kubeadm join", "!kubeadm reset")

	lead = newBox(t, spec.Debian13, spec.X86)
	nodes[0] = nodeOf("control-1", "i-4", plainType, lead)
	succeeds(t, plan, nodes...)
	has(t, worker.calls(), "kubeadm reset", "kubeadm join")
	must(t, install.Forget(t.Context(), lead, "work-1"))
	has(t, lead.calls(), "delete node --ignore-not-found work-1")
}

func TestAnOldKubernetesGetsItsOwnConfigAndCannotBeChanged(t *testing.T) {
	b, node := plainBox(t)
	wish := spec.Software{Kubernetes: &spec.Kubernetes{Version: "1.29.0", FeatureGates: []string{"A=false"}}}
	succeeds(t, planFor(t, wish), node)
	has(t, fmt.Sprint(documents(t, b.read("sim/init.yaml"))), "v1beta3", "extraArgs:map[feature-gates:A=false]",
		"!timeouts")
	wish.Kubernetes.Version = "1.30"
	_, err := run(t, planFor(t, wish), node)
	has(t, fmt.Sprint(err), "built with other settings")
}

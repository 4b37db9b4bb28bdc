package formats_test

import (
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

const holodeckWithSoftware = holodeckHead + `spec:
  auth: {keyName: a, privateKey: b, publicKey: c}
  cluster:
    controlPlane: {dedicated: true, labels: {tier: system}}
    workers: {count: 2, labels: {nvidia.com/gpu.present: "true"}}
    highAvailability: {enabled: false, etcdTopology: stacked}
  kernel: {version: 6.8.0-1020-aws}
  nvidiaDriver: {install: true, source: package, branch: 570, package: {version: 580.105.08}}
  containerRuntime: {install: true, name: docker, version: "5:27.3.1-1~ubuntu.22.04~jammy"}
  nvidiaContainerToolkit: {install: true, enableCDI: true, package: {channel: stable, version: 1.17.3-1}}
  kubernetes:
    install: true
    Installer: kubeadm
    Version: v1.32.1
    calicoVersion: v3.31.5
    remoteAccess: true
    K8sFeatureGates: [DynamicResourceAllocation=true]
  customTemplates:
    - {name: Say hello, phase: pre-install, inline: "echo ${A}", timeout: 90, env: {A: b}, continueOnError: true}
`

var provision = formats.Overrides{Provision: true}

func TestHolodecksSoftware(t *testing.T) {
	f := parseWith(t, holodeckWithSoftware, provision)
	equal(t, spec.Software{
		Defaults:         spec.HolodeckDefaults,
		Kernel:           "6.8.0-1020-aws",
		NVIDIADriver:     &spec.Driver{Version: "580.105.08"},
		ContainerRuntime: &spec.Runtime{Name: spec.Docker, Version: "27.3.1"},
		ContainerToolkit: &spec.Toolkit{Version: "1.17.3", Channel: spec.StableChannel, CDI: new(true)},
		Kubernetes: &spec.Kubernetes{
			Version: "1.32.1", DedicatedControlPlane: true, NetworkPluginVersion: "3.31.5",
			FeatureGates: []string{"DynamicResourceAllocation=true"},
		},
		Scripts: []spec.Script{{
			Name: "Say-hello", Run: "echo ${A}", Phase: spec.PreInstall, Env: map[string]string{"A": "b"},
			Timeout: spec.Duration(90 * time.Second), ContinueOnError: true,
		}},
	}, f.Environment.Software)
	leaders, workers := f.Environment.Pools[0], f.Environment.Pools[1]
	equal(t, []spec.Role{spec.ControlPlane, spec.Worker}, []spec.Role{leaders.Role, workers.Role})
	equal(t, map[string]string{"tier": "system"}, leaders.Labels)
	equal(t, map[string]string{"nvidia.com/gpu.present": "true"}, workers.Labels)
	equal(t, nil, f.Warnings)
	equal(t, false, f.Withheld)

	written, warnings := marshal(t, f.Environment, spec.Holodeck)
	equal(t, nil, warnings)
	equal(t, f.Environment, parseWith(t, written, provision).Environment)
}

func TestADriversVersionMayBeItsBranch(t *testing.T) {
	f := parseWith(t, holodeckHead+"spec: {instance: {type: a.b}, nvidiaDriver: {install: true, version: 560}}",
		provision)
	equal(t, &spec.Driver{Branch: "560"}, f.Environment.Software.NVIDIADriver)
}

func TestHolodecksSoftwareWaitsForTheFlag(t *testing.T) {
	f := parse(t, holodeckWithSoftware)
	bare := parse(t, holodeckHead+"spec: {auth: {keyName: a, privateKey: b}, cluster: {workers: {count: 2}}}")
	equal(t, bare.Environment, f.Environment)
	equal(t, []string{"not applied without --provision: spec.kernel, spec.nvidiaDriver, spec.containerRuntime, " +
		"spec.nvidiaContainerToolkit, spec.kubernetes, spec.customTemplates"}, f.Warnings)
	equal(t, true, f.Withheld)
}

func TestAPartThatIsNotInstalledIsNotRead(t *testing.T) {
	const file = holodeckHead + "spec:\n  instance: {type: a.b}\n  kernel: {}\n" +
		"  nvidiaDriver: {install: false, source: git}\n  kubernetes: {installer: kind, version: <version>}"
	for _, o := range []formats.Overrides{{}, provision} {
		f := parseWith(t, file, o)
		equal(t, spec.Software{}, f.Environment.Software)
		equal(t, nil, f.Warnings)
	}
}

func TestWhatCannotBeInstalledIsRefusedByNameOnlyUnderTheFlag(t *testing.T) {
	const instance, kubernetes = "instance: {type: a.b}, ", "kubernetes: {install: true}, "
	for keys, want := range map[string]string{
		instance + "nvidiaDriver: {install: true, source: runfile}":       `nvidiaDriver.source: source "runfile"`,
		instance + "containerRuntime: {install: true, source: latest}":    `containerRuntime.source: source "latest"`,
		instance + "nvidiaContainerToolkit: {install: true, source: git}": `Toolkit.source: source "git"`,
		instance + "kubernetes: {install: true, installer: microk8s}":     `installer: installer "microk8s"`,
		instance + "kubernetes: {install: true, kubeAdmConfig: a}":        "kubeAdmConfig",
		instance + "kubernetes: {install: true, release: {version: x}}":   "kubernetes.release.version: ",
		instance + "kubernetes: {install: maybe}":                         "kubernetes.install: ",
		instance + "nvidiaDriver: true":                                   "give a mapping",
		instance + "customTemplates: [{name: a}]":                         "one of inline, file and url",
		instance + "customTemplates: [{file: absent.sh}]":                 "customTemplates[0].file: cannot read",
		instance + "loadBalancer: {enabled: true}":                        "load balancer",
		kubernetes + "cluster: {controlPlane: {count: 3}}":                "several control planes",
		kubernetes + "cluster: {highAvailability: {enabled: true}}":       "load balancer",
		kubernetes + "cluster: {workers: {labels: {a: '!'}}}":             "cluster.workers.labels",
	} {
		file := holodeckHead + "spec: {" + keys + "}"
		if len(parse(t, file).Warnings) == 0 {
			t.Errorf("no warning without the flag: %s", keys)
		}
		_, err := formats.Parse("lab.yaml", []byte(file), provision)
		refused(t, err, "lab.yaml:4: spec.", want)
	}
}

func TestOurSoftwareIsSpeltOutForHolodeck(t *testing.T) {
	e := parse(t,
		onePool+"software: {containerToolkit: 1.18.1, kubernetes: {version: 1.36, joinTimeout: 5m}}").Environment
	written, warnings := marshal(t, e, spec.Holodeck)
	_, software, _ := strings.Cut(written, "  nvidiaDriver:\n")
	equal(t, `    install: true
  containerRuntime:
    install: true
    name: containerd
  nvidiaContainerToolkit:
    install: true
    enableCDI: true
    package:
      version: 1.18.1-1
  kubernetes:
    install: true
    installer: kubeadm
    release:
      version: v1.36.0
`, software)
	equal(t, []string{
		`software.defaults becomes "holodeck" in the holodeck format`,
		`software.kubernetes.version becomes "1.36.0" in the holodeck format`,
		"software.kubernetes.joinTimeout is left out: the holodeck format cannot express it",
	}, warnings[len(warnings)-3:])
}

func TestHolodeckStatus(t *testing.T) {
	for region, name := range map[string]string{
		"us-east-1":  "ec2-192-0-2-7.compute-1.amazonaws.com",
		"us-west-2":  "ec2-192-0-2-7.us-west-2.compute.amazonaws.com",
		"cn-north-1": "ec2-192-0-2-7.cn-north-1.compute.amazonaws.com.cn",
	} {
		status, err := formats.HolodeckStatus{Region: region, PublicIP: "192.0.2.7"}.Marshal()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, "status:\n  properties:\n    - name: public-dns-name\n      value: "+name+"\n", string(status))
		equal(t, nil, parse(t, holodeckHead+"spec: {instance: {type: a.b}}\n"+string(status)).Warnings)
	}
}

package install

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// What a mirror stands in for.
const (
	driverVendor     = "https://developer.download.nvidia.com/compute/cuda/repos"
	toolkitVendor    = "https://nvidia.github.io/libnvidia-container"
	dockerVendor     = "https://download.docker.com"
	crioVendor       = "https://download.opensuse.org/repositories/isv:/cri-o:"
	kubernetesVendor = "https://dl.k8s.io"
	githubVendor     = "https://github.com"
)

// How long a step may take, before patience. Each leaves room for apt's locks to be held for ten minutes.
const (
	cloudInitLimit  = 30 * time.Minute
	packagesLimit   = 20 * time.Minute
	driverLimit     = 45 * time.Minute
	kubernetesLimit = 45 * time.Minute // besides the waits for the join
)

// A step is a part as one machine does it.
type step struct {
	wire.Step
	values values
	limits values // which can change with no need to do the step again
	files  map[string]string
}

func newStep(kind wire.Kind, limit time.Duration, v values) step {
	v["KIND"] = string(kind)
	return step{Step: wire.Step{Kind: kind, Seconds: int(limit.Seconds())}, values: v}
}

func (s step) limit() time.Duration { return time.Duration(s.Seconds) * time.Second }

func (j *job) steps(node Node) []step {
	steps := []step{newStep(wire.CloudInit, cloudInitLimit, values{})}
	steps[0].Part = "-"
	for _, part := range j.plan.PartsOf(node.Pool, node.InstanceType) {
		s := j.step(node, part)
		s.Part = string(part)
		steps = append(steps, s)
	}
	for i, s := range steps {
		steps[i].Number = i
		// With the ID, a machine made from an image of another does not take that one's work for its own.
		steps[i].Digest = digestOf(node.ID, s.values.String(), values(s.files).String())
	}
	return steps
}

func (j *job) step(node Node, part software.PartName) step {
	plan, mirrors := j.plan, j.plan.Mirrors
	switch part {
	case software.KernelPart:
		return newStep(wire.Kind(part), packagesLimit, values{"KERNEL": plan.Kernel})
	case software.DriverPart:
		driver := plan.Pool(node.Pool).Driver
		return newStep(wire.Kind(part), driverLimit, values{
			"BRANCH": driver.Branch, "LATER_BRANCH": driver.LaterBranch, "WANTED": driver.Version,
			"MODULE": string(driver.Module), "KEEP": flag(driver.Keep),
			"FABRIC": string(driver.Fabrics[node.InstanceType]),
			"VENDOR": driverVendor, "MIRROR": cmp.Or(mirrors.NVIDIADriver, driverVendor),
		})
	case software.RuntimePart:
		mirror := cmp.Or(mirrors.Docker, dockerVendor)
		if plan.Runtime.Name == spec.CRIO {
			mirror = cmp.Or(mirrors.CRIO, crioVendor)
		}
		return newStep(wire.Kind(part), packagesLimit, j.withRuntime(node, values{
			"WANTED": plan.Runtime.Version, "KEEP": flag(plan.Runtime.Keep), "OR_NEWEST": flag(plan.Runtime.OrNewest),
			"MIRROR": mirror,
		}))
	case software.ToolkitPart:
		return newStep(wire.Kind(part), packagesLimit, j.withRuntime(node, values{
			"WANTED": plan.Toolkit.Version, "CHANNEL": string(plan.Toolkit.Channel),
			"MIRROR": cmp.Or(mirrors.ContainerToolkit, toolkitVendor),
		}))
	case software.KubernetesPart:
		return j.kubernetesStep(node)
	default:
		return j.scriptStep(node, part)
	}
}

func (j *job) hasToolkit(node Node) bool {
	return slices.Contains(j.plan.PartsOf(node.Pool, node.InstanceType), software.ToolkitPart)
}

// withRuntime adds what lib/runtime.sh reads.
func (j *job) withRuntime(node Node, v values) values {
	v["RUNTIME"] = string(j.plan.Runtime.Name)
	v["REGISTRY_MIRROR"] = j.plan.Mirrors.Registry
	v["TOOLKIT"] = flag(j.hasToolkit(node))
	v["CDI"] = flag(j.hasToolkit(node) && j.plan.Toolkit.CDI)
	return v
}

func (j *job) scriptStep(node Node, part software.PartName) step {
	name, _ := part.Script()
	script := j.plan.Scripts[slices.IndexFunc(j.plan.Scripts, func(s spec.Script) bool { return s.Name == name })]
	s := newStep(wire.Script, time.Duration(script.Timeout), values{
		"SCRIPT": name, "STYLE": string(j.plan.Defaults),
		"URL": script.URL, "CHECKSUM": strings.TrimPrefix(script.Checksum, "sha256:"),
	})
	s.ContinueOnError = script.ContinueOnError
	variables := values{"ZONEDECK_NODE": node.Name, "ZONEDECK_POOL": node.Pool}
	maps.Copy(variables, script.Env)
	s.files = map[string]string{
		"variables": variables.String(),
		// As an editor on Windows saves it, a script would not run.
		"script": strings.ReplaceAll(strings.TrimPrefix(script.Run, "\uFEFF"), "\r\n", "\n"),
	}
	return s
}

func (j *job) kubernetesStep(node Node) step {
	k := j.plan.Kubernetes
	joinLimit := time.Duration(k.JoinTimeout)
	v := j.withRuntime(node, values{
		"WANTED": k.Version, "NODE": NodeName(node.Name), "MACHINE": node.ID, "SOCKET": sockets[j.plan.Runtime.Name],
		"CNI_PLUGINS": k.CNIPluginsVersion, "CRICTL": k.CrictlVersion, "CRI_DOCKERD": k.CRIDockerdVersion,
		"OFFERS_GPUS": flag(j.offersGPUs(node)), "LABELS": strings.Join(j.ownLabels(node), " "),
		"MIRROR": cmp.Or(j.plan.Mirrors.Kubernetes, kubernetesVendor),
		"GITHUB": cmp.Or(j.plan.Mirrors.GitHub, githubVendor),
	})
	limits := values{"JOIN_SECONDS": fmt.Sprint(int(joinLimit.Seconds()))}
	if !j.leads(node) {
		v["CONTROL_PLANE"] = j.cluster.lead.ID // so that a new one makes the step run again
		untilServing := j.untilServing()
		limits["CONTROL_PLANE_SECONDS"] = fmt.Sprint(int(untilServing.Seconds()))
		s := newStep(wire.Worker, kubernetesLimit+untilServing+2*joinLimit, v)
		s.limits = limits
		return s
	}
	maps.Copy(v, values{
		"NETWORK": string(k.NetworkPlugin), "NETWORK_VERSION": k.NetworkPluginVersion, "POD_RANGE": k.PodRange,
		"DEVICE_PLUGIN": k.DevicePlugin, "DEDICATED": flag(k.Dedicated),
		"SETTINGS": digestOf(append(slices.Sorted(slices.Values(k.FeatureGates)),
			k.Version, string(k.NetworkPlugin), v["SOCKET"])...),
	})
	s := newStep(wire.ControlPlane, kubernetesLimit+joinLimit, v)
	s.limits = limits
	s.files = map[string]string{"kubeadm.yaml": j.initConfig(node)}
	return s
}

// untilServing is the longest that the control plane can take to let workers join.
func (j *job) untilServing() time.Duration {
	total := reachLimit(j.cluster.lead)
	for _, s := range j.steps(j.cluster.lead) {
		total += s.limit()
		if s.Kind == wire.ControlPlane {
			break
		}
	}
	return total
}

// Package software turns the software that an environment wishes for into a plan for its pools.
// It does no I/O: package install carries a plan out.
package software

import (
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// Plan says what goes on which machines, with every default filled in. Records store it as JSON.
type Plan struct {
	Parts      []Part        `json:"parts,omitempty"` // in the order of installation
	Pools      []Pool        `json:"pools,omitempty"`
	Defaults   spec.Defaults `json:"defaults,omitempty"`
	Kernel     string        `json:"kernel,omitempty"`
	Runtime    *Runtime      `json:"runtime,omitempty"`
	Toolkit    *Toolkit      `json:"toolkit,omitempty"`
	Kubernetes *Kubernetes   `json:"kubernetes,omitempty"`
	Scripts    []spec.Script `json:"scripts,omitempty"`
	Mirrors    spec.Mirrors  `json:"mirrors,omitzero"`
}

// Part is one thing to install, and where.
type Part struct {
	Name  PartName `json:"name"`
	Pools []string `json:"pools"`
}

// PartName names a part in plans, progress and errors.
type PartName string

// The parts, besides scripts.
const (
	KernelPart     PartName = "kernel"
	DriverPart     PartName = "nvidia-driver"
	RuntimePart    PartName = "container-runtime"
	ToolkitPart    PartName = "container-toolkit"
	KubernetesPart PartName = "kubernetes"
)

const scriptPrefix = "script:"

// ScriptPart is the part that runs the named script.
func ScriptPart(name string) PartName { return PartName(scriptPrefix + name) }

// Script gives the name of the script, if the part is one.
func (n PartName) Script() (name string, ok bool) { return strings.CutPrefix(string(n), scriptPrefix) }

// Short is the name for the head of a column: "driver", or a script's own.
func (n PartName) Short() string {
	if name, ok := n.Script(); ok {
		return name
	}
	return string(n[strings.IndexByte(string(n), '-')+1:])
}

// Pool holds what differs from pool to pool.
type Pool struct {
	Name   string  `json:"name"`
	Driver *Driver `json:"driver,omitempty"`
	// WithoutGPU lists the alternative types that get no driver and no toolkit, though the pool does.
	WithoutGPU []string          `json:"withoutGpu,omitempty"`
	Labels     map[string]string `json:"labels,omitempty"`
}

// Driver is the driver for one pool. With no Branch, the image must bring it.
type Driver struct {
	Branch  string            `json:"branch,omitempty"`
	Version string            `json:"version,omitempty"`
	Module  spec.DriverModule `json:"module,omitempty"`
	// Keep accepts any driver that works already.
	Keep bool `json:"keep,omitempty"`
	// LaterBranch stands in if an unknown image turns out to be of a system that is too new for Branch.
	LaterBranch string `json:"laterBranch,omitempty"`
	// Fabrics has the instance types that need Fabric Manager.
	Fabrics map[string]Fabric `json:"fabrics,omitempty"`
}

// Fabric is what joins the GPUs of one machine.
type Fabric string

// The fabrics. NVLink5 needs a subnet manager beside Fabric Manager.
const (
	NVSwitch Fabric = "nvswitch"
	NVLink5  Fabric = "nvlink5"
)

// Runtime is the container runtime. An empty Version means the newest.
type Runtime struct {
	Name    spec.RuntimeName `json:"name"`
	Version string           `json:"version,omitempty"`
	// Keep accepts any version that is installed already.
	Keep bool `json:"keep,omitempty"`
	// OrNewest takes the newest version where the repository lacks Version.
	OrNewest bool `json:"orNewest,omitempty"`
}

// Toolkit is the NVIDIA Container Toolkit. An empty Version means the one that is there, or the newest.
type Toolkit struct {
	Version string       `json:"version,omitempty"`
	Channel spec.Channel `json:"channel"`
	CDI     bool         `json:"cdi,omitempty"`
}

// Kubernetes is the cluster. Under EKS only Provider, Version, JoinTimeout and DevicePlugin are set.
type Kubernetes struct {
	Provider    spec.KubernetesProvider `json:"provider"`
	Version     string                  `json:"version,omitempty"`
	JoinTimeout spec.Duration           `json:"joinTimeout,omitzero"` // an adopted cluster has none
	// DevicePlugin is the plugin's version, or empty for none.
	DevicePlugin string `json:"devicePlugin,omitempty"`
	// ControlPlane is the pool whose first machine leads. Every other machine is a worker.
	ControlPlane         string             `json:"controlPlane,omitempty"`
	Dedicated            bool               `json:"dedicated,omitempty"`
	NetworkPlugin        spec.NetworkPlugin `json:"networkPlugin,omitempty"`
	NetworkPluginVersion string             `json:"networkPluginVersion,omitempty"`
	CNIPluginsVersion    string             `json:"cniPluginsVersion,omitempty"`
	CrictlVersion        string             `json:"crictlVersion,omitempty"`
	CRIDockerdVersion    string             `json:"criDockerdVersion,omitempty"`
	PodRange             string             `json:"podRange,omitempty"`
	ServiceRange         string             `json:"serviceRange,omitempty"`
	FeatureGates         []string           `json:"featureGates,omitempty"`
}

// APIPort is where a kubeadm cluster's API listens.
const APIPort = 6443

// Empty reports whether there is nothing to install.
func (p Plan) Empty() bool { return len(p.Parts) == 0 }

// Kubeadm reports whether zonedeck itself builds a cluster on the machines.
func (p Plan) Kubeadm() bool { return p.Kubernetes != nil && p.Kubernetes.Provider == spec.Kubeadm }

// ControlPlaneNode names the machine that leads a kubeadm cluster, or is empty.
func (p Plan) ControlPlaneNode() string {
	if !p.Kubeadm() {
		return ""
	}
	return p.Kubernetes.ControlPlane + "-1"
}

// NeedsSSH reports whether anything is installed over ssh.
func (p Plan) NeedsSSH() bool { return slices.ContainsFunc(p.Parts, p.overSSH) }

func (p Plan) overSSH(part Part) bool { return part.Name != KubernetesPart || p.Kubeadm() }

// Pool returns the named pool, or the zero Pool.
func (p Plan) Pool(name string) Pool {
	if i := slices.IndexFunc(p.Pools, func(pool Pool) bool { return pool.Name == name }); i >= 0 {
		return p.Pools[i]
	}
	return Pool{}
}

// PartsOf lists, in order, what is installed over ssh on a machine of that pool and type.
func (p Plan) PartsOf(pool, instanceType string) []PartName {
	hasNoGPU := slices.Contains(p.Pool(pool).WithoutGPU, instanceType)
	var names []PartName
	for _, part := range p.Parts {
		useless := hasNoGPU && (part.Name == DriverPart || part.Name == ToolkitPart)
		if slices.Contains(part.Pools, pool) && p.overSSH(part) && !useless {
			names = append(names, part.Name)
		}
	}
	return names
}

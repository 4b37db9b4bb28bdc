package install

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/spec"
)

const (
	machineLabel = "zonedeck/machine"
	poolLabel    = "zonedeck/pool"
	gpuLabel     = "zonedeck/gpu" // the device plugin goes where this is true
	workerLabel  = "node-role.kubernetes.io/worker"
)

var (
	plainName = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$`)
	notPlain  = regexp.MustCompile(`[^a-z0-9]+`)
	// restricted matches the labels that a node may not give itself.
	restricted = regexp.MustCompile(`^([^/]*\.)?(kubernetes|k8s)\.io/`)
)

// NodeName is what Kubernetes calls a node: its own name where Kubernetes allows that, or else a likeness.
func NodeName(name string) string {
	name = strings.ToLower(name)
	if plainName.MatchString(name) {
		return name
	}
	plain := notPlain.ReplaceAllString(name, "-")
	return plain[:min(len(plain), 56)] + "-" + digestOf(name)[:6]
}

func (j *job) offersGPUs(node Node) bool {
	return j.plan.Kubernetes.DevicePlugin != "" && j.hasToolkit(node)
}

// labels lists a node's labels, each as KEY=VALUE.
func (j *job) labels(node Node) []string {
	labels := map[string]string{poolLabel: NodeName(node.Pool)}
	if j.offersGPUs(node) {
		labels[gpuLabel] = "true"
	}
	if !j.leads(node) || !j.plan.Kubernetes.Dedicated {
		labels[workerLabel] = ""
	}
	if j.plan.Defaults == spec.HolodeckDefaults {
		role := spec.Worker
		if j.leads(node) {
			role = spec.ControlPlane
		}
		labels["nvidia.com/holodeck.managed"] = "true"
		labels["nvidia.com/holodeck.role"] = string(role)
	}
	maps.Copy(labels, j.plan.Pool(node.Pool).Labels)
	var pairs []string
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		pairs = append(pairs, key+"="+labels[key])
	}
	return pairs
}

// ownLabels are those that the node sets itself, before its later scripts run.
func (j *job) ownLabels(node Node) []string {
	if j.leads(node) {
		return j.labels(node)
	}
	return slices.DeleteFunc(j.labels(node), restricted.MatchString)
}

func unrestricted(label string) bool { return !restricted.MatchString(label) }

// labelWorkers has the control plane set the rest, which also proves that it knows every worker.
func (j *job) labelWorkers(ctx context.Context) error {
	if j.cluster == nil {
		return nil
	}
	for _, pool := range j.plan.Pools {
		var names, labels []string
		for _, node := range j.nodes {
			if node.Pool == pool.Name && !node.Settled && !j.leads(node) {
				names = append(names, NodeName(node.Name))
				labels = slices.DeleteFunc(j.labels(node), unrestricted)
			}
		}
		if names == nil {
			continue
		}
		if _, err := j.cluster.ask(ctx, wire.Label, slices.Concat(names, labels)...); err != nil {
			return j.cluster.failure(ctx, "it could not label pool "+pool.Name, err)
		}
	}
	return nil
}

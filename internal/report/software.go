package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/text"
)

// SoftwareLabel heads what ReviewSoftware says.
const SoftwareLabel = "Software"

// ReviewSoftware has a line for each part, in the order of installation. Scripts that follow each other share one.
func ReviewSoftware(plan software.Plan, pools int) (lines []Line) {
	var previous software.Part
	for _, part := range plan.Parts {
		where := ""
		if len(part.Pools) < pools {
			where = ", on " + text.And(text.Few(part.Pools, 4))
		}
		script, isScript := part.Name.Script()
		_, afterScript := previous.Name.Script()
		if isScript && afterScript && slices.Equal(part.Pools, previous.Pools) {
			last := &lines[len(lines)-1]
			last.Text = strings.TrimSuffix(last.Text, where) + ", then " + text.Line(script) + where
			continue
		}
		previous = part
		lines = append(lines, Line{Text: partTitle(plan, part) + partDetail(plan, part) + where})
	}
	if len(lines) > 0 {
		lines[0].Label = SoftwareLabel
	}
	return lines
}

// Software names an environment's software in one line, which is empty if it has none.
func Software(plan software.Plan) string {
	var titles []string
	for _, part := range plan.Parts {
		titles = append(titles, partTitle(plan, part))
	}
	return strings.Join(text.Few(titles, 7), ", ")
}

func partTitle(plan software.Plan, part software.Part) string {
	name, version := "script", part.Name.Short()
	switch part.Name {
	case software.KernelPart:
		name, version = "kernel", plan.Kernel
	case software.DriverPart:
		name, version = "NVIDIA driver", driverVersions(plan, part.Pools)
	case software.RuntimePart:
		name, version = string(plan.Runtime.Name), plan.Runtime.Version
	case software.ToolkitPart:
		name, version = "container toolkit", plan.Toolkit.Version
	case software.KubernetesPart:
		name, version = "Kubernetes", plan.Kubernetes.Version
	}
	return text.Line(strings.TrimSpace(name + " " + version))
}

func driverVersions(plan software.Plan, pools []string) string {
	var versions []string
	for _, pool := range pools {
		if driver := plan.Pool(pool).Driver; driver != nil {
			versions = append(versions, cmp.Or(driver.Version, driver.Branch, "of the image"))
		}
	}
	slices.Sort(versions)
	return text.And(slices.Compact(versions))
}

func partDetail(plan software.Plan, part software.Part) string {
	if part.Name != software.KubernetesPart {
		return ""
	}
	cluster := plan.Kubernetes
	detail := " by " + string(cluster.Provider)
	if plan.Kubeadm() {
		detail += fmt.Sprintf(", led by %s, with %s", plan.ControlPlaneNode(), cluster.NetworkPlugin)
	}
	if cluster.DevicePlugin != "" && plan.Kubeadm() {
		detail += "; NVIDIA's device plugin"
	}
	return detail
}

// Cluster is an environment's Kubernetes. Its Endpoint is empty while nothing could answer there.
type Cluster struct {
	Provider string `json:"provider"`
	Version  string `json:"version"`
	Endpoint string `json:"endpoint"`
}

// ClusterOf returns nil for an environment without Kubernetes.
func ClusterOf(r *record.Record) *Cluster {
	planned := r.Plan.Software.Kubernetes
	if planned == nil {
		return nil
	}
	cluster := &Cluster{Provider: string(planned.Provider), Version: planned.Version}
	if leader := r.ControlPlane(); leader != nil && leader.PrivateIP != "" && !isStopped(*leader) {
		cluster.Endpoint = leader.APIServer()
	}
	if r.Cluster != nil && r.HasCluster() {
		cluster.Version, cluster.Endpoint = r.Cluster.Version, r.Cluster.Endpoint
	}
	return cluster
}

func (c Cluster) String() string {
	said := strings.TrimSpace(c.Version + " by " + c.Provider)
	if c.Endpoint != "" {
		said += ", at " + c.Endpoint
	}
	return said
}

// KubeconfigTunnel says what must run before a private control plane answers. Its wording is empty for a public one.
func KubeconfigTunnel(name string, config engine.Kubeconfig) outcome.Remedy {
	if config.Tunnel == "" {
		return outcome.Remedy{}
	}
	return outcome.Advise("Its control plane has no public address. While you use kubectl, keep this running: %s",
		outcome.Run(outcome.VerbSSH, name, config.Tunnel, "-N", "-L", fmt.Sprint(software.APIPort)))
}

package formats

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// The keys under which a Holodeck file says what to install.
const (
	kernelKey     fault.Path = "spec.kernel"
	driverKey     fault.Path = "spec.nvidiaDriver"
	runtimeKey    fault.Path = "spec.containerRuntime"
	toolkitKey    fault.Path = "spec.nvidiaContainerToolkit"
	kubernetesKey fault.Path = "spec.kubernetes"
	templatesKey  fault.Path = "spec.customTemplates"
)

var holodeckParts = []fault.Path{kernelKey, driverKey, runtimeKey, toolkitKey, kubernetesKey, templatesKey}

// holodeckSoftware copies only what the file says. Holodeck's defaults depend on the machines, so they come later.
func (d *draft) holodeckSoftware(h holodeckSoftware, cluster *holodeckCluster) {
	s := &d.Software
	if d.installs(kernelKey, h.Kernel.Version != "", kernelKey) {
		s.Kernel = h.Kernel.Version
		d.origins["software.kernel"] = kernelKey.Key("version")
	}
	if d.installsPart(driverKey, h.Driver.holodeckPart, "package") {
		s.NVIDIADriver = d.holodeckDriver(h.Driver)
	}
	if d.installsPart(runtimeKey, h.Runtime.holodeckPart, "package") {
		s.ContainerRuntime = d.holodeckRuntime(h.Runtime)
	}
	if d.installsPart(toolkitKey, h.Toolkit.holodeckPart, "package") {
		s.ContainerToolkit = d.holodeckToolkit(h.Toolkit)
	}
	if d.installsPart(kubernetesKey, h.Kubernetes.holodeckPart, "release") {
		s.Kubernetes = d.holodeckKubernetes(h.Kubernetes)
	}
	if d.installs(templatesKey, len(h.Templates) > 0, templatesKey) {
		s.Scripts = d.holodeckTemplates(h.Templates)
	}
	if s.Wanted() {
		s.Defaults = spec.HolodeckDefaults
	}
	if cluster != nil {
		d.holodeckRoles(cluster)
	}
	if d.provision {
		d.refuseLoadBalancers()
	}
}

// installs reports whether a part is to be installed, and forgives the faults of one that is not.
// A fault in the value that decides it, such as a variable, counts as a yes.
func (d *draft) installs(part fault.Path, asked bool, decider fault.Path) bool {
	unclear := slices.ContainsFunc(d.Faults, func(f fault.Fault) bool { return f.At == part || f.At.Within(decider) })
	switch {
	case !asked && !unclear:
	case d.provision:
		return true
	default:
		d.withheld = append(d.withheld, part)
	}
	d.Forget(part)
	return false
}

func (d *draft) installsPart(at fault.Path, part holodeckPart, packaged string) bool {
	if !d.installs(at, part.Install, at.Key("install")) {
		return false
	}
	if source := text.Fold(part.Source); source != "" && source != packaged {
		d.Forget(at)
		d.Fail(at.Key("source"), "source "+fault.Quote(source)+" is not supported",
			"use source: "+packaged+", or build it in one of customTemplates")
	}
	return true
}

// either takes a value from the first of two keys that has one, and notes that it came from there.
func (d *draft) either(to, part fault.Path, newKey, newer, oldKey, older string) string {
	if newer != "" {
		d.origins[to] = part.Key(newKey)
		return newer
	}
	d.origins[to] = part.Key(oldKey)
	return older
}

// packaging matches the epoch and the revision around a version, as in 5:27.3.1-1~ubuntu.22.04~jammy.
var packaging = regexp.MustCompile(`^\d+:|-\d[\w.~+]*$`)

func (d *draft) packageVersion(to, part fault.Path, newer, older string) string {
	version := d.either(to.Key("version"), part, "package.version", newer, "version", older)
	if text.Fold(version) == "latest" {
		return ""
	}
	return packaging.ReplaceAllString(version, "")
}

func (d *draft) holodeckDriver(h holodeckDriver) *spec.Driver {
	const to fault.Path = "software.nvidiaDriver"
	switch version := d.packageVersion(to, driverKey, h.Package.Version, h.Version); {
	case strings.Contains(version, "."):
		return &spec.Driver{Version: version} // it wins over the branch
	case version != "": // older files name the branch here
		d.origins[to.Key("branch")] = d.origins[to.Key("version")]
		return &spec.Driver{Branch: version}
	}
	branch := d.either(to.Key("branch"), driverKey, "package.branch", h.Package.Branch, "branch", h.Branch)
	return &spec.Driver{Branch: branch}
}

func (d *draft) holodeckRuntime(h holodeckRuntime) *spec.Runtime {
	const to fault.Path = "software.containerRuntime"
	d.origins[to] = runtimeKey
	return &spec.Runtime{
		Name:    cmp.Or(h.Name, spec.Containerd),
		Version: d.packageVersion(to, runtimeKey, h.Package.Version, h.Version),
	}
}

func (d *draft) holodeckToolkit(h holodeckToolkit) *spec.Toolkit {
	const to fault.Path = "software.containerToolkit"
	d.origins[to] = toolkitKey.Key("package")
	return &spec.Toolkit{
		Version: d.packageVersion(to, toolkitKey, h.Package.Version, h.Version),
		Channel: h.Package.Channel,
		CDI:     &h.EnableCDI,
	}
}

func (d *draft) holodeckKubernetes(h holodeckKubernetes) *spec.Kubernetes {
	const to fault.Path = "software.kubernetes"
	if installer := text.Fold(h.Installer); installer != "" && installer != string(spec.Kubeadm) {
		d.Fail(kubernetesKey.Key("installer"), "installer "+fault.Quote(installer)+" is not supported",
			"use installer: kubeadm, or install it in one of customTemplates")
	}
	if config, set := d.unread(kubernetesKey, "kubeAdmConfig"); set && config.Text() != "" {
		d.Fail(kubernetesKey, "kubeAdmConfig is not supported, since zonedeck writes kubeadm's config",
			"remove it; k8sFeatureGates sets feature gates")
	}
	d.origins[to] = kubernetesKey
	d.origins[to.Key("networkPluginVersion")] = kubernetesKey.Key("calicoVersion")
	d.origins[to.Key("featureGates")] = kubernetesKey.Key("k8sFeatureGates")
	version := d.either(to.Key("version"), kubernetesKey, "release.version", h.Release.Version, "version", h.Version)
	return &spec.Kubernetes{
		Version:              version,
		NetworkPluginVersion: h.CalicoVersion,
		CNIPluginsVersion:    h.CNIPluginsVersion,
		CrictlVersion:        h.CrictlVersion,
		FeatureGates:         h.FeatureGates,
	}
}

// notInName matches what a template's name may hold, but a script's may not.
var notInName = regexp.MustCompile(`[^\w.-]+`)

func (d *draft) holodeckTemplates(templates []holodeckTemplate) []spec.Script {
	d.origins["software.scripts"] = templatesKey
	scripts := make([]spec.Script, len(templates))
	for i, t := range templates {
		d.origins[scriptPath(i).Key("run")] = templatesKey.Index(i).Key("inline")
		if t.Inline == "" && t.File == "" && t.URL == "" {
			d.Fail(templatesKey.Index(i), "a template needs one of inline, file and url", "give exactly one")
		}
		scripts[i] = spec.Script{
			Name:            strings.Trim(notInName.ReplaceAllString(t.Name, "-"), "-_."),
			Phase:           t.Phase,
			Run:             t.Inline,
			File:            t.File,
			URL:             t.URL,
			Checksum:        t.Checksum,
			Timeout:         spec.Duration(time.Duration(t.TimeoutSeconds) * time.Second),
			ContinueOnError: t.ContinueOnError,
			Env:             t.Env,
		}
	}
	return scripts
}

// holodeckRoles reads the keys of a cluster that mean something only to Kubernetes.
func (d *draft) holodeckRoles(cluster *holodeckCluster) {
	const leaders, workers fault.Path = "spec.cluster.controlPlane", "spec.cluster.workers"
	if d.Software.Kubernetes == nil {
		d.Forget(leaders.Key("dedicated"))
		d.Forget(leaders.Key("labels"))
		d.Forget(workers.Key("labels"))
		return
	}
	if n := d.Pools[0].Count; n > 1 {
		d.Fail(leaders.Key("count"), fmt.Sprintf("several control planes (%d) are not supported", n), "set it to 1")
	}
	d.Software.Kubernetes.DedicatedControlPlane = cluster.ControlPlane.Dedicated
	d.Pools[0].Role = spec.ControlPlane
	d.Pools[0].Labels = cluster.ControlPlane.Labels
	if cluster.Workers != nil {
		d.Pools[1].Role = spec.Worker
		d.Pools[1].Labels = cluster.Workers.Labels
	}
}

func (d *draft) refuseLoadBalancers() {
	refuse := func(in fault.Path, key string) {
		if value, set := d.unread(in, key); set && !isMoot(in.Key(key), value) {
			d.Fail(in.Key(key), "a load balancer is not supported", "remove it, and keep to one control plane")
		}
	}
	refuse("spec.cluster", "highAvailability")
	refuse("spec", "loadBalancer")
}

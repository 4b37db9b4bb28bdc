package formats

import (
	"cmp"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// restateSoftware spells out what we would bring or assume, since Holodeck installs only what it is told to.
func restateSoftware(e *spec.Environment) {
	s := &e.Software
	if s.ContainerToolkit != nil && s.Defaults == "" {
		s.NVIDIADriver = cmp.Or(s.NVIDIADriver, &spec.Driver{})
		s.ContainerToolkit.CDI = cmp.Or(s.ContainerToolkit.CDI, new(true))
	}
	if s.ContainerToolkit != nil || s.Kubernetes != nil {
		s.ContainerRuntime = cmp.Or(s.ContainerRuntime, &spec.Runtime{})
	}
	if r := s.ContainerRuntime; r != nil && r.Name == "" {
		r.Name = spec.Containerd
		if s.Kubernetes == nil && s.Defaults == "" {
			r.Name = spec.Docker
		}
	}
	if s.Kubernetes == nil {
		return
	}
	s.Kubernetes.Provider = "" // kubeadm
	for i := range e.Pools {
		e.Pools[i].Role = ""
		if isHolodeckCluster(e.Pools) {
			e.Pools[i].Role = []spec.Role{spec.ControlPlane, spec.Worker}[i]
		}
	}
}

func holodeckSoftwareOf(s spec.Software) holodeckSoftware {
	h := holodeckSoftware{Kernel: holodeckVersion{s.Kernel}}
	if driver := s.NVIDIADriver; driver != nil {
		h.Driver.Install = true
		h.Driver.Package.Branch = driver.Branch
		h.Driver.Package.Version = driver.Version
	}
	if runtime := s.ContainerRuntime; runtime != nil {
		h.Runtime.Install = true
		h.Runtime.Name = runtime.Name
		h.Runtime.Package.Version = runtime.Version
		if runtime.Name == spec.CRIO {
			h.Runtime.Name = "crio"
			h.Runtime.Package.Version = withV(runtime.Version)
		}
	}
	if toolkit := s.ContainerToolkit; toolkit != nil {
		h.Toolkit.Install = true
		h.Toolkit.EnableCDI = toolkit.CDI != nil && *toolkit.CDI
		h.Toolkit.Package.Channel = toolkit.Channel
		if toolkit.Version != "" {
			h.Toolkit.Package.Version = toolkit.Version + "-1" // Holodeck names the package exactly
		}
	}
	if s.Kubernetes != nil {
		h.Kubernetes = holodeckKubernetesOf(*s.Kubernetes, s.Defaults)
	}
	for _, script := range s.Scripts {
		h.Templates = append(h.Templates, holodeckTemplate{
			Name:            script.Name,
			Phase:           script.Phase,
			Inline:          script.Run,
			URL:             script.URL,
			Checksum:        script.Checksum,
			TimeoutSeconds:  int(time.Duration(script.Timeout).Seconds()),
			ContinueOnError: script.ContinueOnError,
			Env:             script.Env,
		})
	}
	return h
}

func holodeckKubernetesOf(k spec.Kubernetes, defaults spec.Defaults) holodeckKubernetes {
	h := holodeckKubernetes{
		holodeckPart:      holodeckPart{Install: true},
		Installer:         string(spec.Kubeadm),
		Release:           holodeckVersion{withV(k.Version)},
		CNIPluginsVersion: withV(k.CNIPluginsVersion),
		CrictlVersion:     withV(k.CrictlVersion),
		FeatureGates:      k.FeatureGates,
	}
	if strings.Count(k.Version, ".") == 1 {
		h.Release.Version += ".0" // Holodeck downloads a release by its whole name
	}
	if k.NetworkPlugin == spec.Calico || k.NetworkPlugin == "" && defaults == spec.HolodeckDefaults {
		h.CalicoVersion = withV(k.NetworkPluginVersion)
	}
	return h
}

func withV(version string) string {
	if version == "" {
		return ""
	}
	return "v" + version
}

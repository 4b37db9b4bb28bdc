package spec

var softwareHelps = map[string]map[string]Help{
	"Software": {
		"defaults": {
			Text:   "holodeck: fill in what is left open as Holodeck does. Default: zonedeck's own choices.",
			Values: plain(defaultsNames),
		},
		"kernel":           {Text: "The kernel to boot, as uname -r prints it."},
		"nvidiaDriver":     {Text: "NVIDIA's driver, on the pools that have its GPUs."},
		"containerRuntime": {Text: "A container runtime."},
		"containerToolkit": {Text: "The NVIDIA Container Toolkit. It brings a driver and a runtime."},
		"kubernetes":       {Text: "A cluster of all the machines. It brings a runtime."},
		"scripts":          {Text: "Your own scripts, each run once as the login user."},
		"mirrors":          {Text: "Base URLs in place of the vendors'."},
	},
	"Driver": {
		"branch":  {Text: "A branch, such as 580. Default: one that suits the GPU and the system."},
		"version": {Text: "An exact version, such as 580.95.05."},
		"module":  {Text: "The kernel module. Default: open, where the GPU allows.", Values: plain(driverModules)},
	},
	"Runtime": {
		"name":    {Text: "Default: containerd under Kubernetes, else docker.", Values: plain(runtimeNames)},
		"version": {Text: "A version, or its first numbers. Default: the image's, else the newest."},
	},
	"Toolkit": {
		"version": {Text: "A version, such as 1.18.1. Default: the image's, else the newest."},
		"channel": {Text: "The repository. Default: stable.", Values: plain(channels)},
		"cdi":     {Text: "Switch CDI on in the runtime. Default: true."},
	},
	"Kubernetes": {
		"provider":              {Text: "Who runs the control plane. Default: kubeadm.", Values: plain(providers)},
		"version":               {Text: "A minor version in quotes, or an exact one, such as 1.36.4."},
		"devicePlugin":          {Text: "Run NVIDIA's device plugin. Default: true where there are GPUs."},
		"joinTimeout":           {Text: "How long a node may take to join and become ready. Default: 15m."},
		"dedicatedControlPlane": {Text: "Keep ordinary pods off the control plane."},
		"networkPlugin":         {Text: "What connects pods. Default: flannel.", Values: plain(networkPlugins)},
		"networkPluginVersion":  {Text: "The network plugin's release."},
		"cniPluginsVersion":     {Text: "The release of the standard CNI plugins."},
		"crictlVersion":         {Text: "The release of crictl. Default: the first for this Kubernetes."},
		"featureGates":          {Text: "Gates for the control plane and the kubelets, as Name=true."},
	},
	"Script": {
		"name":            {Text: "The script's name. Default: script-1, script-2 and so on.", Pattern: namePattern},
		"run":             {Text: "The script itself, up to 256 KB. With no #! line, bash -e runs it."},
		"file":            {Text: "The path of the script, in place of run."},
		"url":             {Text: "An https URL from which the machine fetches the script, in place of run."},
		"checksum":        {Text: "The script's checksum, as sha256:HEX."},
		"phase":           {Text: "When it runs. Default: post-install.", Values: plain(Phases())},
		"pools":           {Text: "The pools that run it. Default: all."},
		"env":             {Text: "Variables for the script."},
		"timeout":         {Text: "How long it may take. Default: 1h."},
		"continueOnError": {Text: "Go on even if it fails."},
	},
	"Mirrors": {
		"nvidiaDriver":     {Text: "In place of https://developer.download.nvidia.com/compute/cuda/repos."},
		"containerToolkit": {Text: "In place of https://nvidia.github.io/libnvidia-container."},
		"docker":           {Text: "In place of https://download.docker.com."},
		"crio":             {Text: "In place of https://download.opensuse.org/repositories/isv:/cri-o:."},
		"kubernetes":       {Text: "In place of https://dl.k8s.io."},
		"github":           {Text: "In place of https://github.com."},
		"registry":         {Text: "A pull-through mirror of the registries that hold the cluster's images."},
	},
}

package formats

import "github.com/zonedeck/zonedeck/internal/spec"

// holodeckFile is the part of Holodeck's schema that is applied.
type holodeckFile struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name        string `json:"name"`
		Description string `json:"description,omitempty" spec:"verbatim"`
	} `json:"metadata"`
	Spec struct {
		Provider string            `json:"provider"`
		Auth     holodeckAuth      `json:"auth,omitzero"`
		Instance *holodeckInstance `json:"instance,omitempty"`
		Cluster  *holodeckCluster  `json:"cluster,omitempty"`
		holodeckSoftware
	} `json:"spec"`
}

type holodeckAuth struct {
	KeyName string `json:"keyName,omitempty"`
	// Only ssh needs the file, and in CI its path is often a placeholder.
	PrivateKey string `json:"privateKey,omitempty" spec:"verbatim"`
	Username   string `json:"username,omitempty"`
}

type holodeckInstance struct {
	Type string `json:"type"`
	holodeckLocation
	holodeckDisk
	IngressIPRanges []string `json:"ingressIpRanges,omitempty"`
}

type holodeckCluster struct {
	holodeckLocation
	ControlPlane holodeckLeaders `json:"controlPlane"`
	Workers      *holodeckNodes  `json:"workers,omitempty"`
}

type holodeckLeaders struct {
	holodeckNodes
	Dedicated bool `json:"dedicated,omitempty"`
}

type holodeckNodes struct {
	Count        *int              `json:"count"`
	InstanceType string            `json:"instanceType"`
	Labels       map[string]string `json:"labels,omitempty"`
	holodeckDisk
}

type holodeckLocation struct {
	Region           string `json:"region,omitempty"`
	AvailabilityZone string `json:"availabilityZone,omitempty"`
}

type holodeckDisk struct {
	OS    spec.OS `json:"os,omitempty"`
	Image struct {
		Architecture spec.Architecture `json:"architecture,omitempty"`
		ImageID      string            `json:"imageId,omitempty"`
	} `json:"image,omitzero"`
	RootVolumeSizeGB int `json:"rootVolumeSizeGB,omitempty"`
}

type holodeckSoftware struct {
	Kernel     holodeckVersion    `json:"kernel,omitzero"`
	Driver     holodeckDriver     `json:"nvidiaDriver,omitzero"`
	Runtime    holodeckRuntime    `json:"containerRuntime,omitzero"`
	Toolkit    holodeckToolkit    `json:"nvidiaContainerToolkit,omitzero"`
	Kubernetes holodeckKubernetes `json:"kubernetes,omitzero"`
	Templates  []holodeckTemplate `json:"customTemplates,omitempty"`
}

type holodeckPart struct {
	Install bool   `json:"install"`
	Source  string `json:"source,omitempty"`
	Version string `json:"version,omitempty"` // the older place for it
}

type holodeckVersion struct {
	Version string `json:"version,omitempty"`
}

type holodeckDriver struct {
	holodeckPart
	Branch  string `json:"branch,omitempty"`
	Package struct {
		Branch  string `json:"branch,omitempty"`
		Version string `json:"version,omitempty"`
	} `json:"package,omitzero"`
}

type holodeckRuntime struct {
	holodeckPart
	Name    spec.RuntimeName `json:"name,omitempty"`
	Package holodeckVersion  `json:"package,omitzero"`
}

type holodeckToolkit struct {
	holodeckPart
	EnableCDI bool `json:"enableCDI,omitempty"`
	Package   struct {
		Channel spec.Channel `json:"channel,omitempty"`
		Version string       `json:"version,omitempty"`
	} `json:"package,omitzero"`
}

type holodeckKubernetes struct {
	holodeckPart
	Installer         string          `json:"installer,omitempty"`
	Release           holodeckVersion `json:"release,omitzero"`
	CalicoVersion     string          `json:"calicoVersion,omitempty"`
	CNIPluginsVersion string          `json:"cniPluginsVersion,omitempty"`
	CrictlVersion     string          `json:"crictlVersion,omitempty"`
	FeatureGates      []string        `json:"k8sFeatureGates,omitempty"`
}

type holodeckTemplate struct {
	Name            string            `json:"name"`
	Phase           spec.Phase        `json:"phase,omitempty"`
	Inline          string            `json:"inline,omitempty" spec:"verbatim"`
	File            string            `json:"file,omitempty"`
	URL             string            `json:"url,omitempty"`
	Checksum        string            `json:"checksum,omitempty"`
	TimeoutSeconds  int               `json:"timeout,omitempty"`
	ContinueOnError bool              `json:"continueOnError,omitempty"`
	Env             map[string]string `json:"env,omitempty"`
}

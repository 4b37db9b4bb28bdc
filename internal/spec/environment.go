// Package spec is the model of an environment, as a user describes it, and its checks.
package spec

// The apiVersion and kind of our own format.
const (
	APIVersion = "zonedeck/v1"
	Kind       = "Environment"
)

// Environment is a VPC, its network parts and its pools, under one name. The
// JSON names are the file's keys, and are also how a record stores it.
type Environment struct {
	APIVersion string            `json:"apiVersion,omitempty"`
	Kind       string            `json:"kind,omitempty"`
	Name       string            `json:"name,omitempty"`
	Region     string            `json:"region,omitempty"`
	TTL        Duration          `json:"ttl,omitzero"`
	Tags       map[string]string `json:"tags,omitempty"`
	Placement  Placement         `json:"placement,omitzero"`
	Network    Network           `json:"network,omitzero"`
	SSH        SSH               `json:"ssh,omitzero"`
	IAM        IAM               `json:"iam,omitzero"`
	Pools      []Pool            `json:"pools"`
	Software   Software          `json:"software,omitzero"`
}

// Strategy says how many zones an environment uses.
type Strategy string

// The strategies.
const (
	Single Strategy = "single"
	Cover  Strategy = "cover"
	All    Strategy = "all"
)

// Placement says where an environment may go. Zones are names or IDs.
type Placement struct {
	Strategy     Strategy `json:"strategy,omitempty"`
	Zones        []string `json:"zones,omitempty"`
	Count        int      `json:"count,omitempty"`
	ExcludeZones []string `json:"excludeZones,omitempty"`
	// Regions are the names and globs of where else it may go.
	Regions []string   `json:"regions,omitempty"`
	Prefer  Preference `json:"prefer,omitempty"`
}

// NAT says how private pools reach out.
type NAT string

// The NAT layouts.
const (
	NoNAT      NAT = "none"
	SingleNAT  NAT = "single"
	PerZoneNAT NAT = "per-zone"
)

// Network describes the VPC. With no Ingress, only the caller may reach SSH.
type Network struct {
	// VPC, Subnets and SecurityGroups name what exists already. Subnets imply their VPC.
	VPC            string   `json:"vpc,omitempty"`
	Subnets        []string `json:"subnets,omitempty"`
	SecurityGroups []string `json:"securityGroups,omitempty"`

	CIDR    string   `json:"cidr,omitempty"`
	NAT     NAT      `json:"nat,omitempty"`
	Ingress []string `json:"ingress,omitempty"`
	Ports   []int    `json:"ports,omitempty"` // opened to the same ranges as SSH
	// PrivateSubnets asks for private subnets even when no pool is private.
	PrivateSubnets bool `json:"privateSubnets,omitempty"`
}

// SSH names the user's own key. Left empty, the environment gets a new one.
// A PrivateKey with no KeyName has its public half imported.
type SSH struct {
	KeyName    string `json:"keyName,omitempty"`
	PrivateKey string `json:"privateKey,omitempty"`
	User       string `json:"user,omitempty"`
	Via        Via    `json:"via,omitempty"`
}

// CapacityType is the market that a pool buys in.
type CapacityType string

// The markets.
const (
	OnDemand CapacityType = "on-demand"
	Spot     CapacityType = "spot"
	// SpotFirst falls back to on-demand once spot has been refused everywhere.
	SpotFirst CapacityType = "spot-first"
)

// TriesSpot reports whether the first choice is spot.
func (c CapacityType) TriesSpot() bool { return c == Spot || c == SpotFirst }

// Architecture is a processor architecture, as EC2 spells it.
type Architecture string

// The architectures that have images.
const (
	X86 Architecture = "x86_64"
	ARM Architecture = "arm64"
)

// OS names a public image.
type OS string

// The systems that zonedeck can find an image for.
const (
	Ubuntu2004      OS = "ubuntu-20.04"
	Ubuntu2204      OS = "ubuntu-22.04"
	Ubuntu2404      OS = "ubuntu-24.04"
	Ubuntu2604      OS = "ubuntu-26.04"
	AmazonLinux2023 OS = "amazon-linux-2023"
	Debian12        OS = "debian-12"
	Debian13        OS = "debian-13"
	Rocky9          OS = "rocky-9"
	Fedora42        OS = "fedora-42"
	GPU             OS = "gpu"

	DefaultOS = Ubuntu2404
)

// Systems lists every OS, the default first.
func Systems() []OS {
	return []OS{
		Ubuntu2404, GPU, Ubuntu2204, Ubuntu2604, AmazonLinux2023, Debian12, Debian13, Rocky9, Ubuntu2004, Fedora42,
	}
}

// Pool is Count like machines. CapacityType, OS, Architecture and RootVolumeGiB
// stay empty unless the user set them, because a launch template fills the gaps.
type Pool struct {
	Name                 string            `json:"name,omitempty"`
	Count                int               `json:"count"`
	InstanceTypes        []string          `json:"instanceTypes,omitempty"`
	InstanceRequirements *Requirements     `json:"instanceRequirements,omitempty"`
	Where                string            `json:"where,omitempty"`
	LaunchTemplate       *LaunchTemplate   `json:"launchTemplate,omitempty"`
	CapacityType         CapacityType      `json:"capacityType,omitempty"`
	MaxPricePerHour      *float64          `json:"maxPricePerHour,omitempty"`
	EFA                  bool              `json:"efa,omitempty"`
	OS                   OS                `json:"os,omitempty"`
	Image                string            `json:"image,omitempty"`
	Architecture         Architecture      `json:"architecture,omitempty"`
	Zones                []string          `json:"zones,omitempty"`
	Private              bool              `json:"private,omitempty"`
	Spread               bool              `json:"spread,omitempty"`
	RootVolumeGiB        int               `json:"rootVolumeGiB,omitempty"`
	KMSKey               string            `json:"kmsKey,omitempty"`
	Subnets              []string          `json:"subnets,omitempty"`
	SecurityGroups       []string          `json:"securityGroups,omitempty"`
	InstanceProfile      string            `json:"instanceProfile,omitempty"`
	CapacityReservation  string            `json:"capacityReservation,omitempty"`
	UserData             string            `json:"userData,omitempty" spec:"script"`
	Role                 Role              `json:"role,omitempty"`
	EKS                  EKSNodes          `json:"eks,omitzero"`
	Labels               map[string]string `json:"labels,omitempty"`
	Tags                 map[string]string `json:"tags,omitempty"`
}

// LaunchTemplate refers to a template by Name or by ID. An empty Version means its default.
type LaunchTemplate struct {
	Name    string `json:"name,omitempty"`
	ID      string `json:"id,omitempty"`
	Version string `json:"version,omitempty"`
}

package cloud

import (
	"slices"
	"time"
)

// Kind is a type of resource, named as EC2 names it in a tag specification.
type Kind string

// The kinds that zonedeck makes, or may meet in one of its VPCs.
const (
	VPC              Kind = "vpc"
	InternetGateway  Kind = "internet-gateway"
	RouteTable       Kind = "route-table"
	Subnet           Kind = "subnet"
	SecurityGroup    Kind = "security-group"
	KeyPair          Kind = "key-pair"
	Address          Kind = "elastic-ip"
	NATGateway       Kind = "natgateway"
	Instance         Kind = "instance"
	Volume           Kind = "volume"
	NetworkInterface Kind = "network-interface"
	Endpoint         Kind = "vpc-endpoint"
	NetworkACL       Kind = "network-acl"
)

var kindLabels = map[Kind]string{
	VPC: "VPC", InternetGateway: "internet gateway", RouteTable: "route table", Subnet: "subnet",
	SecurityGroup: "security group", KeyPair: "key pair", Address: "Elastic IP", NATGateway: "NAT gateway",
	Instance: "instance", Volume: "volume", NetworkInterface: "network interface", Endpoint: "VPC endpoint", NetworkACL: "network ACL",
}

// Label names the kind in plain words.
func (k Kind) Label() string { return kindLabels[k] }

// State is where a resource is in its life. Instances use EC2's own states;
// other kinds are mapped to Pending, Ready, ShuttingDown and Terminated.
type State string

// The states.
const (
	Pending      State = "pending"
	Ready        State = "running"
	Stopping     State = "stopping"
	Stopped      State = "stopped"
	ShuttingDown State = "shutting-down"
	Terminated   State = "terminated"
)

// Ending reports whether the resource is gone or on its way out.
func (s State) Ending() bool { return s == ShuttingDown || s == Terminated }

// The tags that zonedeck puts on what it makes.
const (
	TagID      = "zonedeck:id"
	TagName    = "zonedeck:name"
	TagOwner   = "zonedeck:owner"
	TagPool    = "zonedeck:pool"
	TagExpires = "zonedeck:expires"
	// TagStep names the step that made the resource, which is how one is found when its ID never arrived.
	TagStep = "zonedeck:step"
	// TagUser is an instance's login name, so that an adopted environment can be reached.
	TagUser = "zonedeck:user"
)

// Tags is a resource's tags, by key.
type Tags map[string]string

// Resource is anything in EC2, as last read. A field that its kind lacks is empty.
type Resource struct {
	Kind  Kind
	ID    string
	Name  string // of a key pair or a security group
	State State
	VPC   string
	Zone  string
	Tags  Tags
	// Implicit marks what comes and goes with something else: a VPC's main route table,
	// default group and default ACL, and an attached volume or interface.
	Implicit bool
	// GuardDuty marks the endpoint and the group that AWS puts into a VPC by itself.
	GuardDuty    bool
	Associations []string // a route table's
	Rules        []Rule   // a security group's SSH rules
	Machine      Machine  // an instance's
	// Failure is why an instance or a NAT gateway ended, if EC2 says.
	Failure *Error
}

// Machine is what is particular to an instance.
type Machine struct {
	Type                string
	VCPUs               int
	Spot, Reserved      bool
	PrivateIP, PublicIP string
	Launched            time.Time
}

// Rule lets one IPv4 range reach SSH.
type Rule struct {
	CIDR string
	// Caller is set on a rule for someone's own address, and tells allow-me whose it is.
	Caller string
}

// Query selects resources of one kind. The conditions that are set must all hold.
type Query struct {
	Kind        Kind
	Environment string // the value of TagID; AnyEnvironment matches all that bear it
	VPC         string
	IDs         []string // unknown ones are left out, not refused
	Name        string   // a key pair's
	Live        bool     // only instances that are pending or running
}

// AnyEnvironment is the Query.Environment that matches whatever zonedeck made.
const AnyEnvironment = "*"

// Matches reports whether the query selects the resource.
func (q Query) Matches(res Resource) bool {
	id := res.Tags[TagID]
	return (q.Environment == "" || q.Environment == id || q.Environment == AnyEnvironment && id != "") &&
		(q.VPC == "" || q.VPC == res.VPC) &&
		(len(q.IDs) == 0 || slices.Contains(q.IDs, res.ID)) &&
		(q.Name == "" || q.Name == res.Name) &&
		(!q.Live || res.State == Pending || res.State == Ready)
}

package cloud

import (
	"slices"
	"time"
)

// Kind is a type of resource, named as EC2 names it in a tag specification, or IAM in an ARN.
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
	PlacementGroup   Kind = "placement-group"
	Role             Kind = "role"
	InstanceProfile  Kind = "instance-profile"
	Cluster          Kind = "eks-cluster"
	Schedule         Kind = "schedule"
	LoadBalancer     Kind = "load-balancer"
	TargetGroup      Kind = "target-group"
)

// Facts is all that the engine and the screens know of a kind.
type Facts struct {
	Kind  Kind
	Label string
	// Make, Find and Remove are the IAM actions. A kind with no Make is only met, and one with no Remove is left alone.
	Make, Find, Remove string
	// After lists the kinds that must have gone before it can.
	After []Kind
	Price Price

	// Swept kinds bear the environment's tag and can outlast its machines, so a delete searches for them.
	Swept bool
	// Optional kinds are searched for only in an environment that has had one, so that an older IAM policy is enough.
	Optional bool
	// Global kinds are the same in every region.
	Global bool
	// Occupant kinds can keep a VPC or its parts from being deleted.
	Occupant bool
	// Watched kinds are read whenever an environment is compared with AWS.
	Watched bool
	// BearsDeadline is set if it has the expiry tag.
	BearsDeadline bool
	// GoesSlowly is set if AWS only starts to delete it when asked.
	GoesSlowly bool
	// Consistent is set if reads of it never lag, so that its absence is proof at once.
	Consistent bool
	// ReadyWithin is how long it may take to become ready, if that is longer than a machine may.
	ReadyWithin time.Duration
}

// Price is how a kind is billed. Its zero value means that nobody has said.
type Price struct {
	Billing Billing
	PerHour float64 // in US dollars, under ByTheHour
}

// Billing is where a kind's cost is counted.
type Billing int

// The ways of billing.
const (
	Free Billing = iota + 1
	ByTheHour
	WithItsMachine
)

// AddressPrice is a public IPv4 address for an hour. Like the table's, it is AWS's list price in us-east-1.
// These are small beside a machine's price, so they stand in for every region's. Traffic is not counted.
const AddressPrice = 0.005

var free, withItsMachine = Price{Billing: Free}, Price{Billing: WithItsMachine}

// Table is a list of kinds, in the order that a receipt shows them.
type Table []Facts

var table = Table{{
	Kind: Instance, Label: "instance", Price: withItsMachine,
	Make: "ec2:RunInstances", Find: "ec2:DescribeInstances", Remove: "ec2:TerminateInstances",
	Swept: true, Occupant: true, Watched: true, BearsDeadline: true, GoesSlowly: true,
}, {
	Kind: Cluster, Label: "EKS cluster", Price: Price{ByTheHour, ClusterPrice},
	Make: "eks:CreateCluster", Find: "eks:ListClusters", Remove: "eks:DeleteCluster",
	Swept: true, Optional: true, Watched: true, GoesSlowly: true, Consistent: true, ReadyWithin: 30 * time.Minute,
}, {
	Kind: Schedule, Label: "schedule", Price: free,
	Make: "scheduler:CreateSchedule", Find: "scheduler:GetSchedule", Remove: "scheduler:DeleteSchedule",
	After: []Kind{Cluster}, Swept: true, Optional: true, Consistent: true,
}, {
	Kind: LoadBalancer, Label: "load balancer", Price: Price{ByTheHour, 0.025},
	Find: "elasticloadbalancing:DescribeLoadBalancers", Remove: "elasticloadbalancing:DeleteLoadBalancer",
	After: []Kind{Instance, Cluster}, Optional: true, // a controller would make it again
}, {
	Kind: TargetGroup, Label: "target group", Price: free,
	Find: "elasticloadbalancing:DescribeTargetGroups", Remove: "elasticloadbalancing:DeleteTargetGroup",
	After: []Kind{Instance, Cluster, LoadBalancer}, Optional: true,
}, {
	Kind: Volume, Label: "volume", Price: withItsMachine,
	Make: "ec2:RunInstances", Find: "ec2:DescribeVolumes", Remove: "ec2:DeleteVolume",
	After: []Kind{Instance}, Swept: true,
}, {
	Kind: NetworkInterface, Label: "network interface", Price: free,
	Make: "ec2:RunInstances", Find: "ec2:DescribeNetworkInterfaces", Remove: "ec2:DeleteNetworkInterface",
	After: []Kind{Instance}, Occupant: true,
}, {
	Kind: Endpoint, Label: "VPC endpoint", Price: free, // GuardDuty makes it, and pays for it
	Find: "ec2:DescribeVpcEndpoints", Remove: "ec2:DeleteVpcEndpoints",
	Occupant: true, GoesSlowly: true,
}, {
	Kind: NATGateway, Label: "NAT gateway", Price: Price{ByTheHour, 0.045},
	Make: "ec2:CreateNatGateway", Find: "ec2:DescribeNatGateways", Remove: "ec2:DeleteNatGateway",
	Swept: true, Occupant: true, Watched: true, GoesSlowly: true,
}, {
	Kind: Address, Label: "Elastic IP", Price: Price{ByTheHour, AddressPrice},
	Make: "ec2:AllocateAddress", Find: "ec2:DescribeAddresses", Remove: "ec2:ReleaseAddress",
	After: []Kind{Instance, NATGateway}, Swept: true,
}, {
	Kind: PlacementGroup, Label: "placement group", Price: free,
	Make: "ec2:CreatePlacementGroup", Find: "ec2:DescribePlacementGroups", Remove: "ec2:DeletePlacementGroup",
	After: []Kind{Instance}, Swept: true, Optional: true,
}, {
	Kind: InstanceProfile, Label: "instance profile", Price: free,
	Make: "iam:CreateInstanceProfile", Find: "iam:ListInstanceProfiles", Remove: "iam:DeleteInstanceProfile",
	After: []Kind{Instance}, Swept: true, Optional: true, Global: true,
}, {
	Kind: Role, Label: "IAM role", Price: free,
	Make: "iam:CreateRole", Find: "iam:ListRoles", Remove: "iam:DeleteRole",
	After: []Kind{Instance, InstanceProfile, Cluster, Schedule}, Swept: true, Optional: true, Global: true,
}, {
	Kind: KeyPair, Label: "key pair", Price: free,
	Make: "ec2:ImportKeyPair", Find: "ec2:DescribeKeyPairs", Remove: "ec2:DeleteKeyPair",
	Swept: true,
}, {
	Kind: SecurityGroup, Label: "security group", Price: free,
	Make: "ec2:CreateSecurityGroup", Find: "ec2:DescribeSecurityGroups", Remove: "ec2:DeleteSecurityGroup",
	After: []Kind{Instance, Cluster, LoadBalancer, Endpoint, NetworkInterface},
	Swept: true, Occupant: true, BearsDeadline: true,
}, {
	Kind: Subnet, Label: "subnet", Price: free,
	Make: "ec2:CreateSubnet", Find: "ec2:DescribeSubnets", Remove: "ec2:DeleteSubnet",
	After: []Kind{Instance, Cluster, LoadBalancer, NATGateway, Endpoint, NetworkInterface}, Swept: true, Occupant: true,
}, {
	Kind: RouteTable, Label: "route table", Price: free,
	Make: "ec2:CreateRouteTable", Find: "ec2:DescribeRouteTables", Remove: "ec2:DeleteRouteTable",
	After: []Kind{Instance}, // not a must, but a shutdown script may still need the network
	Swept: true, Occupant: true,
}, {
	Kind: InternetGateway, Label: "internet gateway", Price: free,
	Make: "ec2:CreateInternetGateway", Find: "ec2:DescribeInternetGateways", Remove: "ec2:DeleteInternetGateway",
	After: []Kind{Instance, NATGateway, LoadBalancer}, Swept: true, Occupant: true,
}, {
	Kind: NetworkACL, Label: "network ACL", Price: free,
	Find: "ec2:DescribeNetworkAcls", Occupant: true,
}, {
	Kind: VPC, Label: "VPC", Price: free, // it goes after everything else, as the environment's anchor
	Make: "ec2:CreateVpc", Find: "ec2:DescribeVpcs", Remove: "ec2:DeleteVpc",
	Swept: true, Watched: true, BearsDeadline: true,
}}

// Kinds returns the table of kinds.
func Kinds() Table { return table }

// Where lists the kinds of which something is true.
func (t Table) Where(holds func(Facts) bool) (kinds []Kind) {
	for _, facts := range t {
		if holds(facts) {
			kinds = append(kinds, facts.Kind)
		}
	}
	return kinds
}

// Swept lists the kinds to search for in an environment that has had the given optional ones.
func (t Table) Swept(had []Kind) []Kind {
	return t.Where(func(f Facts) bool { return f.Swept && (!f.Optional || slices.Contains(had, f.Kind)) })
}

// Rank is the kind's place in the table, or -1 for one that only a newer zonedeck knows.
func (k Kind) Rank() int {
	for i := range table {
		if table[i].Kind == k {
			return i
		}
	}
	return -1
}

// Facts returns the kind's row.
func (k Kind) Facts() Facts {
	if i := k.Rank(); i >= 0 {
		return table[i]
	}
	return Facts{Kind: k, Label: string(k)}
}

// Label names the kind in plain words.
func (k Kind) Label() string { return k.Facts().Label }

package ec2sim

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"time"
)

// resource is anything with an EC2 ID.
type resource interface {
	base() *meta
}

// meta is what resources have in common. Not every kind has a VPC, a zone or a state.
type meta struct {
	ID      string
	Serial  int // the order of creation, which is also the order of pages
	Tags    tags
	Created time.Time
	Visible time.Time // when the lag ends

	VPC     string    `json:",omitempty"`
	Zone    string    `json:",omitempty"`
	State   string    `json:",omitempty"`
	Due     time.Time `json:",omitzero"`  // when a transient resource next changes
	Builtin bool      `json:",omitempty"` // comes and goes with its VPC
	Company bool      `json:",omitempty"` // was there before zonedeck
	Owner   string    `json:",omitempty"` // the account that shares it
}

func (m *meta) base() *meta { return m }

func (m *meta) become(state string, until time.Time) { m.State, m.Due = state, until }

// The states, of whichever kinds have them.
const (
	stateActive       = "active"
	stateAvailable    = "available"
	stateClosed       = "closed"
	stateDeleted      = "deleted"
	stateDeleting     = "deleting"
	stateFailed       = "failed"
	stateInUse        = "in-use"
	statePending      = "pending"
	stateRunning      = "running"
	stateShuttingDown = "shutting-down"
	stateStopped      = "stopped"
	stateStopping     = "stopping"
	stateTerminated   = "terminated"
)

// ended reports whether the resource is only still listed.
func (m *meta) ended() bool {
	return m.State == stateTerminated || m.State == stateDeleted || m.State == stateFailed || m.State == stateClosed
}

// kind is one sort of resource.
type kind struct {
	name         string // as in a tag specification
	prefix       string // of its IDs
	notFoundCode string
	goType       reflect.Type
}

var kinds = []*kind{
	{"capacity-reservation", "cr", "InvalidCapacityReservationId.NotFound", reflect.TypeFor[*capacityReservation]()},
	{"elastic-ip", "eipalloc", "InvalidAllocationID.NotFound", reflect.TypeFor[*address]()},
	{"instance", "i", "InvalidInstanceID.NotFound", reflect.TypeFor[*instance]()},
	{"internet-gateway", "igw", "InvalidInternetGatewayID.NotFound", reflect.TypeFor[*internetGateway]()},
	{"key-pair", "key", "InvalidKeyPair.NotFound", reflect.TypeFor[*keyPair]()},
	{"launch-template", "lt", "InvalidLaunchTemplateId.NotFound", reflect.TypeFor[*launchTemplate]()},
	{"natgateway", "nat", "NatGatewayNotFound", reflect.TypeFor[*natGateway]()},
	{"network-acl", "acl", "InvalidNetworkAclID.NotFound", reflect.TypeFor[*networkACL]()},
	{"network-interface", "eni", "InvalidNetworkInterfaceID.NotFound", reflect.TypeFor[*networkInterface]()},
	{"placement-group", "pg", "InvalidPlacementGroup.Unknown", reflect.TypeFor[*placementGroup]()},
	{"route-table", "rtb", "InvalidRouteTableID.NotFound", reflect.TypeFor[*routeTable]()},
	{"security-group", "sg", "InvalidGroup.NotFound", reflect.TypeFor[*securityGroup]()},
	{"spot-instances-request", "sir", "InvalidSpotInstanceRequestID.NotFound", reflect.TypeFor[*spotRequest]()},
	{"subnet", "subnet", "InvalidSubnetID.NotFound", reflect.TypeFor[*subnet]()},
	{"volume", "vol", "InvalidVolume.NotFound", reflect.TypeFor[*volume]()},
	{"vpc", "vpc", "InvalidVpcID.NotFound", reflect.TypeFor[*vpc]()},
	{"vpc-endpoint", "vpce", "InvalidVpcEndpointId.NotFound", reflect.TypeFor[*vpcEndpoint]()},
}

func kindWhere(match func(*kind) bool) *kind {
	for _, k := range kinds {
		if match(k) {
			return k
		}
	}
	return nil
}

func kindFor[T resource]() *kind {
	goType := reflect.TypeFor[T]()
	return kindWhere(func(k *kind) bool { return k.goType == goType })
}

// kindOfID returns nil for an ID of no known kind.
func kindOfID(id string) *kind {
	prefix, _, _ := strings.Cut(id, "-")
	return kindWhere(func(k *kind) bool { return k.prefix == prefix })
}

func (k *kind) notFound(id string) error {
	return refuse(k.notFoundCode, "The %s ID '%s' does not exist", k.name, id)
}

type resources []resource

// UnmarshalJSON tells each resource's type by its ID.
func (rs *resources) UnmarshalJSON(data []byte) error {
	var items []json.RawMessage
	if err := json.Unmarshal(data, &items); err != nil {
		return err
	}
	for _, item := range items {
		var header struct{ ID string }
		if err := json.Unmarshal(item, &header); err != nil {
			return err
		}
		k := kindOfID(header.ID)
		if k == nil {
			return fmt.Errorf("unknown kind of resource %q", header.ID)
		}
		res := reflect.New(k.goType.Elem()).Interface().(resource)
		if err := json.Unmarshal(item, res); err != nil {
			return err
		}
		*rs = append(*rs, res)
	}
	return nil
}

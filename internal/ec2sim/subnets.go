package ec2sim

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// EC2 keeps the first four addresses of a subnet and the last.
const (
	reservedLowAddresses = 4
	reservedAddresses    = reservedLowAddresses + 1
)

type subnet struct {
	meta
	CIDR netip.Prefix
}

var subnetListing = listing[*subnet]{
	idParam: "SubnetId",
	set:     "subnetSet",
	pages:   usualPages,
	fields: fields[*subnet]{
		"subnet-id":         idField[*subnet],
		"vpc-id":            vpcField[*subnet],
		"state":             stateField[*subnet],
		"availability-zone": zoneField[*subnet],
		"cidr-block":        textField(func(s *subnet) string { return s.CIDR.String() }),
		"default-for-az":    fixedField[*subnet]("false"),
	},
}

func (s *subnet) view(r *request) doc {
	return doc{
		"subnetId": s.ID, "vpcId": s.VPC, "state": s.State, "cidrBlock": s.CIDR.String(),
		"availabilityZone": s.Zone, "availabilityZoneId": r.region.Zone(s.Zone).ID,
		"availableIpAddressCount": s.freeAddresses(r.estate), "defaultForAz": false, "mapPublicIpOnLaunch": false,
		"ownerId": cmp.Or(s.Owner, r.Account), "tagSet": s.Tags.view(),
	}
}

func (s *subnet) interfaces(e *estate) []*networkInterface {
	return where(e, func(n *networkInterface) bool { return n.Subnet == s.ID })
}

func (s *subnet) freeAddresses(e *estate) int {
	return 1<<(32-s.CIDR.Bits()) - reservedAddresses - len(s.interfaces(e))
}

func (s *subnet) checkRoom(e *estate, addresses int) error {
	if s.freeAddresses(e) < addresses {
		return refuse("InsufficientFreeAddressesInSubnet",
			"There are not enough free addresses in subnet '%s' to satisfy the request.", s.ID)
	}
	return nil
}

// newInterface returns an interface with the lowest free address, for the caller to add.
func (s *subnet) newInterface(e *estate, groups []string) *networkInterface {
	taken := map[netip.Addr]bool{}
	for _, n := range s.interfaces(e) {
		taken[n.PrivateIP] = true
	}
	ip := s.CIDR.Addr()
	for i := 0; i < reservedLowAddresses || taken[ip]; i++ {
		ip = ip.Next()
	}
	return &networkInterface{
		meta:   meta{VPC: s.VPC, Zone: s.Zone, State: stateAvailable},
		Subnet: s.ID, PrivateIP: ip, Groups: groups, Type: plainInterface,
	}
}

func createSubnet(r *request) (doc, error) {
	v, err := findParam[*vpc](r, "VpcId")
	if err != nil {
		return nil, err
	}
	zone, err := r.subnetZone()
	if err != nil {
		return nil, err
	}
	block, err := r.networkBlock("InvalidSubnet.Range")
	if err != nil {
		return nil, err
	}
	if block.Bits() < v.CIDR.Bits() || !v.CIDR.Contains(block.Addr()) {
		return nil, refuse("InvalidSubnet.Range", "The CIDR '%s' is invalid.", block)
	}
	if exists(r.estate, func(s *subnet) bool { return s.VPC == v.ID && s.CIDR.Overlaps(block) }) {
		return nil, refuse("InvalidSubnet.Conflict", "The CIDR '%s' conflicts with another subnet", block)
	}
	s := &subnet{meta{VPC: v.ID, Zone: zone.Name, State: stateAvailable}, block}
	if err := create(r, s); err != nil {
		return nil, err
	}
	return doc{"subnet": s.view(r)}, nil
}

// subnetZone picks the last zone when the caller names none. That one tends to
// offer the fewest types, which exposes a caller who leaves the choice to AWS.
func (r *request) subnetZone() (*catalog.Zone, error) {
	name, id, standard := r.text("AvailabilityZone"), r.text("AvailabilityZoneId"), r.region.StandardZones()
	if name != "" && id != "" {
		return nil, invalidCombination("AvailabilityZone and AvailabilityZoneId cannot both be specified")
	}
	if name == "" && id == "" {
		return standard[len(standard)-1], nil
	}
	if zone := r.region.Zone(cmp.Or(name, id)); zone != nil && (zone.Name == name || zone.ID == id) {
		return zone, nil
	}
	return nil, invalidValue("Value (%s) for parameter availabilityZone is invalid. "+
		"Subnets can currently only be created in the following availability zones: %s.",
		cmp.Or(name, id), strings.Join(pluck(standard, func(z *catalog.Zone) string { return z.Name }), ", "))
}

func deleteSubnet(r *request) (doc, error) {
	s, err := findParam[*subnet](r, "SubnetId")
	if err != nil {
		return nil, err
	}
	holdsCluster := slices.ContainsFunc(r.Clusters, func(c *cluster) bool { return slices.Contains(c.Subnets, s.ID) })
	if len(s.interfaces(r.estate)) > 0 || holdsCluster {
		return nil, hasDependents(s.ID)
	}
	for _, t := range all[*routeTable](r.estate) {
		t.Associations = slices.DeleteFunc(t.Associations, func(a association) bool { return a.Subnet == s.ID })
	}
	r.remove(s)
	return done(), nil
}

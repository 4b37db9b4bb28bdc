package ec2sim

import (
	"fmt"
	"maps"
	"net/netip"
	"net/url"
	"slices"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// Company describes a VPC that was there before zonedeck. Zones go by name.
type Company struct {
	Name string
	// Public subnets route to an internet gateway through the main table, as a default VPC's do.
	// Private ones go through a NAT gateway in the first public one, and Isolated ones nowhere.
	Public, Private, Isolated []string
	// Small gives the subnets room for 11 machines each.
	Small bool
	// Default makes it the region's default VPC.
	Default bool
	// Owner is the account that shares it, whose tags and NAT gateways are then invisible.
	Owner string
	// Endpoints names the services, such as ssm, that it has interface endpoints for.
	Endpoints []string
}

// CompanyIDs are the IDs of a Company's parts.
type CompanyIDs struct {
	VPC, Group                string
	Public, Private, Isolated map[string]string // subnets, by zone
	All                       []string
}

// AddCompany gives the current account such a VPC, with a security group. None of it is among the [Sim.Leftovers].
func (s *Sim) AddCompany(region string, c Company) (ids CompanyIDs) {
	conditions := s.current().faultless()
	s.mustUpdate(func(w *world) { ids = w.addCompany(conditions, region, c) })
	return ids
}

// addCompany builds in an estate apart, so that the IDs of what is made later do not depend on it.
func (w *world) addCompany(conditions Conditions, region string, c Company) CompanyIDs {
	conditions.NATDelay = 0
	r := &request{region: catalog.RegionNamed(region), conditions: conditions}
	r.enter(w)
	home := r.estate
	serial := home.Counters["resources"]
	r.estate = &estate{Account: fmt.Sprint(home.Account, serial), Region: region}
	r.Counters = map[string]int{"resources": serial}
	ids := c.build(r)
	for _, res := range r.Resources {
		m := res.base()
		m.Company, m.Owner = true, c.Owner
		if c.Owner != "" && m.ID != ids.Group {
			m.Tags = nil
		}
		if _, isNAT := res.(*natGateway); isNAT && c.Owner != "" {
			m.Visible = r.now.AddDate(100, 0, 0)
		}
		ids.All = append(ids.All, m.ID)
	}
	home.Resources = append(home.Resources, r.Resources...)
	home.Counters["resources"] = r.Counters["resources"]
	return ids
}

func (c Company) build(r *request) CompanyIDs {
	v := makeWith[*vpc](r, createVPC, "CidrBlock", "10.20.0.0/16")
	v.Default, v.DNSHostnames = c.Default, true
	if c.Name != "" {
		v.Tags = tags{"Name": c.Name}
	}
	everywhere := netip.MustParsePrefix("0.0.0.0/0")
	gateway, main := add(r, &internetGateway{meta: meta{VPC: v.ID}}, nil), all[*routeTable](r.estate)[0]
	main.Routes = append(main.Routes, route{everywhere, gateway.ID})

	ids := CompanyIDs{
		VPC: v.ID, Group: add(r, newSecurityGroup(v.ID, "office", "The office's ranges"), nil).ID,
		Public: c.subnets(r, v, c.Public), Private: c.subnets(r, v, c.Private), Isolated: c.subnets(r, v, c.Isolated),
	}
	if len(c.Private) > 0 {
		eip := makeWith[*address](r, allocateAddress, "Domain", "vpc")
		nat := makeWith[*natGateway](r, createNATGateway, "SubnetId", ids.Public[c.Public[0]], "AllocationId", eip.ID)
		r.addTable(v, ids.Private, route{everywhere, nat.ID})
	}
	if len(c.Isolated) > 0 {
		r.addTable(v, ids.Isolated)
	}
	for _, service := range c.Endpoints {
		name := "com.amazonaws." + r.Region + "." + service
		add(r, &vpcEndpoint{meta: meta{VPC: v.ID, State: stateAvailable}, Service: name}, nil)
	}
	return ids
}

func (c Company) subnets(r *request, v *vpc, zones []string) map[string]string {
	ids, bits := map[string]string{}, 24
	if c.Small {
		bits = 28
	}
	for _, zone := range zones {
		block := fmt.Sprintf("10.20.%d.0/%d", len(all[*subnet](r.estate)), bits)
		ids[zone] = makeWith[*subnet](r, createSubnet, "VpcId", v.ID, "AvailabilityZone", zone, "CidrBlock", block).ID
	}
	return ids
}

func (r *request) addTable(v *vpc, subnets map[string]string, routes ...route) {
	t := add(r, newRouteTable(v), nil)
	t.Routes = append(t.Routes, routes...)
	for _, id := range slices.Sorted(maps.Values(subnets)) {
		t.Associations = append(t.Associations, association{r.newID("rtbassoc"), id})
	}
}

// makeWith runs a handler on pairs of names and values, and returns what it made.
func makeWith[T resource](r *request, handle handler, pairs ...string) T {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		values.Set(pair[0], pair[1])
	}
	r.params = parseParams(values)
	_, err := handle(r)
	must(err)
	made := all[T](r.estate)
	return made[len(made)-1]
}

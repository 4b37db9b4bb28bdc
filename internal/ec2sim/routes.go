package ec2sim

import (
	"net/netip"
	"slices"
	"strconv"
)

const localTarget = "local"

type routeTable struct {
	meta
	Routes       []route
	Associations []association
}

type route struct {
	Destination netip.Prefix
	Target      string // localTarget, or the ID of an internet or NAT gateway
}

// association has no subnet if it makes its table the main one.
type association struct{ ID, Subnet string }

var routeTableListing = listing[*routeTable]{
	idParam: "RouteTableId",
	set:     "routeTableSet",
	pages:   pageLimits{5, 100},
	fields: fields[*routeTable]{
		"route-table-id":   idField[*routeTable],
		"vpc-id":           vpcField[*routeTable],
		"association.main": func(t *routeTable) []string { return pluck(t.Associations, association.mainFlag) },
		"association.subnet-id": func(t *routeTable) []string {
			return pluck(t.Associations, func(a association) string { return a.Subnet })
		},
	},
}

func newRouteTable(v *vpc) *routeTable {
	return &routeTable{meta: meta{VPC: v.ID}, Routes: []route{{v.CIDR, localTarget}}}
}

func (a association) mainFlag() string { return strconv.FormatBool(a.Subnet == "") }

func (t *routeTable) view(r *request) doc {
	return doc{
		"routeTableId": t.ID, "vpcId": t.VPC, "ownerId": r.Account, "tagSet": t.Tags.view(),
		"routeSet": docs(t.Routes, func(rt route) doc { return rt.view(r.estate, t.VPC) }),
		"associationSet": docs(t.Associations, func(a association) doc {
			return doc{
				"routeTableAssociationId": a.ID, "routeTableId": t.ID, "subnetId": a.Subnet, "main": a.mainFlag(),
				"associationState": doc{"state": "associated"},
			}
		}),
	}
}

func (rt route) view(e *estate, vpcID string) doc {
	d := doc{"destinationCidrBlock": rt.Destination.String(), "state": stateActive, "origin": "CreateRoute"}
	if rt.Target == localTarget {
		return d.with(doc{"gatewayId": rt.Target, "origin": "CreateRouteTable"})
	}
	if target, ok := byID[resource](e, rt.Target); !ok || target.base().ended() || target.base().VPC != vpcID {
		d["state"] = "blackhole"
	}
	if kindOfID(rt.Target) == kindFor[*natGateway]() {
		return d.with(doc{"natGatewayId": rt.Target})
	}
	return d.with(doc{"gatewayId": rt.Target})
}

func createRouteTable(r *request) (doc, error) {
	return createOnce(r, "routeTable", func(r *request) (*routeTable, error) {
		v, err := findParam[*vpc](r, "VpcId")
		if err != nil {
			return nil, err
		}
		t := newRouteTable(v)
		return t, create(r, t)
	})
}

func deleteRouteTable(r *request) (doc, error) {
	t, err := findParam[*routeTable](r, "RouteTableId")
	if err != nil {
		return nil, err
	}
	if len(t.Associations) > 0 {
		return nil, hasDependents(t.ID)
	}
	r.remove(t)
	return done(), nil
}

func (t *routeTable) routeTo(destination netip.Prefix) int {
	return slices.IndexFunc(t.Routes, func(rt route) bool { return rt.Destination == destination })
}

func (r *request) tableAndDestination() (*routeTable, netip.Prefix, error) {
	t, err := findParam[*routeTable](r, "RouteTableId")
	if err != nil {
		return nil, netip.Prefix{}, err
	}
	destination, err := parseCIDR(r.text("DestinationCidrBlock"))
	return t, destination, err
}

func (r *request) routeTarget() (*meta, error) {
	if r.has("GatewayId") == r.has("NatGatewayId") {
		return nil, invalidCombination("The request must contain exactly one of gatewayId and natGatewayId")
	}
	if id := r.text("GatewayId"); id != "" {
		if g, ok := byID[*internetGateway](r.estate, id); ok && r.sees(g) {
			return g.base(), nil
		}
		return nil, refuse("InvalidGatewayID.NotFound", "The gateway ID '%s' does not exist", id)
	}
	n, err := findParam[*natGateway](r, "NatGatewayId")
	if err != nil {
		return nil, err
	}
	if n.ended() {
		return nil, kindFor[*natGateway]().notFound(n.ID)
	}
	return n.base(), nil
}

func createRoute(r *request) (doc, error) {
	t, destination, err := r.tableAndDestination()
	if err != nil {
		return nil, err
	}
	target, err := r.routeTarget()
	switch {
	case err != nil:
		return nil, err
	case target.VPC != t.VPC:
		return nil, differentNetworks("route table "+t.ID, "network gateway "+target.ID)
	case t.routeTo(destination) >= 0:
		return nil, refuse("RouteAlreadyExists", "The route identified by %s already exists.", destination)
	}
	t.Routes = append(t.Routes, route{destination, target.ID})
	return done(), nil
}

func deleteRoute(r *request) (doc, error) {
	t, destination, err := r.tableAndDestination()
	if err != nil {
		return nil, err
	}
	i := t.routeTo(destination)
	if i < 0 {
		return nil, refuse("InvalidRoute.NotFound",
			"no route with destination-cidr-block %s in route table %s", destination, t.ID)
	}
	if t.Routes[i].Target == localTarget {
		return nil, invalidValue("cannot remove local route %s in route table %s", destination, t.ID)
	}
	t.Routes = slices.Delete(t.Routes, i, i+1)
	return done(), nil
}

// associationWhere returns a table and the index of its association that matches, or nil.
func (e *estate) associationWhere(match func(association) bool) (*routeTable, int) {
	for _, t := range all[*routeTable](e) {
		if i := slices.IndexFunc(t.Associations, match); i >= 0 {
			return t, i
		}
	}
	return nil, 0
}

func associateRouteTable(r *request) (doc, error) {
	t, err := findParam[*routeTable](r, "RouteTableId")
	if err != nil {
		return nil, err
	}
	s, err := findParam[*subnet](r, "SubnetId")
	if err != nil {
		return nil, err
	}
	if s.VPC != t.VPC {
		return nil, differentNetworks("route table "+t.ID, "subnet "+s.ID)
	}
	if other, _ := r.associationWhere(func(a association) bool { return a.Subnet == s.ID }); other != nil {
		return nil, refuse("Resource.AlreadyAssociated",
			"the specified association for route table %s conflicts with an existing association", t.ID)
	}
	id := r.newID("rtbassoc")
	t.Associations = append(t.Associations, association{id, s.ID})
	return doc{"associationId": id, "associationState": doc{"state": "associated"}}, nil
}

func disassociateRouteTable(r *request) (doc, error) {
	id := r.text("AssociationId")
	t, i := r.associationWhere(func(a association) bool { return a.ID == id })
	if t == nil {
		return nil, refuse("InvalidAssociationID.NotFound", "The association ID '%s' does not exist", id)
	}
	if t.Associations[i].Subnet == "" {
		return nil, invalidValue("cannot disassociate the main route table association %s", id)
	}
	t.Associations = slices.Delete(t.Associations, i, i+1)
	return done(), nil
}

package ec2sim

import (
	"slices"
	"time"
)

type natGateway struct {
	meta
	Subnet  string
	Address string
	// A gateway that cannot work is accepted all the same, and fails with this when its time is up.
	FailureCode, FailureMessage string
}

var natGatewayListing = listing[*natGateway]{
	idParam: "NatGatewayId",
	set:     "natGatewaySet",
	pages:   usualPages,
	fields: fields[*natGateway]{
		"nat-gateway-id": idField[*natGateway],
		"vpc-id":         vpcField[*natGateway],
		"state":          stateField[*natGateway],
		"subnet-id":      textField(func(n *natGateway) string { return n.Subnet }),
	},
}

func (n *natGateway) view(r *request) doc {
	addr := doc{"allocationId": n.Address, "isPrimary": true}
	for _, nic := range r.interfacesOf(n.ID) {
		addr.with(doc{"networkInterfaceId": nic.ID, "privateIp": nic.PrivateIP.String(), "publicIp": nic.PublicIP})
	}
	d := doc{
		"natGatewayId": n.ID, "vpcId": n.VPC, "subnetId": n.Subnet, "state": n.State, "connectivityType": "public",
		"natGatewayAddressSet": []doc{addr}, "createTime": n.Created, "tagSet": n.Tags.view(),
	}
	if n.State == stateFailed {
		d.with(doc{"failureCode": n.FailureCode, "failureMessage": n.FailureMessage})
	}
	return d
}

func (n *natGateway) ripen(e *estate, due time.Time) {
	switch {
	case n.ended():
		e.remove(n)
	case n.State == stateDeleting:
		n.end(e, stateDeleted, due)
	case n.FailureCode != "":
		n.end(e, stateFailed, due)
	default:
		n.State = stateAvailable
	}
}

func (n *natGateway) end(e *estate, state string, at time.Time) {
	for _, nic := range e.interfacesOf(n.ID) {
		if a, ok := first(e, func(a *address) bool { return a.Interface == nic.ID }); ok {
			a.Association, a.Interface = "", ""
		}
		e.remove(nic)
	}
	n.become(state, at.Add(retention))
}

func createNATGateway(r *request) (doc, error) {
	return createOnce(r, "natGateway", buildNATGateway)
}

func buildNATGateway(r *request) (*natGateway, error) {
	s, err := findParam[*subnet](r, "SubnetId")
	if err != nil {
		return nil, err
	}
	a, err := findParam[*address](r, "AllocationId")
	if err != nil {
		return nil, err
	}
	if slices.Contains(r.conditions.NoNATZones, s.Zone) {
		return nil, refuse("NotAvailableInZone", "Nat Gateway is not available in this availability zone")
	}
	inZone := where(r.estate, func(n *natGateway) bool { return n.Zone == s.Zone && !n.ended() })
	if r.exceeds(quotaNATGatewaysPerZone, len(inZone)+1) {
		return nil, refuse("NatGatewayLimitExceeded",
			"The maximum number of NAT gateways in %s has been reached.", s.Zone)
	}
	n := &natGateway{meta: meta{VPC: s.VPC, Zone: s.Zone}, Subnet: s.ID, Address: a.ID}
	if err := create(r, n); err != nil {
		return nil, err
	}
	n.become(statePending, r.now.Add(r.conditions.NATDelay))

	switch {
	case !r.hasInternetGateway(s.VPC):
		n.FailureCode = "Gateway.NotAttached"
		n.FailureMessage = "Network " + s.VPC + " has no Internet gateway attached"
	case a.Association != "":
		n.FailureCode = "Resource.AlreadyAssociated"
		n.FailureMessage = "Elastic IP address [" + a.ID + "] is already associated"
	case s.freeAddresses(r.estate) == 0:
		n.FailureCode = "InsufficientFreeAddressesInSubnet"
		n.FailureMessage = "Subnet has insufficient free addresses to create this NAT gateway"
	default:
		nic := add(r, s.newInterface(r.estate, nil), nil)
		nic.attach(n.ID, "nat_gateway", "Interface for NAT Gateway "+n.ID)
		nic.PublicIP = a.IP
		a.Association, a.Interface = r.newID("eipassoc"), nic.ID
	}
	return n, nil
}

func deleteNATGateway(r *request) (doc, error) {
	n, err := findParam[*natGateway](r, "NatGatewayId")
	if err != nil {
		return nil, err
	}
	switch n.State {
	case statePending, stateAvailable:
		n.become(stateDeleting, r.now.Add(r.conditions.NATDelay))
	case stateFailed:
		n.State = stateDeleted
	}
	return doc{"natGatewayId": n.ID}, nil
}

package ec2sim

import "time"

// vpcEndpoint is an interface endpoint. Only [Sim.AddGuardDuty] makes one.
type vpcEndpoint struct {
	meta
	Service string
	Groups  []string
}

var vpcEndpointListing = listing[*vpcEndpoint]{
	idParam: "VpcEndpointId",
	set:     "vpcEndpointSet",
	pages:   pageLimits{1, 1000},
	fields: fields[*vpcEndpoint]{
		"vpc-endpoint-id":    idField[*vpcEndpoint],
		"vpc-id":             vpcField[*vpcEndpoint],
		"vpc-endpoint-state": stateField[*vpcEndpoint],
		"vpc-endpoint-type":  fixedField[*vpcEndpoint]("Interface"),
		"service-name":       textField(func(p *vpcEndpoint) string { return p.Service }),
	},
}

func (p *vpcEndpoint) view(r *request) doc {
	nics := r.interfacesOf(p.ID)
	return doc{
		"vpcEndpointId":         p.ID,
		"vpcEndpointType":       "Interface",
		"vpcId":                 p.VPC,
		"serviceName":           p.Service,
		"state":                 p.State,
		"networkInterfaceIdSet": pluck(nics, func(n *networkInterface) string { return n.ID }),
		"subnetIdSet":           pluck(nics, func(n *networkInterface) string { return n.Subnet }),
		"groupSet":              r.groupViews(p.Groups),
		"creationTimestamp":     p.Created,
		"ownerId":               r.Account,
		"tagSet":                p.Tags.view(),
	}
}

func (p *vpcEndpoint) ripen(e *estate, _ time.Time) {
	for _, nic := range e.interfacesOf(p.ID) {
		e.remove(nic)
	}
	e.remove(p)
}

// deleteVPCEndpoints reports its failures inside a successful reply.
func deleteVPCEndpoints(r *request) (doc, error) {
	if err := r.require("VpcEndpointId"); err != nil {
		return nil, err
	}
	var unsuccessful []doc
	for _, id := range r.texts("VpcEndpointId") {
		switch p, ok := byID[*vpcEndpoint](r.estate, id); {
		case !ok:
			why := doc{
				"code": "InvalidVpcEndpoint.NotFound", "message": "The Vpc Endpoint Id '" + id + "' does not exist",
			}
			unsuccessful = append(unsuccessful, doc{"resourceId": id, "error": why})
		case p.State != stateDeleting:
			p.become(stateDeleting, r.now.Add(r.conditions.NATDelay))
		}
	}
	return doc{"unsuccessful": unsuccessful}, nil
}

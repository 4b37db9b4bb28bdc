package ec2sim

// internetGateway has a VPC while it is attached.
type internetGateway struct{ meta }

var internetGatewayListing = listing[*internetGateway]{
	idParam: "InternetGatewayId",
	set:     "internetGatewaySet",
	pages:   usualPages,
	fields: fields[*internetGateway]{
		"internet-gateway-id": idField[*internetGateway],
		"attachment.vpc-id":   vpcField[*internetGateway],
	},
}

func (g *internetGateway) view(r *request) doc {
	attachments := docs(vpcField(g), func(id string) doc { return doc{"vpcId": id, "state": stateAvailable} })
	return doc{"internetGatewayId": g.ID, "attachmentSet": attachments, "ownerId": r.Account, "tagSet": g.Tags.view()}
}

func (e *estate) hasInternetGateway(vpcID string) bool {
	return exists(e, func(g *internetGateway) bool { return g.VPC == vpcID })
}

func createInternetGateway(r *request) (doc, error) {
	if r.exceeds(quotaInternetGateways, len(all[*internetGateway](r.estate))+1) {
		return nil, refuse("InternetGatewayLimitExceeded", "The maximum number of internet gateways has been reached.")
	}
	g := &internetGateway{}
	if err := create(r, g); err != nil {
		return nil, err
	}
	return doc{"internetGateway": g.view(r)}, nil
}

func (r *request) gatewayAndVPC() (*internetGateway, *vpc, error) {
	g, err := findParam[*internetGateway](r, "InternetGatewayId")
	if err != nil {
		return nil, nil, err
	}
	v, err := findParam[*vpc](r, "VpcId")
	return g, v, err
}

func attachInternetGateway(r *request) (doc, error) {
	g, v, err := r.gatewayAndVPC()
	switch {
	case err != nil:
		return nil, err
	case g.VPC != "":
		return nil, refuse("Resource.AlreadyAssociated", "resource %s is already attached to network %s", g.ID, g.VPC)
	case r.hasInternetGateway(v.ID):
		return nil, invalidValue("Network %s already has an internet gateway attached", v.ID)
	}
	g.VPC = v.ID
	return done(), nil
}

func detachInternetGateway(r *request) (doc, error) {
	g, v, err := r.gatewayAndVPC()
	switch {
	case err != nil:
		return nil, err
	case g.VPC != v.ID:
		return nil, refuse("Gateway.NotAttached", "resource %s is not attached to network %s", g.ID, v.ID)
	case exists(r.estate, func(n *networkInterface) bool { return n.VPC == v.ID && n.PublicIP != "" }):
		return nil, refuse("DependencyViolation",
			"Network %s has some mapped public address(es). Please unmap those public address(es) before detaching "+
				"the gateway.", v.ID)
	}
	g.VPC = ""
	return done(), nil
}

func deleteInternetGateway(r *request) (doc, error) {
	g, err := findParam[*internetGateway](r, "InternetGatewayId")
	if err != nil {
		return nil, err
	}
	if g.VPC != "" {
		return nil, hasDependents(g.ID)
	}
	r.remove(g)
	return done(), nil
}

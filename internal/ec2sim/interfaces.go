package ec2sim

import "net/netip"

// plainInterface is the type of an interface that no AWS service manages.
const plainInterface = "interface"

// networkInterface is what ties a subnet, a group or an internet gateway down.
type networkInterface struct {
	meta
	Subnet      string
	PrivateIP   netip.Addr
	PublicIP    string
	Groups      []string
	Type        string
	Description string
	Holder      string // the instance, NAT gateway or endpoint that it is attached to
	Outlives    bool   // stays when its instance terminates
}

var networkInterfaceListing = listing[*networkInterface]{
	idParam: "NetworkInterfaceId",
	set:     "networkInterfaceSet",
	pages:   usualPages,
	fields: fields[*networkInterface]{
		"network-interface-id":   idField[*networkInterface],
		"vpc-id":                 vpcField[*networkInterface],
		"status":                 stateField[*networkInterface],
		"availability-zone":      zoneField[*networkInterface],
		"subnet-id":              textField(func(n *networkInterface) string { return n.Subnet }),
		"interface-type":         textField(func(n *networkInterface) string { return n.Type }),
		"description":            textField(func(n *networkInterface) string { return n.Description }),
		"attachment.instance-id": textField((*networkInterface).instanceID),
		"requester-managed":      flagField((*networkInterface).managed),
		"group-id":               func(n *networkInterface) []string { return n.Groups },
	},
}

func (n *networkInterface) managed() bool { return n.Type != plainInterface }

func (n *networkInterface) instanceID() string {
	if n.managed() {
		return ""
	}
	return n.Holder
}

func (n *networkInterface) attach(holder, interfaceType, description string) {
	n.State, n.Holder, n.Type, n.Description = stateInUse, holder, interfaceType, description
}

func (n *networkInterface) view(r *request) doc {
	d := doc{
		"networkInterfaceId": n.ID, "vpcId": n.VPC, "subnetId": n.Subnet, "availabilityZone": n.Zone, "status": n.State,
		"privateIpAddress": n.PrivateIP.String(), "groupSet": r.groupViews(n.Groups), "interfaceType": n.Type,
		"description": n.Description, "requesterManaged": n.managed(), "ownerId": r.Account, "tagSet": n.Tags.view(),
	}
	if n.Holder != "" {
		d["attachment"] = doc{
			"attachmentId": "eni-attach" + n.ID[len("eni"):], "instanceId": n.instanceID(), "deviceIndex": 0,
			"status": "attached", "deleteOnTermination": !n.managed() && !n.Outlives,
		}
	}
	if n.PublicIP != "" {
		d["association"] = doc{"publicIp": n.PublicIP}
	}
	return d
}

func (e *estate) interfacesOf(holder string) []*networkInterface {
	return where(e, func(n *networkInterface) bool { return n.Holder == holder })
}

func createNetworkInterface(r *request) (doc, error) {
	return createOnce(r, "networkInterface", func(r *request) (*networkInterface, error) {
		s, err := findParam[*subnet](r, "SubnetId")
		if err != nil {
			return nil, err
		}
		groups, err := r.groupsFor(s, r.texts("SecurityGroupId"))
		if err != nil {
			return nil, err
		}
		if err := s.checkRoom(r.estate, 1); err != nil {
			return nil, err
		}
		n := s.newInterface(r.estate, groups)
		n.Description = r.text("Description")
		return n, create(r, n)
	})
}

func deleteNetworkInterface(r *request) (doc, error) {
	n, err := findParam[*networkInterface](r, "NetworkInterfaceId")
	if err != nil {
		return nil, err
	}
	if n.Holder != "" {
		return nil, invalidValue("Network interface '%s' is currently in use.", n.ID)
	}
	r.remove(n)
	return done(), nil
}

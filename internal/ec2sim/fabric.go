package ec2sim

import (
	"cmp"
	"slices"
)

// placementGroup is a cluster placement group.
type placementGroup struct {
	meta
	Name string
}

var placementGroupListing = listing[*placementGroup]{
	idParam: "GroupId",
	set:     "placementGroupSet",
	pages:   pageLimits{},
	fields: fields[*placementGroup]{
		"group-name": textField(func(g *placementGroup) string { return g.Name }),
		"state":      stateField[*placementGroup],
		"strategy":   fixedField[*placementGroup]("cluster"),
	},
}

func (g *placementGroup) view(*request) doc {
	return doc{"groupId": g.ID, "groupName": g.Name, "state": g.State, "strategy": "cluster", "tagSet": g.Tags.view()}
}

func (g *placementGroup) members(e *estate) []*instance {
	return where(e, func(i *instance) bool { return i.Fabric.Group == g.Name && !i.ended() })
}

func (r *request) findPlacementGroup(nameOrID string) (*placementGroup, error) {
	g, ok := first(r.estate, func(g *placementGroup) bool { return g.Name == nameOrID || g.ID == nameOrID })
	if !ok || !r.sees(g) {
		return nil, refuse("InvalidPlacementGroup.Unknown", "The placement group '%s' is unknown.", nameOrID)
	}
	return g, nil
}

func createPlacementGroup(r *request) (doc, error) {
	if err := r.require("GroupName", "Strategy"); err != nil {
		return nil, err
	}
	if r.text("Strategy") != "cluster" {
		return nil, refuse("Unsupported", "The simulator has only cluster placement groups.")
	}
	g := &placementGroup{meta{State: stateAvailable}, r.text("GroupName")}
	if _, taken := first(r.estate, func(other *placementGroup) bool { return other.Name == g.Name }); taken {
		return nil, refuse("InvalidPlacementGroup.Duplicate", "The placement group '%s' already exists.", g.Name)
	}
	if err := create(r, g); err != nil {
		return nil, err
	}
	return doc{"placementGroup": g.view(r)}, nil
}

func deletePlacementGroup(r *request) (doc, error) {
	g, err := r.findPlacementGroup(r.text("GroupName"))
	if err != nil {
		return nil, err
	}
	if len(g.members(r.estate)) > 0 {
		return nil, refuse("InvalidPlacementGroup.InUse", "The placement group '%s' is in use.", g.Name)
	}
	r.remove(g)
	return done(), nil
}

// fabric is an instance's part in EFA. Its interfaces after the first are counted, and not listed.
type fabric struct {
	Group string `json:",omitempty"`
	EFAs  int    `json:",omitempty"`
	Extra int    `json:",omitempty"`
}

// readInterfaces checks the cards and kinds of a launch's interfaces.
func (l *launch) readInterfaces(_ *request, p params) error {
	nics, network := p.list("NetworkInterface"), l.instanceType.NetworkInfo
	var places [][2]int
	var cardsWithEFA []int
	for _, nic := range nics {
		card, kind := nic.number("NetworkCardIndex"), cmp.Or(nic.text("InterfaceType"), plainInterface)
		place := [2]int{card, nic.number("DeviceIndex")}
		switch {
		case len(nics) > 1 && nic.has("AssociatePublicIpAddress"):
			return invalidCombination("The associatePublicIPAddress parameter cannot be specified " +
				"when launching with multiple network interfaces.")
		case card >= max(network.MaximumNetworkCards, 1) || slices.Contains(places, place):
			return invalidValue("The network card %d has no free device %d.", card, place[1])
		case kind == "efa-only" && place == [2]int{}:
			return invalidCombination("The primary network interface cannot be efa-only.")
		case kind == plainInterface:
		case slices.Contains(cardsWithEFA, card):
			return invalidCombination("A network card takes only one EFA.")
		default:
			cardsWithEFA = append(cardsWithEFA, card)
		}
		places = append(places, place)
	}
	l.fabric.EFAs, l.fabric.Extra = len(cardsWithEFA), max(len(nics)-1, 0)
	if l.fabric.EFAs > 0 && (network.EFAInfo == nil || l.fabric.EFAs > network.EFAInfo.MaximumEFAInterfaces) {
		return invalidCombination("The instance type %s does not support that many EFAs.", l.instanceType.InstanceType)
	}
	return nil
}

func (l *launch) readPlacementGroup(r *request, p params) error {
	named := cmp.Or(p.text("Placement.GroupName"), p.text("Placement.GroupId"))
	if named == "" {
		return nil
	}
	g, err := r.findPlacementGroup(named)
	switch {
	case err != nil:
		return err
	case l.purchase.Market == marketBlock:
		return invalidCombination("Capacity Blocks do not support placement groups.")
	case slices.ContainsFunc(g.members(r.estate), func(i *instance) bool { return i.Zone != l.subnet.Zone }):
		return invalidValue("The instances of the placement group '%s' are in another Availability Zone.", g.Name)
	}
	l.fabric.Group = g.Name
	return nil
}

func associateAddress(r *request) (doc, error) {
	a, err := findParam[*address](r, "AllocationId")
	if err != nil {
		return nil, err
	}
	nic, err := findParam[*networkInterface](r, "NetworkInterfaceId")
	if err != nil {
		return nil, err
	}
	if i, held := byID[*instance](r.estate, nic.Holder); held && i.State != stateRunning && i.State != stateStopped {
		return nil, refuse("IncorrectInstanceState",
			"The instance '%s' is not in a valid state for this operation.", i.ID)
	}
	if a.Association != "" && r.has("AllowReassociation") && !r.flag("AllowReassociation") {
		return nil, refuse("Resource.AlreadyAssociated",
			"resource %s is already associated with %s", a.ID, a.Association)
	}
	if earlier, ok := byID[*networkInterface](r.estate, a.Interface); ok {
		earlier.PublicIP = ""
	}
	r.dropAddress(nic)
	a.Association, a.Interface, nic.PublicIP = r.newID("eipassoc"), nic.ID, a.IP
	return done().with(doc{"associationId": a.Association}), nil
}

// addressOn returns the Elastic IP that an interface holds.
func (e *estate) addressOn(nic *networkInterface) (*address, bool) {
	return first(e, func(a *address) bool { return a.Interface == nic.ID })
}

func (e *estate) dropAddress(nic *networkInterface) {
	if a, ok := e.addressOn(nic); ok {
		a.Association, a.Interface = "", ""
	}
}

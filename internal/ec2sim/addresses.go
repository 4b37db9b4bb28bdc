package ec2sim

import "net/http"

// address is an Elastic IP address.
type address struct {
	meta
	IP          string
	Association string
	Interface   string
}

var addressListing = listing[*address]{
	idParam: "AllocationId",
	set:     "addressesSet",
	pages:   pageLimits{},
	fields: fields[*address]{
		"allocation-id":        idField[*address],
		"domain":               fixedField[*address]("vpc"),
		"public-ip":            textField(func(a *address) string { return a.IP }),
		"association-id":       textField(func(a *address) string { return a.Association }),
		"network-interface-id": textField(func(a *address) string { return a.Interface }),
	},
}

func (a *address) view(r *request) doc {
	return doc{
		"allocationId": a.ID, "publicIp": a.IP, "domain": "vpc", "networkBorderGroup": r.Region,
		"associationId": a.Association, "networkInterfaceId": a.Interface, "tagSet": a.Tags.view(),
	}
}

func allocateAddress(r *request) (doc, error) {
	if r.exceeds(quotaAddresses, len(all[*address](r.estate))+1) {
		return nil, refuse("AddressLimitExceeded", "The maximum number of addresses has been reached.")
	}
	a := &address{}
	if err := create(r, a); err != nil {
		return nil, err
	}
	a.IP = r.newPublicIP()
	return a.view(r), nil
}

func releaseAddress(r *request) (doc, error) {
	a, err := findParam[*address](r, "AllocationId")
	if err != nil {
		return nil, err
	}
	if nic, ok := byID[*networkInterface](r.estate, a.Interface); ok && !nic.managed() {
		return nil, refuse("InvalidIPAddress.InUse", "Address %s is in use.", a.IP)
	}
	if a.Association != "" { // EC2 answers so for a NAT gateway's
		return nil, &apiError{
			"AuthFailure", "You do not have permission to access the specified resource.", http.StatusBadRequest,
		}
	}
	r.remove(a)
	return done(), nil
}

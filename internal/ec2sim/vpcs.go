package ec2sim

import (
	"cmp"
	"net/netip"
)

type vpc struct {
	meta
	CIDR         netip.Prefix
	DNSHostnames bool
	Default      bool `json:",omitempty"`
}

var vpcListing = listing[*vpc]{
	idParam: "VpcId",
	set:     "vpcSet",
	pages:   usualPages,
	fields: fields[*vpc]{
		"vpc-id":     idField[*vpc],
		"state":      stateField[*vpc],
		"cidr":       textField(func(v *vpc) string { return v.CIDR.String() }),
		"is-default": flagField(func(v *vpc) bool { return v.Default }),
	},
}

func (v *vpc) view(r *request) doc {
	return doc{
		"vpcId": v.ID, "state": v.State, "cidrBlock": v.CIDR.String(), "isDefault": v.Default,
		"instanceTenancy": "default", "ownerId": cmp.Or(v.Owner, r.Account), "tagSet": v.Tags.view(),
	}
}

// parseCIDR clears the host bits, as EC2 does.
func parseCIDR(text string) (netip.Prefix, error) {
	prefix, err := netip.ParsePrefix(text)
	if err != nil {
		return prefix, invalidValue("Value (%s) is not a valid CIDR block.", text)
	}
	return prefix.Masked(), nil
}

// networkBlock reads the CIDR block of a VPC or a subnet.
func (r *request) networkBlock(rangeCode string) (netip.Prefix, error) {
	if err := r.require("CidrBlock"); err != nil {
		return netip.Prefix{}, err
	}
	block, err := parseCIDR(r.text("CidrBlock"))
	if err == nil && (!block.Addr().Is4() || block.Bits() < 16 || block.Bits() > 28) {
		err = refuse(rangeCode, "The CIDR '%s' is invalid.", block)
	}
	return block, err
}

func createVPC(r *request) (doc, error) {
	block, err := r.networkBlock("InvalidVpc.Range")
	if err != nil {
		return nil, err
	}
	if r.exceeds(quotaVPCs, len(all[*vpc](r.estate))+1) {
		return nil, refuse("VpcLimitExceeded", "The maximum number of VPCs has been reached.")
	}
	v := &vpc{meta: meta{State: stateAvailable}, CIDR: block}
	if err := create(r, v); err != nil {
		return nil, err
	}

	main := add(r, newRouteTable(v), nil)
	main.Builtin = true
	main.Associations = []association{{ID: r.newID("rtbassoc")}}

	group := add(r, newSecurityGroup(v.ID, "default", "default VPC security group"), nil)
	group.Builtin = true
	group.Rules = append(group.Rules, rule{Direction: ingress, Protocol: anyProtocol, Peer: group.ID})

	add(r, &networkACL{meta{VPC: v.ID, Builtin: true}}, nil)
	return doc{"vpc": v.view(r).with(doc{"state": statePending})}, nil
}

func modifyVPCAttribute(r *request) (doc, error) {
	v, err := findParam[*vpc](r, "VpcId")
	if err != nil {
		return nil, err
	}
	given := keep([]string{"EnableDnsHostnames", "EnableDnsSupport", "EnableNetworkAddressUsageMetrics"}, r.has)
	if len(given) != 1 {
		return nil, invalidCombination("Exactly one attribute must be specified, not %d", len(given))
	}
	v.DNSHostnames = r.flagOr("EnableDnsHostnames.Value", v.DNSHostnames)
	return done(), nil
}

func deleteVPC(r *request) (doc, error) {
	v, err := findParam[*vpc](r, "VpcId")
	if err != nil {
		return nil, err
	}
	inside := where(r.estate, func(res resource) bool { return res.base().VPC == v.ID && !res.base().ended() })
	for _, res := range inside {
		if !res.base().Builtin {
			return nil, hasDependents(v.ID)
		}
	}
	for _, res := range inside {
		r.remove(res)
	}
	r.remove(v)
	return done(), nil
}

// networkACL has no entries and no associations: it matters here only because it blocks its VPC.
type networkACL struct{ meta }

var networkACLListing = listing[*networkACL]{
	idParam: "NetworkAclId",
	set:     "networkAclSet",
	pages:   usualPages,
	fields: fields[*networkACL]{
		"network-acl-id": idField[*networkACL],
		"vpc-id":         vpcField[*networkACL],
		"default":        flagField(func(a *networkACL) bool { return a.Builtin }),
	},
}

func (a *networkACL) view(r *request) doc {
	return doc{
		"networkAclId": a.ID, "vpcId": a.VPC, "default": a.Builtin, "ownerId": r.Account, "tagSet": a.Tags.view(),
	}
}

func createNetworkACL(r *request) (doc, error) {
	return createOnce(r, "networkAcl", func(r *request) (*networkACL, error) {
		v, err := findParam[*vpc](r, "VpcId")
		if err != nil {
			return nil, err
		}
		a := &networkACL{meta{VPC: v.ID}}
		return a, create(r, a)
	})
}

func deleteNetworkACL(r *request) (doc, error) {
	a, err := findParam[*networkACL](r, "NetworkAclId")
	if err != nil {
		return nil, err
	}
	if a.Builtin {
		return nil, invalidValue("cannot delete default network ACL %s", a.ID)
	}
	r.remove(a)
	return done(), nil
}

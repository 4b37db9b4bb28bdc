package ec2sim

import (
	"cmp"
	"slices"
	"strings"
)

const (
	anyProtocol = "-1"
	maxRules    = 60 // of a group, in each direction
)

type direction string

const (
	ingress direction = "ingress"
	egress  direction = "egress"
)

// rule admits one peer: a CIDR block or the ID of a group.
type rule struct {
	Direction   direction
	Protocol    string
	From, To    int
	Peer        string
	Description string
}

func (rl rule) samePorts(other rule) bool {
	return rl.Direction == other.Direction && rl.Protocol == other.Protocol && rl.From == other.From &&
		rl.To == other.To
}

// same ignores descriptions, as EC2 does.
func (rl rule) same(other rule) bool { return rl.samePorts(other) && rl.Peer == other.Peer }

func (rl rule) peerIsGroup() bool { return strings.HasPrefix(rl.Peer, "sg-") }

func (d direction) rules(g *securityGroup) []rule {
	return keep(g.Rules, func(rl rule) bool { return rl.Direction == d })
}

func (d direction) peers(g *securityGroup) []string {
	return pluck(d.rules(g), func(rl rule) string { return rl.Peer })
}

// permissionViews gathers the rules that share their ports into one permission.
func permissionViews(r *request, rules []rule) []doc {
	var permissions []doc
	for i, lead := range rules {
		if slices.ContainsFunc(rules[:i], lead.samePorts) {
			continue
		}
		var groups, v4, v6 []doc
		for _, rl := range keep(rules, lead.samePorts) {
			switch {
			case rl.peerIsGroup():
				groups = append(groups, doc{"groupId": rl.Peer, "userId": r.Account, "description": rl.Description})
			case strings.Contains(rl.Peer, ":"):
				v6 = append(v6, doc{"cidrIpv6": rl.Peer, "description": rl.Description})
			default:
				v4 = append(v4, doc{"cidrIp": rl.Peer, "description": rl.Description})
			}
		}
		permission := doc{"ipProtocol": lead.Protocol, "groups": groups, "ipRanges": v4, "ipv6Ranges": v6}
		if lead.Protocol != anyProtocol {
			permission.with(doc{"fromPort": lead.From, "toPort": lead.To})
		}
		permissions = append(permissions, permission)
	}
	return permissions
}

// parse returns the request's group and rules.
func (d direction) parse(r *request) (*securityGroup, []rule, error) {
	g, err := findParam[*securityGroup](r, "GroupId")
	if err != nil {
		return nil, nil, err
	}
	permissions := r.list("IpPermissions")
	if r.has("CidrIp") { // the older form, with one rule at the top level
		permissions = []params{r.set("IpRanges.1.CidrIp", r.text("CidrIp"))}
	}
	var rules []rule
	for _, permission := range permissions {
		parsed, err := d.parsePermission(permission)
		if err != nil {
			return nil, nil, err
		}
		rules = append(rules, parsed...)
	}
	if len(rules) == 0 {
		return nil, nil, missing("IpPermissions")
	}
	return g, rules, nil
}

func (d direction) parsePermission(p params) ([]rule, error) {
	if err := p.require("IpProtocol"); err != nil {
		return nil, err
	}
	rl := rule{Direction: d, Protocol: strings.ToLower(p.text("IpProtocol"))}
	if rl.Protocol != anyProtocol {
		rl.From, rl.To = p.numberOr("FromPort", -1), p.numberOr("ToPort", -1)
	}
	if (rl.Protocol == "tcp" || rl.Protocol == "udp") && (rl.From < 0 || rl.From > rl.To || rl.To > 65535) {
		return nil, invalidValue("Invalid value for portRange. Must specify both from and to ports with TCP/UDP.")
	}

	var rules []rule
	for _, peer := range slices.Concat(p.list("IpRanges"), p.list("Ipv6Ranges"), p.list("Groups")) {
		rl.Peer, rl.Description = peer.text("GroupId"), peer.text("Description")
		if rl.Peer == "" {
			block, err := parseCIDR(cmp.Or(peer.text("CidrIp"), peer.text("CidrIpv6")))
			if err != nil {
				return nil, err
			}
			rl.Peer = block.String()
		}
		if err := checkGroupText("rule description", rl.Description); err != nil {
			return nil, err
		}
		rules = append(rules, rl)
	}
	return rules, nil
}

// authorize is all or nothing: one duplicate refuses the new rules beside it.
func (d direction) authorize(r *request) (doc, error) {
	g, rules, err := d.parse(r)
	if err != nil {
		return nil, err
	}
	for i, rl := range rules {
		if slices.ContainsFunc(rules[:i], rl.same) {
			return nil, invalidValue("The same permission must not appear multiple times")
		}
		if slices.ContainsFunc(g.Rules, rl.same) {
			return nil, refuse("InvalidPermission.Duplicate",
				"the specified rule \"peer: %s, %s, ALLOW\" already exists", rl.Peer, rl.Protocol)
		}
		if rl.peerIsGroup() {
			peer, err := find[*securityGroup](r, rl.Peer)
			if err != nil {
				return nil, err
			}
			if peer.VPC != g.VPC {
				return nil, refuse("InvalidGroup.NotFound",
					"You have specified two resources that belong to different networks.")
			}
		}
	}
	if len(d.rules(g))+len(rules) > maxRules {
		return nil, refuse("RulesPerSecurityGroupLimitExceeded",
			"The maximum number of rules per security group has been reached.")
	}
	g.Rules = append(g.Rules, rules...)
	return done(), nil
}

func (d direction) revoke(r *request) (doc, error) {
	g, rules, err := d.parse(r)
	if err != nil {
		return nil, err
	}
	for _, rl := range rules {
		if !slices.ContainsFunc(g.Rules, rl.same) {
			return nil, refuse("InvalidPermission.NotFound",
				"The specified rule does not exist in this security group.")
		}
	}
	g.Rules = slices.DeleteFunc(g.Rules, func(rl rule) bool { return slices.ContainsFunc(rules, rl.same) })
	return done(), nil
}

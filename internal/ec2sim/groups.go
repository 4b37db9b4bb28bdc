package ec2sim

import (
	"regexp"
	"slices"
	"strings"
)

// groupText is what EC2 allows in the name or description of a group or a rule.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]*$`)

func checkGroupText(what, text string) error {
	if len(text) > 255 || !groupText.MatchString(text) {
		return invalidValue("Invalid %s. Valid ones are strings less than 256 characters from the following set: "+
			"a-zA-Z0-9. _-:/()#,@[]+=&;{}!$*", what)
	}
	return nil
}

type securityGroup struct {
	meta
	Name        string
	Description string
	Rules       []rule
}

var securityGroupListing = listing[*securityGroup]{
	idParam: "GroupId",
	set:     "securityGroupInfo",
	pages:   usualPages,
	fields: fields[*securityGroup]{
		"group-id":                      idField[*securityGroup],
		"vpc-id":                        vpcField[*securityGroup],
		"group-name":                    textField(func(g *securityGroup) string { return g.Name }),
		"ip-permission.group-id":        ingress.peers,
		"egress.ip-permission.group-id": egress.peers,
	},
}

func newSecurityGroup(vpcID, name, description string) *securityGroup {
	return &securityGroup{
		meta: meta{VPC: vpcID}, Name: name, Description: description,
		Rules: []rule{{Direction: egress, Protocol: anyProtocol, Peer: "0.0.0.0/0"}},
	}
}

func (g *securityGroup) view(r *request) doc {
	return doc{
		"groupId":             g.ID,
		"groupName":           g.Name,
		"groupDescription":    g.Description,
		"vpcId":               g.VPC,
		"ipPermissions":       permissionViews(r, ingress.rules(g)),
		"ipPermissionsEgress": permissionViews(r, egress.rules(g)),
		"ownerId":             r.Account,
		"tagSet":              g.Tags.view(),
	}
}

// groupViews names the groups of an instance, an interface or an endpoint.
func (e *estate) groupViews(ids []string) []doc {
	groups := where(e, func(g *securityGroup) bool { return slices.Contains(ids, g.ID) })
	return docs(groups, func(g *securityGroup) doc { return doc{"groupId": g.ID, "groupName": g.Name} })
}

func (e *estate) defaultGroup(vpcID string) *securityGroup {
	g, _ := first(e, func(g *securityGroup) bool { return g.VPC == vpcID && g.Builtin })
	return g
}

// groupsFor checks the groups named for an interface in the subnet. None means the default group.
func (r *request) groupsFor(s *subnet, ids []string) ([]string, error) {
	if len(ids) == 0 {
		return []string{r.defaultGroup(s.VPC).ID}, nil
	}
	groups, err := findAll[*securityGroup](r, ids)
	for _, g := range groups {
		if g.VPC != s.VPC {
			return nil, refuse("InvalidParameter",
				"Security group %s and subnet %s belong to different networks.", g.ID, s.ID)
		}
	}
	return ids, err
}

func createSecurityGroup(r *request) (doc, error) {
	if err := r.require("GroupName", "GroupDescription"); err != nil {
		return nil, err
	}
	v, err := findParam[*vpc](r, "VpcId")
	if err != nil {
		return nil, err
	}
	g := newSecurityGroup(v.ID, r.text("GroupName"), r.text("GroupDescription"))
	if err := checkGroupText("security group name", g.Name); err != nil {
		return nil, err
	}
	if err := checkGroupText("security group description", g.Description); err != nil {
		return nil, err
	}
	if strings.HasPrefix(g.Name, "sg-") {
		return nil, invalidValue(
			"Value (%s) for parameter GroupName is invalid. Group names may not be in the format sg-*.", g.Name)
	}
	namesake := func(other *securityGroup) bool { return other.VPC == v.ID && strings.EqualFold(other.Name, g.Name) }
	if exists(r.estate, namesake) {
		return nil, refuse("InvalidGroup.Duplicate",
			"The security group '%s' already exists for VPC '%s'", g.Name, v.ID)
	}
	if err := create(r, g); err != nil {
		return nil, err
	}
	return done().with(doc{"groupId": g.ID, "tagSet": g.Tags.view()}), nil
}

func deleteSecurityGroup(r *request) (doc, error) {
	g, err := findParam[*securityGroup](r, "GroupId")
	if err != nil {
		return nil, err
	}
	if g.Builtin {
		return nil, refuse("CannotDelete",
			"the specified group: %q name: \"default\" cannot be deleted by a user", g.ID)
	}
	if exists(r.estate, g.isNeededBy) {
		return nil, refuse("DependencyViolation", "resource %s has a dependent object", g.ID)
	}
	r.remove(g)
	return done().with(doc{"groupId": g.ID}), nil
}

func (g *securityGroup) isNeededBy(res resource) bool {
	switch res := res.(type) {
	case *networkInterface:
		return slices.Contains(res.Groups, g.ID)
	case *vpcEndpoint:
		return slices.Contains(res.Groups, g.ID)
	case *securityGroup:
		return res != g && slices.ContainsFunc(res.Rules, func(rl rule) bool { return rl.Peer == g.ID })
	}
	return false
}

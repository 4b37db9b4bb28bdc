package ec2sim

import (
	"encoding/json"
	"maps"
	"net/url"
	"slices"
	"strings"
)

type role struct {
	entity
	Trust    string // the policy document
	Boundary string
	Managed  []string          // policies' ARNs
	Inline   map[string]string // documents, by name
}

func (ro *role) view() doc {
	return doc{
		"RoleName": ro.Name, "RoleId": "AROA" + ro.Name, "Path": ro.Path, "Arn": ro.ARN, "CreateDate": ro.Created,
		"AssumeRolePolicyDocument": url.PathEscape(ro.Trust),
	}
}

// holds reports whether the role has one of AWS's managed policies.
func (ro *role) holds(policy string) bool {
	return slices.ContainsFunc(ro.Managed, func(arn string) bool { return strings.HasSuffix(arn, "/"+policy) })
}

func onRole(act func(*role, *request) (doc, error)) handler {
	return func(r *request) (doc, error) {
		ro, err := findNamed(r, r.iam.Roles, "RoleName")
		if err != nil {
			return nil, err
		}
		return act(ro, r)
	}
}

func createRole(r *request) (doc, error) {
	trust, boundary := r.text("AssumeRolePolicyDocument"), r.text("PermissionsBoundary")
	if needed := r.conditions.RequiredBoundary; needed != "" && boundary != needed {
		return nil, refuse("AccessDenied", "User: %s is not authorized to perform: iam:CreateRole "+
			"because no identity-based policy allows the iam:CreateRole action", r.conditions.callerARN())
	}
	if !json.Valid([]byte(trust)) {
		return nil, refuse("MalformedPolicyDocument", "This policy contains invalid Json")
	}
	e, err := newEntity(r, r.iam.Roles, "role", r.text("RoleName"), 64)
	if err != nil {
		return nil, err
	}
	ro := &role{entity: e, Trust: trust, Boundary: boundary, Inline: map[string]string{}}
	r.iam.Roles = append(r.iam.Roles, ro)
	return ro.get(r)
}

func listRoles(r *request) (doc, error) { return listNamed(r, r.iam.Roles, "Roles", (*role).view), nil }

func (ro *role) get(*request) (doc, error) { return doc{"Role": ro.view().with(ro.tagsView())}, nil }

func (ro *role) attach(r *request) (doc, error) {
	if arn := r.text("PolicyArn"); !slices.Contains(ro.Managed, arn) {
		ro.Managed = append(ro.Managed, arn)
	}
	return nil, nil
}

func (ro *role) detach(r *request) (doc, error) {
	i := slices.Index(ro.Managed, r.text("PolicyArn"))
	if i < 0 {
		return nil, refuse("NoSuchEntity", "Policy %s was not found.", r.text("PolicyArn"))
	}
	ro.Managed = slices.Delete(ro.Managed, i, i+1)
	return nil, nil
}

func (ro *role) listAttached(*request) (doc, error) {
	attached := docs(ro.Managed, func(arn string) doc { return doc{"PolicyArn": arn} })
	return doc{"AttachedPolicies": members(attached), "IsTruncated": false}, nil
}

func (ro *role) putInline(r *request) (doc, error) {
	if !json.Valid([]byte(r.text("PolicyDocument"))) {
		return nil, refuse("MalformedPolicyDocument", "Syntax errors in policy.")
	}
	ro.Inline[r.text("PolicyName")] = r.text("PolicyDocument")
	return nil, nil
}

func (ro *role) deleteInline(r *request) (doc, error) {
	name := r.text("PolicyName")
	if ro.Inline[name] == "" {
		return nil, refuse("NoSuchEntity", "The role policy with name %s cannot be found.", name)
	}
	delete(ro.Inline, name)
	return nil, nil
}

func (ro *role) listInline(*request) (doc, error) {
	return doc{"PolicyNames": members(slices.Sorted(maps.Keys(ro.Inline))), "IsTruncated": false}, nil
}

func (ro *role) delete(r *request) (doc, error) {
	inProfile := slices.ContainsFunc(r.iam.Profiles, func(p *instanceProfile) bool { return p.Role == ro.Name })
	if inProfile || len(ro.Managed)+len(ro.Inline) > 0 {
		return nil, refuse("DeleteConflict", "Cannot delete entity, must remove its policies and profiles first.")
	}
	r.iam.Roles = slices.DeleteFunc(r.iam.Roles, func(other *role) bool { return other == ro })
	return nil, nil
}

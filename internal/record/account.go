package record

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Existing is the VPC that a plan borrows.
type Existing struct {
	VPC  string `json:"vpc"`
	Name string `json:"name,omitempty"`
	CIDR string `json:"cidr"`
	// Subnets are all those, in the allowed zones, that the environment may use.
	Subnets []Subnet `json:"subnets"`
	// Launch has, by pool and then by zone, the subnet that machines go into.
	Launch map[string]map[string]string `json:"launch"`
}

// Subnet is a borrowed one.
type Subnet struct {
	ID      string `json:"id"`
	Zone    string `json:"zone"`
	Private bool   `json:"private,omitempty"`
}

// Borrowed lists what the plan uses that was there before.
func (p *Plan) Borrowed() (all []cloud.Borrowed) {
	if p.Existing == nil {
		return nil
	}
	all = append(all, cloud.Borrowed{Kind: cloud.VPC, ID: p.Existing.VPC})
	for _, subnet := range p.Existing.Subnets {
		all = append(all, cloud.Borrowed{Kind: cloud.Subnet, ID: subnet.ID, Zone: subnet.Zone})
	}
	for _, id := range p.Spec.SecurityGroups() {
		all = append(all, cloud.Borrowed{Kind: cloud.SecurityGroup, ID: id})
	}
	return all
}

// Role is an IAM role that the environment makes.
type Role struct {
	// Purpose is a short word that tells it from the environment's other roles.
	Purpose string `json:"purpose"`
	// Trusts is the service that may assume it, such as ec2.
	Trusts string `json:"trusts"`
	// Policies are ARNs, or the names of AWS's managed policies.
	Policies []string `json:"policies,omitempty"`
	// Inline is a policy document of its own.
	Inline string `json:"inline,omitempty"`
	// Pools launch with an instance profile that holds it. With none, it gets no profile.
	Pools []string `json:"pools,omitempty"`
}

// NodeRole is the purpose of the machines' role. A machine can have only one, so features share it.
const NodeRole = "node"

// AddRole adds a role to the plan, or its policies and pools to the one that has the same purpose.
func (p *Plan) AddRole(role Role) {
	p.OptionalKinds = union(p.OptionalKinds, []cloud.Kind{cloud.InstanceProfile, cloud.Role})
	p.Roles = slices.Clone(p.Roles)
	i := slices.IndexFunc(p.Roles, func(r Role) bool { return r.Purpose == role.Purpose })
	if i < 0 {
		p.Roles = append(p.Roles, role)
		return
	}
	p.Roles[i].Policies = union(p.Roles[i].Policies, role.Policies)
	p.Roles[i].Pools = union(p.Roles[i].Pools, role.Pools)
}

// RoleOf returns the role that a pool launches with, if zonedeck makes it.
func (p *Plan) RoleOf(pool string) (Role, bool) {
	i := slices.IndexFunc(p.Roles, func(r Role) bool { return slices.Contains(r.Pools, pool) })
	if i < 0 {
		return Role{}, false
	}
	return p.Roles[i], true
}

func union[T ~string](a, b []T) []T {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
}

// ViaSessions reports whether ssh goes through Session Manager.
func (p *Plan) ViaSessions() bool { return p.Spec.SSH.Via == spec.ViaSSM }

// Tunnelled reports whether a node's other ports can be reached only through ssh.
func (r *Record) Tunnelled(node Node) bool { return r.Plan.ViaSessions() || node.PublicIP == "" }

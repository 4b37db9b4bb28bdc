package formats

import (
	"cmp"
	"maps"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/yamldoc"
)

// eksctlNetwork is the part of eksctl's schema that names an existing VPC. It is read
// apart from the rest, so that without --provision nothing in it can be a mistake.
type eksctlNetwork struct {
	VPC struct {
		ID      string `json:"id"`
		Subnets struct {
			Public  map[string]eksctlSubnet `json:"public"`
			Private map[string]eksctlSubnet `json:"private"`
		} `json:"subnets"`
	} `json:"vpc"`
	NodeGroups        []groupNetwork `json:"nodeGroups"`
	ManagedNodeGroups []groupNetwork `json:"managedNodeGroups"`
}

type eksctlSubnet struct {
	ID string `json:"id"`
}

type groupNetwork struct {
	Subnets        []string `json:"subnets"`
	SecurityGroups struct {
		AttachIDs []string `json:"attachIDs"`
	} `json:"securityGroups"`
}

// eksctlExistingVPC follows eksctl, which lays out a new network unless vpc.subnets is there.
func (d *draft) eksctlExistingVPC() {
	if !d.sets("vpc", "subnets") {
		return
	}
	d.taken = append(d.taken, "vpc.id", "vpc.subnets")
	if !d.provision {
		d.withheld = append(d.withheld, "vpc.subnets")
		return
	}
	var file eksctlNetwork
	var second yamldoc.Decoder
	second.Decode(d.doc, &file)
	for _, f := range second.Faults {
		f.Err.Line = cmp.Or(f.Err.Line, second.Line(f.At))
		d.Report(f.At, f.Err)
	}
	var ids []string
	for _, subnets := range []map[string]eksctlSubnet{file.VPC.Subnets.Public, file.VPC.Subnets.Private} {
		for _, key := range slices.Sorted(maps.Keys(subnets)) {
			if subnets[key].ID == "" {
				d.Fail("vpc.subnets", "the subnet "+fault.Quote(key)+" has no id", "zonedeck needs one; add it")
			}
			ids = append(ids, subnets[key].ID)
		}
	}
	d.Network = d.Network.In(file.VPC.ID, ids...)
	d.origins["network.vpc"], d.origins["network.subnets"] = "vpc.id", "vpc.subnets"
	for i, group := range slices.Concat(file.NodeGroups, file.ManagedNodeGroups) {
		p, at := &d.Pools[i], d.origins.of(spec.PoolPath(i))
		own, other := file.VPC.Subnets.Public, file.VPC.Subnets.Private
		if p.Private { // a key can be in both, when it is a zone
			own, other = other, own
		}
		for _, name := range group.Subnets {
			p.Subnets = append(p.Subnets, cmp.Or(own[name].ID, other[name].ID, name))
		}
		p.SecurityGroups = group.SecurityGroups.AttachIDs
		d.taken = append(d.taken, at.Key("subnets"))
		if len(p.SecurityGroups) > 0 {
			d.taken = append(d.taken, at.Key("securityGroups"))
		}
	}
}

package spec

import (
	"cmp"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// AccountDefaults are what the user has set once for an account. A file's own values win over them.
type AccountDefaults struct {
	TTL     Duration          `json:"ttl,omitzero"`
	Tags    map[string]string `json:"tags,omitempty"`
	Network Network           `json:"network,omitzero"`
	SSH     SSH               `json:"ssh,omitzero"`
	IAM     IAM               `json:"iam,omitzero"`
}

// Over lays d over more general defaults. Tags are merged, and each other section is replaced whole.
func (d AccountDefaults) Over(general AccountDefaults) AccountDefaults {
	d.TTL, d.SSH, d.IAM = cmp.Or(d.TTL, general.TTL), cmp.Or(d.SSH, general.SSH), cmp.Or(d.IAM, general.IAM)
	d.Tags = mergeTags(general.Tags, d.Tags)
	if d.Network.isOpen() && d.Network.Ingress == nil {
		d.Network = general.Network
	}
	return d
}

// isOpen reports whether nothing has been said that chooses a VPC.
func (n Network) isOpen() bool {
	return n.VPC == "" && len(n.Subnets) == 0 && cmp.Or(n.CIDR, DefaultCIDR) == DefaultCIDR
}

// With returns the file's environment with the defaults in its gaps, checked again, and the keys that they filled.
func (f *File) With(d AccountDefaults) (e Environment, filled []string, err error) {
	e = f.Environment
	if f.NoDefaults {
		return e, nil, nil
	}
	fill := func(key string, applies bool, set func()) {
		if applies {
			set()
			filled = append(filled, key)
		}
	}
	n, ssh := &e.Network, &e.SSH
	fill("network", n.isOpen() && d.Network.Borrowed(), func() { *n = n.In(d.Network.VPC, d.Network.Subnets...) })
	fill("network.cidr", n.isOpen() && !d.Network.Borrowed() && !d.Network.isOpen(), func() { n.CIDR = d.Network.CIDR })
	sameVPC := n.Borrowed() && (n.VPC == d.Network.VPC || n.VPC == "")
	fill("network.securityGroups", sameVPC && n.SecurityGroups == nil && d.Network.SecurityGroups != nil,
		func() { n.SecurityGroups = d.Network.SecurityGroups })
	fill("ssh.via", ssh.Via == "" && d.SSH.Via != "", func() { ssh.Via = d.SSH.Via })
	fill("network.ingress", ssh.Via != ViaSSM && n.Ingress == nil && d.Network.Ingress != nil,
		func() { n.Ingress = d.Network.Ingress })
	fill("the key", !f.NewKey && ssh.KeyName+ssh.PrivateKey == "" && d.SSH.KeyName+d.SSH.PrivateKey != "",
		func() { ssh.KeyName, ssh.PrivateKey = d.SSH.KeyName, d.SSH.PrivateKey })
	fill("ssh.user", ssh.User == "" && d.SSH.User != "", func() { ssh.User = d.SSH.User })
	tags := mergeTags(d.Tags, e.Tags)
	fill("tags", len(tags) > len(e.Tags), func() { e.Tags = tags })
	fill("ttl", !f.NoTTL && e.TTL == 0 && d.TTL != 0, func() { e.TTL = d.TTL })
	iam := IAM{cmp.Or(e.IAM.PermissionsBoundary, d.IAM.PermissionsBoundary), cmp.Or(e.IAM.Path, d.IAM.Path)}
	fill("iam", iam != e.IAM, func() { e.IAM = iam })
	if filled == nil {
		return e, nil, nil
	}
	e, err = e.Checked()
	return e, filled, err
}

// Check returns a *fault.Error for the first mistake in the defaults.
func (d AccountDefaults) Check() error {
	switch n := d.Network; {
	case n.Ports != nil:
		return noDefault("network.ports")
	case n.NAT != "":
		return noDefault("network.nat")
	case n.PrivateSubnets:
		return noDefault("network.privateSubnets")
	}
	e := Environment{TTL: d.TTL, Tags: d.Tags, Network: d.Network, SSH: d.SSH, IAM: d.IAM}
	e.Pools = []Pool{{InstanceTypes: []string{"any"}}}
	_, err := e.Checked()
	return err
}

func noDefault(field string) error {
	mistake := fault.New("it cannot be an account's default", "move it to the environment's file")
	mistake.Field = field
	return mistake
}

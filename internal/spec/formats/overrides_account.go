package formats

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/fault"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// applyAccount is apply for the flags that fit an environment to an account's rules.
func (o Overrides) applyAccount(e *spec.Environment, flags map[fault.Path]string) *fault.Error {
	if o.VPC != "" || len(o.Subnets) > 0 {
		e.Network = e.Network.In(text.Fold(o.VPC), o.Subnets...)
		flags["network.vpc"], flags["network.subnets"] = "--vpc", "--subnet"
		for i := range e.Pools {
			e.Pools[i].Subnets = nil
		}
	}
	if o.Via != "" {
		e.SSH.Via = spec.Via(o.Via)
		flags["ssh.via"] = "--via"
	}
	userData, err := o.readUserData()
	for i := range e.Pools {
		p, at := &e.Pools[i], spec.PoolPath(i)
		if o.Disk != nil {
			p.RootVolumeGiB = *o.Disk
			flags[at.Key("rootVolumeGiB")] = "--disk"
		}
		if o.UserData != "" {
			p.UserData = userData
			flags[at.Key("userData")] = "--user-data"
		}
	}
	return cmp.Or(err, o.applyTags(e, flags))
}

func (o Overrides) readUserData() (string, *fault.Error) {
	if o.UserData == "" {
		return "", nil
	}
	script := spec.Script{File: o.UserData}
	err := inline(&script, ".")
	if err == nil && (spec.Pool{UserData: script.Run}).IgnoresUserData() && !strings.HasPrefix(o.OS, "ami-") {
		err = fault.New(o.UserData+" starts with neither #! nor #cloud-config, so the machines would not run it",
			"give it such a first line")
	}
	if err != nil {
		err.Field = "--user-data"
	}
	return script.Run, err
}

// applyTags wins over a pool's tag of the same key too.
func (o Overrides) applyTags(e *spec.Environment, flags map[fault.Path]string) *fault.Error {
	if len(o.Tags) == 0 {
		return nil
	}
	tags := map[string]string{}
	maps.Copy(tags, e.Tags)
	e.Tags, e.Pools = tags, slices.Clone(e.Pools)
	for _, pair := range o.Tags {
		key, value, found := strings.Cut(pair, "=")
		if !found {
			return &fault.Error{Field: "--tag", Cause: fault.Quote(pair) + " has no =", Advice: "write KEY=VALUE"}
		}
		key = strings.TrimSpace(key)
		tags[key] = value
		flags[fault.Path("tags").Tag(key)] = "--tag"
		for i := range e.Pools {
			e.Pools[i].Tags = maps.Clone(e.Pools[i].Tags)
			delete(e.Pools[i].Tags, key)
		}
	}
	return nil
}

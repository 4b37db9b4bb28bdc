package draft

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// Command is the shell command that creates the draft. What flags cannot say goes in a here-document.
func (d Draft) Command(program []string, t engine.Target) (string, error) {
	file, err := d.Checked(t.Region)
	if err != nil {
		return "", err
	}
	env, args := file.Environment, words(program).with("create")
	args = args.flag("--profile", t.Profile)
	if d.Wait > 0 {
		args = args.flag("--wait-for-capacity", spec.Duration(d.Wait).String())
	}
	if d.File == nil && len(env.Pools) == 1 && !d.Private && d.Stack == NoStack {
		return shellquote.Join(args.describing(env)...), nil
	}
	data, _, err := formats.Marshal(env, spec.Zonedeck)
	if err != nil {
		return "", err
	}
	end := "EOF"
	for strings.Contains(string(data), end) {
		end += "_"
	}
	// Standard input stays the terminal, or create could not ask before it builds.
	command := shellquote.Join(args.flag("-f", "/dev/fd/3")...)
	return fmt.Sprintf("%s 3<<'%s'\n%s\n%[2]s", command, end, strings.TrimSuffix(string(data), "\n")), nil
}

type words []string

func (w words) with(more ...string) words { return append(w[:len(w):len(w)], more...) }

// flag repeats a flag for each value that is not empty.
func (w words) flag(name string, values ...string) words {
	for _, value := range values {
		if value != "" {
			w = w.with(name, value)
		}
	}
	return w
}

// describing adds the flags for an environment of one pool, leaving out the defaults.
func (w words) describing(env spec.Environment) words {
	pool := env.Pools[0]
	w = w.flag("--region", env.Region).flag("--name", env.Name).flag("--type", pool.InstanceTypes...)
	w = w.flag("--zone", env.Placement.Zones...).flag("--os", string(pool.OS))
	w = w.flag("--regions", strings.Join(env.Placement.Regions, ","))
	w = w.flag("--vpc", env.Network.VPC).flag("--via", string(env.SSH.Via))
	if pool.Count != 1 {
		w = w.flag("--count", strconv.Itoa(pool.Count))
	}
	if pool.RootVolumeGiB > 0 {
		w = w.flag("--disk", strconv.Itoa(pool.RootVolumeGiB))
	}
	if pool.CapacityType == spec.Spot {
		w = w.with("--spot")
	}
	if env.Placement.Strategy != spec.Single {
		w = w.flag("--strategy", string(env.Placement.Strategy))
	}
	if env.TTL > 0 {
		w = w.flag("--ttl", env.TTL.String())
	}
	return w
}

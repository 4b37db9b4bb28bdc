package software

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Facts is what the pre-flight knows of an environment.
type Facts struct {
	Pools []PoolFacts
	// Networks are the VPC's ranges, which those of pods and services must miss.
	Networks []string
}

// PoolFacts describes a pool's machines.
type PoolFacts struct {
	Name         string
	Count        int
	Role         spec.Role
	Labels       map[string]string
	OS           spec.OS // empty for an image of the user's own
	Architecture spec.Architecture
	Spot         bool
	Types        []Type // every type that the pool may launch
}

// Type describes an instance type.
type Type struct {
	Name      string
	VCPUs     int
	MemoryMiB int
	GPU       string // the model as EC2 names it, or empty unless it is NVIDIA's
}

func (p PoolFacts) hasGPU() bool {
	return slices.ContainsFunc(p.Types, func(t Type) bool { return t.GPU != "" })
}

// Refusal is a wish that cannot work.
type Refusal struct {
	Cause  string
	Advice string // what would work
}

func (r *Refusal) Error() string { return r.Cause + "; " + r.Advice }

// Resolve makes the plan for a wish that spec has checked. The error is a *Refusal.
func Resolve(wish spec.Software, facts Facts) (plan Plan, warnings []string, err error) {
	r := &resolver{wish: wish, facts: facts, holodeck: wish.Defaults == spec.HolodeckDefaults}
	r.resolve()
	if r.refusal != nil {
		return Plan{}, nil, r.refusal
	}
	if r.plan.Empty() {
		return Plan{}, r.warnings, nil
	}
	return r.plan, r.warnings, nil
}

type resolver struct {
	wish     spec.Software
	facts    Facts
	holodeck bool

	plan     Plan
	warnings []string
	refusal  *Refusal // the first
}

func (r *resolver) refuse(cause, advice string) {
	if r.refusal == nil {
		r.refusal = &Refusal{Cause: cause, Advice: advice}
	}
}

func (r *resolver) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(r.warnings, warning) {
		r.warnings = append(r.warnings, warning)
	}
}

func (r *resolver) resolve() {
	r.plan = Plan{Defaults: r.wish.Defaults, Mirrors: r.wish.Mirrors}
	if k := r.wish.Kubernetes; k != nil && k.Provider == spec.EKS {
		r.eks(*k)
	} else {
		r.bringWhatIsNeeded()
		r.kernel()
		r.kubeadm()
		r.runtime()
		r.toolkit()
	}
	for _, facts := range r.facts.Pools {
		r.plan.Pools = append(r.plan.Pools, r.pool(facts))
	}
	r.order()
}

// bringWhatIsNeeded adds to the wish what its parts need, and drops what has no GPU to serve.
func (r *resolver) bringWhatIsNeeded() {
	w := &r.wish
	if w.Kubernetes != nil || w.ContainerToolkit != nil {
		w.ContainerRuntime = cmp.Or(w.ContainerRuntime, &spec.Runtime{})
	}
	if r.wantsDevicePlugin() {
		w.ContainerToolkit = cmp.Or(w.ContainerToolkit, &spec.Toolkit{})
	}
	if r.poolsWhere(PoolFacts.hasGPU) == nil {
		if w.NVIDIADriver != nil {
			r.warn("the NVIDIA driver is left out, since no pool has an NVIDIA GPU")
		}
		if w.ContainerToolkit != nil {
			r.warn("the container toolkit is left out, since no pool has an NVIDIA GPU")
		}
		w.NVIDIADriver, w.ContainerToolkit = nil, nil
	}
	if w.ContainerToolkit != nil {
		w.NVIDIADriver = cmp.Or(w.NVIDIADriver, &spec.Driver{})
	}
}

func (r *resolver) pool(facts PoolFacts) Pool {
	pool := Pool{Name: facts.Name}
	if r.plan.Kubernetes != nil {
		pool.Labels = facts.Labels
	} else if facts.Role != "" || len(facts.Labels) > 0 {
		r.warn("the role and labels of pool %s have no effect without software.kubernetes", facts.Name)
	}
	if r.wish.NVIDIADriver == nil || !facts.hasGPU() {
		return pool
	}
	pool.Driver = r.driver(facts)
	for _, t := range facts.Types {
		if t.GPU == "" {
			pool.WithoutGPU = append(pool.WithoutGPU, t.Name)
		}
	}
	return pool
}

func (r *resolver) poolsWhere(test func(PoolFacts) bool) []string {
	var names []string
	for _, pool := range r.facts.Pools {
		if test(pool) {
			names = append(names, pool.Name)
		}
	}
	return names
}

func (r *resolver) order() {
	all := r.poolsWhere(func(PoolFacts) bool { return true })
	withGPU := r.poolsWhere(PoolFacts.hasGPU)
	add := func(wanted bool, name PartName, pools []string) {
		if wanted {
			r.plan.Parts = append(r.plan.Parts, Part{Name: name, Pools: pools})
		}
	}
	r.scripts(spec.PreInstall, all)
	add(r.plan.Kernel != "", KernelPart, all)
	add(r.wish.NVIDIADriver != nil, DriverPart, withGPU)
	add(r.plan.Runtime != nil, RuntimePart, all)
	r.scripts(spec.PostRuntime, all)
	add(r.plan.Toolkit != nil, ToolkitPart, withGPU)
	r.scripts(spec.PostToolkit, all)
	add(r.plan.Kubernetes != nil, KubernetesPart, all)
	r.scripts(spec.PostKubernetes, all)
	r.scripts(spec.PostInstall, all)
}

func (r *resolver) scripts(phase spec.Phase, all []string) {
	for _, script := range r.wish.Scripts {
		script.Phase = cmp.Or(script.Phase, spec.PostInstall)
		if script.Phase != phase {
			continue
		}
		if script.Run == "" && script.URL == "" {
			r.refuse("script "+script.Name+" has no text", "give it run, or a file that is not empty")
		}
		for _, pool := range script.Pools {
			if !slices.Contains(all, pool) {
				r.refuse("script "+script.Name+" is for pool "+pool+", which does not exist", "use "+text.Or(all))
			}
		}
		if len(script.Pools) == 0 {
			script.Pools = all
		}
		script.Timeout = cmp.Or(script.Timeout, defaultScriptTimeout)
		r.plan.Scripts = append(r.plan.Scripts, script)
		r.plan.Parts = append(r.plan.Parts, Part{Name: ScriptPart(script.Name), Pools: script.Pools})
	}
}

package software

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// CheckChange refuses to go from the installed plan to the next where that would take a new cluster.
// Everything else can be added or changed. What the next plan leaves out stays on the machines.
func CheckChange(installed, next Plan) error {
	old, k := installed.Kubernetes, next.Kubernetes
	if old == nil {
		return nil
	}
	if k == nil {
		return &Refusal{Cause: "the file has no Kubernetes, and the machines do", Advice: "keep software.kubernetes"}
	}
	fixed := []struct{ what, was, wanted string }{
		{"provider", string(old.Provider), string(k.Provider)},
		{"version", old.Version, k.Version},
		{"control plane", old.ControlPlane, k.ControlPlane},
		{"network plugin", string(old.NetworkPlugin), string(k.NetworkPlugin)},
		{"feature gates", gateList(old), gateList(k)},
		{"runtime", runtimeOf(installed), runtimeOf(next)},
	}
	for _, f := range fixed {
		if f.was != f.wanted {
			return &Refusal{
				Cause:  fmt.Sprintf("a live cluster cannot change its %s from %s to %s", f.what, f.was, f.wanted),
				Advice: "keep " + f.was + ", or create a new environment",
			}
		}
	}
	return nil
}

func gateList(k *Kubernetes) string {
	return cmp.Or(strings.Join(slices.Sorted(slices.Values(k.FeatureGates)), ","), "none")
}

func runtimeOf(p Plan) string { return string(cmp.Or(p.Runtime, &Runtime{}).Name) }

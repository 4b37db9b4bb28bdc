package simulation

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// installSpeed keeps an installation to about a minute, since following it is what it costs.
const installSpeed = 5

const scriptName = "setup"

func (w *world) chooseSoftware() {
	if !w.chance(15) {
		return
	}
	w.env.Software.Scripts = []spec.Script{{Name: scriptName, Run: "true"}}
	if w.chance(50) {
		w.env.Software.Kubernetes = &spec.Kubernetes{}
	}
}

// installFails makes some runs of the user's script fail, in one seed of three.
func (w *world) installFails(id string, part software.PartName) string {
	if w.seed%3 == 0 && part == software.ScriptPart(scriptName) && w.luck(id).IntN(100) < 30 {
		return "exit status 1"
	}
	return ""
}

func (w *world) maybeInInstall(f fate) fate {
	if w.env.Software.Wanted() && w.chance(50) {
		return fate{mishap: pick(w, killedBeforeCall, signalled), inInstall: time.Microsecond + w.upTo(time.Minute)}
	}
	return f
}

// runOnMachine is the process's ssh. Only a machine that the simulator has running answers.
func (p *process) runOnMachine(ctx context.Context, call remote.Call) error {
	p.installing.Do(func() {
		if p.fate.inInstall > 0 && p.fate.mishap == signalled {
			time.AfterFunc(p.fate.inInstall, p.signal)
		} else if p.fate.inInstall > 0 {
			time.AfterFunc(p.fate.inInstall, p.die)
		}
	})
	node := call.Route.Node
	running := func(res ec2sim.Resource) bool { return res.ID == node.ID && res.State == "running" }
	switch {
	case p.dead():
		return errDead
	case !slices.ContainsFunc(p.world.aws.Instances(), running):
		return &remote.ConnectError{Node: node.Name, Detail: "Connection timed out"}
	}
	return p.world.machines.Handle(ctx, call)
}

// checkSoftware holds a success to what the machines themselves have: the script run once, and Kubernetes joined.
func (w *world) checkSoftware(end ending) {
	w.t.Helper()
	if !w.env.Software.Wanted() {
		return
	}
	for _, machine := range end.left.live(cloud.Instance) {
		installed, err := w.machines.Installed(machine.ID)
		joined := installed[software.KubernetesPart] > 0 || w.env.Software.Kubernetes == nil
		if err != nil || installed[software.ScriptPart(scriptName)] != 1 || !joined {
			w.t.Fatalf("the %s succeeded, but %s has installed %v (%v)", end.verb, machine.ID, installed, err)
		}
	}
}

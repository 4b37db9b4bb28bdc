package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/preflight"
	"github.com/zonedeck/zonedeck/internal/engine/provision"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/spec"
)

type (
	// Kubeconfig lets kubectl administer an environment's cluster.
	Kubeconfig = provision.Kubeconfig
	// Log is what the installation has printed on one node.
	Log = provision.Log
	// SoftwarePlan is new software for a live environment, checked.
	SoftwarePlan = preflight.SoftwarePlan
	// InstallFailure is inside the error of an installation that failed on a node.
	InstallFailure = install.Failure
)

// PlanSoftware checks a file's software against a live environment. It changes nothing.
func (e *Engine) PlanSoftware(ctx context.Context, profile, name string, file *spec.File) (*SoftwarePlan, error) {
	rec, err := e.load(name)
	if err != nil {
		return nil, err
	}
	if err := checkProvisionable(rec); err != nil {
		return nil, err
	}
	session, err := account.Reach(ctx, e.Connector, rec, profile, nil)
	if err != nil {
		return nil, err
	}
	return e.checker().Software(ctx, session.Cloud, rec, file)
}

// Provision installs a plan on a live environment or, with none, checks its own
// software again and installs what is lacking. It never rolls back.
func (e *Engine) Provision(
	ctx context.Context, profile, name string, plan *SoftwarePlan, observe Observer,
) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, func(ctx context.Context, r *journal.Run) error {
		rec := r.View()
		if plan == nil {
			plan = &SoftwarePlan{Spec: rec.Plan.Spec, Plan: rec.Plan.Software}
		}
		if err := cmp.Or(checkProvisionable(rec), checkResumable(rec), checkInstallable(rec, plan.Plan)); err != nil {
			return err
		}
		err := r.Commit(func(rec *record.Record) {
			rec.Protect()
			provision.Replan(rec, plan.Spec, plan.Plan)
			rec.Phase, rec.Error = record.Creating, ""
		})
		if err != nil {
			return err
		}
		return bringUp(ctx, r, CreateOptions{}, nil)
	})
}

func checkProvisionable(rec *record.Record) error {
	switch {
	case rec.Goal == record.Down:
		return rec.GoneError()
	case rec.Adopted:
		return outcome.Usagef("%s was adopted, and installing needs the record that it was made with; "+
			"provision it where it was created", rec.Name)
	case !isBuilt(rec, record.MachineStage) && rec.EverReady():
		err := outcome.Usagef("%s has lost machines, so nothing was installed", rec.Name)
		return outcome.With(err, "replace them first with: %s", outcome.Resume(rec.Name))
	case !isBuilt(rec, record.MachineStage):
		return rec.UnfinishedError()
	}
	return nil
}

func checkInstallable(rec *record.Record, plan software.Plan) error {
	if plan.Empty() {
		return outcome.With(outcome.Usagef("%s has no software to install", rec.Name),
			"name a file that has some: %s", outcome.Run(outcome.VerbProvision, rec.Name, "-f", "FILE"))
	}
	if slices.ContainsFunc(rec.LiveNodes(), func(n record.Node) bool { return n.State != cloud.Ready }) {
		err := outcome.Usagef("not all of %s's machines are running, so nothing was installed", rec.Name)
		return outcome.With(err, "start them with: %s", outcome.Start(rec.Name))
	}
	return nil
}

// Kubeconfig returns one for the cluster's present address, and stores it.
func (e *Engine) Kubeconfig(ctx context.Context, profile, name string) (Kubeconfig, error) {
	rec, err := e.reachable(ctx, profile, name)
	if err != nil {
		return Kubeconfig{}, err
	}
	if rec.Plan.EKS != nil {
		return e.clusterKubeconfig(rec)
	}
	return provision.ReadKubeconfig(ctx, e.reach(), rec)
}

// KubeconfigPath is where an environment's kubeconfig is stored, once it has one.
func (e *Engine) KubeconfigPath(id string) string { return provision.KubeconfigPath(e.keys(), id) }

// Log finds a node's log, from the database alone. With no node named, it takes one that failed, or else the first.
func (e *Engine) Log(name, node string) (Log, error) {
	rec, err := e.load(name)
	if err != nil {
		return Log{}, err
	}
	return provision.LogOf(e.reach(), journal.Logs(e.LogsDir), rec, node)
}

// pruneLogs drops old logs, but for those of live environments.
func (e *Engine) pruneLogs() {
	live, err := e.Store.List()
	if err != nil {
		return
	}
	ids := make([]string, len(live))
	for i := range live {
		ids[i] = live[i].ID
	}
	journal.Logs(e.LogsDir).Prune(ids)
}

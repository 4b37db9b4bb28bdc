// Package provision has the task that installs the software, and reads what that leaves: logs and a kubeconfig.
package provision

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/install"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// limit is only a backstop: each wait inside an installation has a shorter one, and each script its own.
const limit = 7 * 24 * time.Hour

// Tasks returns the one task that installs on all nodes at once, if there is anything to install.
func Tasks(rec *record.Record) journal.Graph {
	if !rec.Plan.Software.NeedsSSH() {
		return nil
	}
	return journal.Graph{
		{Key: record.SoftwareStep, Label: "Software", Redo: rec.LacksSoftware(), Work: work, Limit: limit},
	}
}

// Replan gives a live environment new software, or with its own has every part checked again.
func Replan(rec *record.Record, env spec.Environment, plan software.Plan) {
	rec.Plan.Spec, rec.Plan.Software = env, plan
	for i := range rec.Nodes {
		rec.Nodes[i].Software.Proven, rec.Nodes[i].Joined = false, false
	}
}

func work(ctx context.Context, r *journal.Run, log io.Writer) error {
	if err := r.Commit(reopen); err != nil {
		return err
	}
	rec := r.View()
	var nodes []install.Node
	for _, node := range rec.LiveNodes() {
		if node.Software.Proven && node.Name != rec.Plan.Software.ControlPlaneNode() {
			continue
		}
		machine, err := r.Dial(node)
		if err != nil {
			return err
		}
		nodeLog, size, err := r.OpenLog(logName(node))
		if err != nil {
			return fmt.Errorf("cannot open the log of %s: %w", node.Name, err)
		}
		defer nodeLog.Close()
		nodes = append(nodes, install.Node{
			Name: node.Name, Pool: node.Pool, ID: node.ID, InstanceType: node.Type, Address: node.PrivateIP,
			Machine: machine, Log: nodeLog, LogOffset: size, Settled: node.Software.Proven,
		})
	}
	progress := startProgress(r, log)
	// What is about to be rolled back gains nothing from the other nodes' work.
	options := install.Options{Report: progress.report, Patience: r.Patience, FailFast: !rec.IsProtected()}
	err := install.Run(ctx, rec.Plan.Software, nodes, options)
	progress.stop()
	if err != nil {
		return explain(rec, err)
	}
	if rec.Plan.Software.Kubeadm() {
		if err := keepKubeconfig(ctx, r, rec); err != nil {
			return fmt.Errorf("cannot fetch the kubeconfig: %w", err)
		}
	}
	return r.Commit(func(rec *record.Record) {
		for i := range rec.Nodes {
			rec.Nodes[i].Software.Proven = !rec.Nodes[i].State.Ending()
		}
	})
}

func keepKubeconfig(ctx context.Context, r *journal.Run, rec *record.Record) error {
	leader := *rec.ControlPlane()
	machine, err := r.Dial(leader)
	if err != nil {
		return err
	}
	credentials, err := install.AwaitKubeconfig(ctx, install.Node{Name: leader.Name, Machine: machine}, r.Patience)
	if err != nil {
		return err
	}
	_, err = storeKubeconfig(r.Keys, rec, leader, credentials)
	return err
}

// reopen clears the progress of the nodes that have work to do. With a new control plane, that is all of them.
func reopen(rec *record.Record) {
	leader := rec.ControlPlane()
	newCluster := leader != nil && !leader.Software.Proven
	for i := range rec.Nodes {
		if node := &rec.Nodes[i]; newCluster || !node.Software.Proven {
			joined := record.PartProgress{
				Name: software.KubernetesPart, Progress: node.Software.Part(software.KubernetesPart),
			}
			node.Software = record.Installation{}
			if node.Joined { // under EKS, that came first
				node.Software.Parts = []record.PartProgress{joined}
			}
		}
	}
}

// explain keeps the story of the first failure, since fifty nodes mostly fail alike.
func explain(rec *record.Record, err error) error {
	failures := install.Failures(err)
	if len(failures) == 0 {
		return err
	}
	first := failures[0]
	err = first
	if len(failures) > 1 {
		var others []string
		for _, failure := range failures[1:] {
			others = append(others, failure.Node)
		}
		err = fmt.Errorf("%w\nIt also failed on %s", first, text.And(text.Few(others, 5)))
	}
	if first.Unreached && rec.IsProtected() && !rec.Plan.ViaSessions() {
		return outcome.With(err, "If your address has changed, run: %s", outcome.Run(outcome.VerbAllowMe, rec.Name))
	}
	err = outcome.With(err, "The log is saved. Read it with: %s", outcome.Run(outcome.VerbLogs, rec.Name, first.Node))
	if _, isScript := first.Part.Script(); isScript && rec.IsProtected() { // a resume would run the stored text again
		return outcome.With(err, "To run a corrected script: %s",
			outcome.Run(outcome.VerbProvision, rec.Name, "-f", "FILE"))
	}
	return err
}

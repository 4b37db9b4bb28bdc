package eks

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/kube"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const joinStep = "join"

//go:embed plugins
var plugins embed.FS

// Joining puts the wait for the nodes ahead of what is installed on them over ssh.
func Joining(rec *record.Record, installs journal.Graph) journal.Graph {
	if rec.Plan.EKS == nil {
		return installs
	}
	for i := range installs {
		installs[i].After = append(installs[i].After, joinStep)
	}
	const backstop = time.Hour // beyond joinTimeout, whose own failure says more
	limit := time.Duration(rec.Plan.Software.Kubernetes.JoinTimeout) + backstop
	return slices.Insert(installs, 0, journal.Task{
		Key: joinStep, Label: "Nodes join EKS", Redo: len(rec.Unjoined()) > 0, Work: join, Limit: limit,
	})
}

// joining is one wait for the nodes.
type joining struct {
	run     *journal.Run
	api     kube.Client
	log     io.Writer
	began   time.Time
	applied bool                 // the device plugins are
	nodes   map[string]kube.Node // as last read, by instance
}

func join(ctx context.Context, r *journal.Run, log io.Writer) error {
	rec := r.View()
	client, err := r.Cloud.Kubernetes(*rec.Cluster)
	if err != nil {
		return err
	}
	defer client.CloseIdleConnections()
	j := &joining{run: r, api: kube.Client{HTTP: client, Server: rec.Cluster.Endpoint}, log: log, began: time.Now()}
	for _, node := range rec.Unjoined() {
		j.show(node, software.Joining, "waiting for its kubelet")
	}
	limit, pace := time.Duration(rec.Plan.Software.Kubernetes.JoinTimeout), wait.Pace(joinStep)
	for {
		trouble := j.look(ctx)
		switch {
		case trouble == nil && len(r.View().Unjoined()) == 0:
			return nil
		case trouble != nil && !mayPass(trouble):
			return explainAPI(rec, trouble)
		case time.Since(j.began) > limit:
			return j.giveUp(ctx, limit, trouble)
		}
		if err := j.checkAlive(ctx); err != nil {
			return err
		}
		if err := pace.Wait(ctx); err != nil {
			return err
		}
	}
}

// mayPass allows for a new endpoint, whose name and whose creator's access take a while to hold.
func mayPass(err error) bool {
	final := []int{http.StatusBadRequest, http.StatusUnsupportedMediaType, http.StatusUnprocessableEntity}
	return !slices.Contains(final, kube.StatusOf(err)) && !account.LockedOut(err)
}

func (j *joining) look(ctx context.Context) error {
	rec := j.run.View()
	if !j.applied {
		if err := j.applyPlugins(ctx, rec); err != nil {
			return err
		}
		j.applied = true
	}
	nodes, err := j.api.Nodes(ctx)
	if err != nil {
		return err
	}
	j.nodes = nodes
	for _, machine := range rec.Unjoined() {
		switch node, listed := nodes[machine.ID]; {
		case node.Ready:
			if err := j.label(ctx, node, labelsOf(&rec.Plan, machine.Pool, machine.Type)); err != nil {
				return err
			}
			j.show(machine, software.Done, "Ready as "+node.Name)
		case listed:
			j.show(machine, software.Joining, "not Ready: "+node.Why)
		}
	}
	return nil
}

// label gives a node the labels that its kubelet could not.
func (j *joining) label(ctx context.Context, node kube.Node, labels map[string]string) error {
	for key, wanted := range labels {
		if value, has := node.Labels[key]; !has || value != wanted {
			return j.api.Label(ctx, node.Name, labels)
		}
	}
	return nil
}

func (j *joining) applyPlugins(ctx context.Context, rec *record.Record) error {
	for _, device := range rec.Plan.DevicePlugins() {
		manifest, err := plugins.ReadFile("plugins/" + string(device) + ".yaml")
		if err != nil {
			return err
		}
		var registry string
		if device == cloud.EFA {
			registry = j.registry(ctx, rec.Region)
		}
		fill := strings.NewReplacer("@VERSION@", rec.Plan.Software.Kubernetes.DevicePlugin, "@REGISTRY@", registry)
		if err := j.api.Apply(ctx, fill.Replace(string(manifest))); err != nil {
			return err
		}
		fmt.Fprintln(j.log, time.Now().UTC().Format(time.RFC3339), "applied the device plugin for", device)
	}
	return nil
}

// registry is EKS's own, whose account differs by region. The CNI's image names it.
func (j *joining) registry(ctx context.Context, region string) string {
	image, _ := j.api.ImageOf(ctx, "aws-node")
	if host, _, _ := strings.Cut(image, "/"); strings.Contains(host, ".dkr.ecr.") {
		return host
	}
	return "602401143452.dkr.ecr." + region + ".amazonaws.com" // that of most regions
}

// show records a node's progress, if that is news.
func (j *joining) show(machine record.Node, state software.State, line string) {
	was := machine.Software
	if was.Part(software.KubernetesPart).State == state && was.Line == line {
		return
	}
	fmt.Fprintln(j.log, time.Now().UTC().Format(time.RFC3339), machine.Name, line)
	progress := record.Progress{State: state, Started: j.began, At: time.Now()}
	if state == software.Failed {
		progress.Line = line
	}
	was.Line = line
	was.Parts = slices.DeleteFunc(slices.Clone(was.Parts), func(part record.PartProgress) bool {
		return part.Name == software.KubernetesPart
	})
	was.Parts = append(was.Parts, record.PartProgress{Name: software.KubernetesPart, Progress: progress})
	j.run.Note(func(rec *record.Record) {
		node := rec.Node(machine.ID)
		node.Software, node.Joined = was, state == software.Done
	})
}

// checkAlive ends the wait for a machine that can no longer join. A read that fails is no news.
func (j *joining) checkAlive(ctx context.Context) error {
	rec := j.run.View()
	var ids []string
	for _, node := range rec.Unjoined() {
		ids = append(ids, node.ID)
	}
	if len(ids) == 0 {
		return nil
	}
	found, _ := j.run.Cloud.Find(ctx, cloud.Query{Kind: cloud.Instance, IDs: ids})
	for _, instance := range found {
		if instance.State != cloud.Ready && instance.State != cloud.Pending {
			j.run.Note(func(rec *record.Record) { rec.UpdateNodes(found) })
			ended := fmt.Errorf("%s is %s, and so cannot join", rec.Node(instance.ID).Name, instance.State)
			if instance.Failure != nil {
				return errors.Join(ended, errors.New(instance.Failure.Message))
			}
			return ended
		}
	}
	return nil
}

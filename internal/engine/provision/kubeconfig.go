package provision

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/software/install"
)

// Kubeconfig lets kubectl administer an environment's cluster.
type Kubeconfig struct {
	Text []byte
	// Path is where it is stored, for its owner alone, until the environment is deleted.
	Path string
	// Tunnel, if set, is the node whose API port must be forwarded to this computer first.
	Tunnel string
}

// KubeconfigPath is where an environment's kubeconfig is stored, once it has one.
func KubeconfigPath(keys remote.Keys, id string) string {
	return filepath.Join(keys.Folder(id), "kubeconfig")
}

// ReadKubeconfig returns the kubeconfig for the control plane's present address.
func ReadKubeconfig(ctx context.Context, reach remote.Reach, rec *record.Record) (Kubeconfig, error) {
	leader := rec.ControlPlane()
	switch {
	case rec.Adopted:
		return askEveryNode(ctx, reach, rec)
	case !rec.Plan.Software.Kubeadm():
		return Kubeconfig{}, outcome.With(outcome.Usagef("%s has no Kubernetes", rec.Name),
			"add software.kubernetes to a file, and run: %s",
			outcome.Run(outcome.VerbProvision, rec.Name, "-f", "FILE"))
	case leader == nil:
		err := fmt.Errorf("%s has no control plane", rec.Name)
		return Kubeconfig{}, outcome.With(err, "build a new one with: %s", outcome.Resume(rec.Name))
	}
	if _, err := reach.Dial(rec, *leader); err != nil { // it is stopped, say, and has no address to give
		return Kubeconfig{}, err
	}
	stored, _ := os.ReadFile(KubeconfigPath(reach.Keys, rec.ID))
	if credentials, err := install.ParseKubeconfig(stored); err == nil && leader.Software.Proven {
		return storeKubeconfig(reach.Keys, rec, *leader, credentials)
	}
	config, err := fetchKubeconfig(ctx, reach, rec, *leader)
	_, exited := errors.AsType[*remote.ExitError](err)
	if !leader.Software.Proven && (exited || errors.Is(err, install.ErrNothingInstalled)) {
		return config, outcome.With(fmt.Errorf("%s's control plane is not up yet", rec.Name),
			"see how far it is with: %s", outcome.Run(outcome.VerbLogs, rec.Name, leader.Name))
	}
	return config, err
}

// askEveryNode is for an adopted environment, whose record does not say which node leads.
func askEveryNode(ctx context.Context, reach remote.Reach, rec *record.Record) (Kubeconfig, error) {
	cause := errors.New("it has no machines")
	for _, node := range rec.LiveNodes() {
		config, err := fetchKubeconfig(ctx, reach, rec, node)
		if err == nil {
			return config, nil
		}
		cause = err
	}
	return Kubeconfig{}, fmt.Errorf("no machine of %s has a kubeconfig for Kubernetes to give: %w", rec.Name, cause)
}

func fetchKubeconfig(
	ctx context.Context, reach remote.Reach, rec *record.Record, leader record.Node,
) (Kubeconfig, error) {
	machine, err := reach.Dial(rec, leader)
	if err != nil {
		return Kubeconfig{}, err
	}
	credentials, err := install.Kubeconfig(ctx, machine)
	if err != nil {
		return Kubeconfig{}, err
	}
	return storeKubeconfig(reach.Keys, rec, leader, credentials)
}

func storeKubeconfig(
	keys remote.Keys, rec *record.Record, leader record.Node, credentials install.Credentials,
) (config Kubeconfig, err error) {
	config.Path = KubeconfigPath(keys, rec.ID)
	if rec.Tunnelled(leader) {
		config.Tunnel = leader.Name
		leader = record.Node{PublicIP: "127.0.0.1"}
	}
	config.Text, err = credentials.Render(rec.Name, leader.APIServer())
	if err != nil {
		return config, err
	}
	return config, config.Store()
}

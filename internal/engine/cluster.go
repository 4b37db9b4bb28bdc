package engine

import (
	"context"
	"encoding/json"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/access"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/eks"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/engine/provision"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
)

// TokenCommand is the hidden command that an EKS kubeconfig runs.
const TokenCommand = eks.TokenCommand

// buildCluster builds the control plane, if there is to be one. It first makes sure of
// the right to launch, which would otherwise be missed only once that has been waited for.
func buildCluster(ctx context.Context, r *journal.Run, tasks journal.Graph) error {
	if rec := r.View(); len(tasks) > 0 && !eks.Begun(rec) {
		for _, write := range r.Cloud.Rehearse(ctx, cloud.Rehearsal{Launches: pools.Rehearsals(r)}) {
			if cloud.KindOf(write.Err) == cloud.Denied {
				return write.Err
			}
		}
	}
	if err := eks.RenewEnd(ctx, r); err != nil {
		return err
	}
	return r.Build(ctx, tasks)
}

// allowMe follows the caller with all that is open to the caller alone.
func allowMe(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	if rec.Plan.EKS == nil {
		return access.AllowMe(ctx, r)
	}
	if !rec.Plan.ViaSessions() {
		if err := access.AllowMe(ctx, r); err != nil {
			return err
		}
	}
	return eks.AllowMe(ctx, r, rec.CallerCIDR)
}

func (e *Engine) clusterKubeconfig(rec *record.Record) (Kubeconfig, error) {
	text, err := eks.Kubeconfig(rec, append([]string{remote.Self()}, e.OwnFlags...))
	if err != nil {
		return Kubeconfig{}, err
	}
	config := Kubeconfig{Text: text, Path: provision.KubeconfigPath(e.keys(), rec.ID)}
	return config, config.Store()
}

// ClusterCredential returns what kubectl reads a token for an EKS cluster from. It needs no record.
func (e *Engine) ClusterCredential(ctx context.Context, t Target, cluster string) ([]byte, error) {
	token, err := account.LookUp(ctx, e.Connector, t, func(c cloud.Cloud) (string, error) {
		return c.ClusterToken(ctx, cluster)
	})
	if err != nil {
		return nil, err
	}
	renew := time.Now().Add(cloud.TokenLife - time.Minute).UTC().Format(time.RFC3339)
	return json.Marshal(map[string]any{
		"apiVersion": eks.CredentialVersion, "kind": "ExecCredential",
		"status": map[string]string{"token": token, "expirationTimestamp": renew},
	})
}

package eks

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// AllowMe opens the API to today's address in place of the caller's earlier one, and waits until that holds.
func AllowMe(ctx context.Context, r *journal.Run, earlier string) error {
	rec := r.View()
	own, err := r.Cloud.CallerAddress(ctx)
	if err != nil {
		return fmt.Errorf("could not find this computer's public address, so the API was left as it was: %w", err)
	}
	plan := *rec.Plan.EKS
	outdated := func(cidr string) bool {
		return (cidr == plan.Caller || cidr == earlier) && !slices.Contains(plan.Ranges, cidr)
	}
	mine := netip.PrefixFrom(own, own.BitLen()).String()
	if ids := rec.IDs(cloud.Cluster); len(ids) > 0 {
		if err := open(ctx, r, ids, mine, outdated); err != nil {
			return fmt.Errorf("the cluster's API may not be open to %s: %w", mine, Advise(err))
		}
	}
	plan.Caller = mine
	return r.Commit(func(rec *record.Record) { rec.Plan.EKS = &plan })
}

func open(ctx context.Context, r *journal.Run, ids []string, mine string, outdated func(string) bool) error {
	var asked time.Time
	return wait.Poll(ctx, "EKS to change the ranges", cloud.Cluster.Facts().ReadyWithin, func() (bool, error) {
		found, err := r.Cloud.Find(ctx, cloud.Query{Kind: cloud.Cluster, IDs: ids})
		switch {
		case err != nil:
			return false, err
		case len(found) == 0 || found[0].State.Ending():
			return false, goneError(r.View())
		case found[0].State != cloud.Ready || found[0].ControlPlane.Updating:
			return false, nil
		}
		now := slices.Sorted(slices.Values(found[0].ControlPlane.Ranges))
		wanted := append(slices.DeleteFunc(slices.Clone(now), outdated), mine)
		wanted = slices.Compact(slices.Sorted(slices.Values(wanted)))
		// An update may not show at once, and a second one would only queue behind it.
		if done := slices.Equal(now, wanted); done || time.Since(asked) < wait.FreshFor {
			return done, nil
		}
		err = r.Cloud.OpenCluster(ctx, found[0].Name, wanted)
		if err != nil && cloud.KindOf(err) != cloud.Exists {
			return false, err
		}
		asked = time.Now()
		return false, nil
	})
}

// TokenCommand is the hidden command that a kubeconfig runs for its token.
const TokenCommand = "eks-token"

// CredentialVersion is that of the ExecCredential which the command prints.
const CredentialVersion = "client.authentication.k8s.io/v1beta1"

// Kubeconfig holds no secret: kubectl runs the program, a path and its flags, each time that it needs a token.
func Kubeconfig(rec *record.Record, program []string) ([]byte, error) {
	switch {
	case rec.Cluster == nil || rec.Cluster.Endpoint == "":
		return nil, rec.UnfinishedError()
	case !rec.HasCluster():
		return nil, goneError(rec)
	}
	args := slices.Concat(program[1:], []string{TokenCommand, "--region=" + rec.Region})
	if rec.Profile != "" {
		args = append(args, "--profile="+rec.Profile)
	}
	type object = map[string]any
	named := func(key string, value object) []object { return []object{{"name": rec.Name, key: value}} }
	return yaml.Marshal(object{
		"apiVersion": "v1", "kind": "Config", "current-context": rec.Name,
		"clusters": named("cluster", object{
			"server": rec.Cluster.Endpoint, "certificate-authority-data": rec.Cluster.Authority,
		}),
		"contexts": named("context", object{"cluster": rec.Name, "user": rec.Name}),
		"users": named("user", object{"exec": object{
			"apiVersion": CredentialVersion, "command": program[0], "args": append(args, rec.Cluster.Name),
		}}),
	})
}

package teardown

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/record"
)

// sweepCluster looks for what Kubernetes and EKS have made for the cluster, which bears
// its tag and none of ours. It reports whether any of that is still to be removed.
func (t *teardown) sweepCluster(ctx context.Context) (more bool) {
	vpc := t.clusterVPC()
	if t.scope != everything || t.env.Plan.EKS == nil || vpc == "" || !t.hadCluster() {
		return false
	}
	name := t.env.Plan.EKS.Name
	namesakes, err := t.run.Cloud.Find(ctx, cloud.Query{Kind: cloud.Cluster, Name: name})
	if err != nil {
		t.unread = cmp.Or(t.unread, err)
		return false
	}
	taken := len(namesakes) > 0 && namesakes[0].Tags[cloud.TagID] != t.env.ID
	if taken && namesakes[0].VPC == vpc { // the tag is that one's now
		t.title.Cluster = ""
		return false
	}
	t.title.Cluster = name
	inv := inventory.Take(ctx, t.run.Cloud, cloud.Query{VPC: vpc}, cloud.ClusterParts)
	t.unread = cmp.Or(t.unread, inv.Err())
	t.denied = append(t.denied, inv.Denied()...)
	found := inv.Resources
	if !taken {
		volumes, _ := t.run.Cloud.Find(ctx, cloud.Query{Kind: cloud.Volume, Cluster: name}) // they are only named
		found = append(found, volumes...)
	}
	t.untouched = nil
	for _, res := range found {
		if !res.MadeByCluster(name) || res.Implicit && res.Kind != cloud.Volume {
			continue
		}
		if d := t.see(res); d != nil {
			more = more || d.open()
		} else {
			t.untouched = append(t.untouched, record.Stray{Kind: res.Kind, ID: res.ID})
		}
	}
	return more
}

// hadCluster allows for an adopted record, whose cluster may have gone before it was found.
func (t *teardown) hadCluster() bool {
	return t.env.Adopted || t.has(func(d *doomed) bool { return d.Kind == cloud.Cluster })
}

func (t *teardown) clusterVPC() string {
	if i := slices.IndexFunc(t.env.Borrowed, func(b cloud.Borrowed) bool { return b.Kind == cloud.VPC }); i >= 0 {
		return t.env.Borrowed[i].ID
	}
	if i := slices.IndexFunc(t.items, func(d *doomed) bool { return d.Kind == cloud.VPC }); i >= 0 {
		return t.items[i].ID
	}
	return ""
}

// goesWithCluster reports an interface that AWS removes by itself, a while after the control plane or a balancer.
func (t *teardown) goesWithCluster(res cloud.Resource) bool {
	balances := t.has(func(d *doomed) bool { return d.Kind == cloud.LoadBalancer })
	return res.Kind == cloud.NetworkInterface && t.title.Cluster != "" &&
		(res.Name == "Amazon EKS "+t.title.Cluster || balances && strings.HasPrefix(res.Name, "ELB "))
}

// clusterBusy reports whether EKS is putting its deletion off, as it does until a build or an update has ended.
func (t *teardown) clusterBusy() bool {
	return t.has(func(d *doomed) bool { return d.Kind == cloud.Cluster && d.open() && d.blocked > 0 })
}

func (t *teardown) clusterStuck() bool {
	return t.has(func(d *doomed) bool { return d.Kind == cloud.Cluster && d.stuck() })
}

package eks

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/access"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

const (
	scheduleStep = "schedule"
	expiryRole   = "expiry"
	// grace lets the machines go first, so that EKS can take its security group along.
	grace = 5 * time.Minute
)

// The schedule deletes by name, so its role is held to the tag: a later cluster of that name is safe from it.
const expiryPolicy = `{"Version":"2012-10-17","Statement":[{"Effect":"Allow","Action":"eks:DeleteCluster",` +
	`"Resource":%q,"Condition":{"StringEquals":{"aws:ResourceTag/` + cloud.TagID + `":%q}}}]}`

// firstEnd waits out the build however short the ttl is, since EKS refuses to delete a cluster that it is making.
func firstEnd(rec *record.Record) time.Time {
	built := time.Now().Add(cloud.Cluster.Facts().ReadyWithin)
	return slices.MaxFunc([]time.Time{rec.Expires.Add(grace), built}, time.Time.Compare)
}

func scheduleTasks(rec *record.Record, end func(*record.Record) time.Time) journal.Graph {
	arn := fmt.Sprintf("arn:%s:eks:%s:%s:cluster/%s",
		cloud.Partition(rec.Region), rec.Region, rec.Account, rec.Plan.EKS.Name)
	role := record.Role{Purpose: expiryRole, Trusts: "scheduler", Inline: fmt.Sprintf(expiryPolicy, arn, rec.ID)}
	schedule := journal.Task{
		Key: scheduleStep, Label: "Schedule for the ttl", Kind: cloud.Schedule, Tokened: true,
		After: access.RoleSteps(role),
	}
	schedule = schedule.Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
		return setSchedule(ctx, call.Cloud, call.Record, end(call.Record))
	})
	return append(access.RoleTasks(role), advised(schedule))
}

func setSchedule(ctx context.Context, c cloud.Clusters, rec *record.Record, at time.Time) (cloud.Resource, error) {
	return c.SetSchedule(ctx, cloud.ScheduleRequest{
		Environment: rec.ID, Cluster: rec.Plan.EKS.Name, Role: cloud.IAMName(rec.ID, expiryRole), At: at,
	})
}

// MoveEnd has the control plane deleted just after the deadline, even if it had none so far.
func MoveEnd(ctx context.Context, r *journal.Run, deadline time.Time) error {
	rec, end := r.View(), deadline.Add(grace)
	awaitsCluster := len(rec.IDs(cloud.Schedule)) > 0 && len(rec.IDs(cloud.Cluster)) == 0
	if !rec.HasCluster() && !awaitsCluster {
		return nil
	}
	if rec.Expires.IsZero() {
		tasks := scheduleTasks(rec, func(*record.Record) time.Time { return end })
		if err := r.Build(ctx, tasks.In(record.ClusterStage)); err != nil {
			return err
		}
	}
	err := wait.Persist(ctx, scheduleStep, r.View().Newest(), func() error {
		_, err := setSchedule(ctx, r.Cloud, rec, end)
		return err
	})
	if err != nil {
		return fmt.Errorf("the schedule that ends the control plane could not be moved: %w", Advise(err))
	}
	return nil
}

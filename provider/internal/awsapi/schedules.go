package awsapi

import (
	"context"
	"encoding/json"

	"github.com/aws/aws-sdk-go-v2/service/iam"
	"github.com/aws/aws-sdk-go-v2/service/scheduler"
	"github.com/aws/aws-sdk-go-v2/service/scheduler/types"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// scheduleName says whose it is, since a schedule takes no tags.
func scheduleName(environment string) string { return cloud.IAMName(environment, "end") }

func scheduleResource(name string) cloud.Resource {
	tags := cloud.Tags{cloud.TagID: cloud.EnvironmentOfIAMName(name)}
	return cloud.Resource{Kind: cloud.Schedule, ID: name, State: cloud.Ready, Tags: tags}
}

func (s *session) SetSchedule(ctx context.Context, r cloud.ScheduleRequest) (cloud.Resource, error) {
	role, err := call(ctx, s, s.iam.GetRole, &iam.GetRoleInput{RoleName: &r.Role})
	if err != nil {
		return cloud.Resource{}, err
	}
	// Scheduler wants a capital, though EKS itself does not.
	input, err := json.Marshal(map[string]string{"Name": r.Cluster})
	if err != nil {
		return cloud.Resource{}, err
	}
	name := scheduleName(r.Environment)
	in := scheduler.CreateScheduleInput{
		Name:                  &name,
		Description:           new("Deletes the EKS cluster " + r.Cluster + " once its zonedeck ttl has run out"),
		ScheduleExpression:    new(r.At.UTC().Format("at(2006-01-02T15:04:05)")),
		FlexibleTimeWindow:    &types.FlexibleTimeWindow{Mode: types.FlexibleTimeWindowModeOff},
		ActionAfterCompletion: types.ActionAfterCompletionDelete,
		Target: &types.Target{
			Arn:     new("arn:" + cloud.Partition(s.region) + ":scheduler:::aws-sdk:eks:deleteCluster"),
			RoleArn: value(role.Role).Arn, Input: new(string(input)),
		},
	}
	found, err := s.findSchedules(ctx, cloud.Query{IDs: []string{name}})
	if err == nil && len(found) == 0 {
		err = do(ctx, s, s.scheduler().CreateSchedule, new(in))
	}
	if len(found) > 0 || cloud.KindOf(err) == cloud.Exists { // an update resets all that it leaves out
		err = do(ctx, s, s.scheduler().UpdateSchedule, &scheduler.UpdateScheduleInput{
			Name: in.Name, Description: in.Description, ScheduleExpression: in.ScheduleExpression, Target: in.Target,
			FlexibleTimeWindow: in.FlexibleTimeWindow, ActionAfterCompletion: in.ActionAfterCompletion,
		})
	}
	return scheduleResource(name), err
}

func (s *session) findSchedules(ctx context.Context, q cloud.Query) ([]cloud.Resource, error) {
	names := q.IDs
	switch {
	case len(names) > 0:
	case q.Environment != "" && q.Environment != cloud.AnyEnvironment:
		names = []string{scheduleName(q.Environment)}
	default:
		return s.listSchedules(ctx)
	}
	return gather(ctx, names, func(ctx context.Context, name string) ([]cloud.Resource, error) {
		if err := do(ctx, s, s.scheduler().GetSchedule, &scheduler.GetScheduleInput{Name: &name}); err != nil {
			return nil, unless(cloud.NotFound, err)
		}
		return []cloud.Resource{scheduleResource(name)}, nil
	})
}

func (s *session) listSchedules(ctx context.Context) ([]cloud.Resource, error) {
	in := &scheduler.ListSchedulesInput{GroupName: new("default"), NamePrefix: new("zonedeck-")}
	read := func(out *scheduler.ListSchedulesOutput) (found []cloud.Resource, next *string) {
		for _, schedule := range out.Schedules {
			if name := line(schedule.Name); name == scheduleName(cloud.EnvironmentOfIAMName(name)) {
				found = append(found, scheduleResource(name))
			}
		}
		return found, out.NextToken
	}
	return pages(ctx, s, s.scheduler().ListSchedules, in, &in.NextToken, read)
}

func (s *session) removeSchedule(ctx context.Context, res cloud.Resource) error {
	return do(ctx, s, s.scheduler().DeleteSchedule, &scheduler.DeleteScheduleInput{Name: &res.ID})
}

package ec2sim

import (
	"encoding/json"
	"slices"
	"strings"
	"time"
)

var scheduleActions = map[string]handler{
	"scheduler:CreateSchedule": createSchedule,
	"scheduler:DeleteSchedule": onSchedule((*schedule).delete),
	"scheduler:GetSchedule":    onSchedule((*schedule).get),
	"scheduler:ListSchedules":  listSchedules,
	"scheduler:UpdateSchedule": onSchedule((*schedule).set),
}

// schedule is of the one sort that is simulated: it deletes a cluster once, and then goes.
type schedule struct {
	Name, Cluster string
	Rights        string // its role's own policies, as they were when it was set
	At            time.Time
}

// tags are those that it would have, were a schedule to take any.
func (s *schedule) tags() tags {
	id, _, _ := strings.Cut(strings.TrimPrefix(s.Name, "zonedeck-"), "-")
	return tags{"zonedeck:id": id}
}

// mayDelete reads, of a policy's conditions, only that on zonedeck's ID.
func (s *schedule) mayDelete(c *cluster) bool {
	const condition = `"aws:ResourceTag/zonedeck:id":`
	return c.Name == s.Cluster && strings.Contains(s.Rights, ":cluster/"+c.Name+`"`) &&
		(!strings.Contains(s.Rights, condition) || strings.Contains(s.Rights, condition+`"`+c.Tags["zonedeck:id"]+`"`))
}

func (s *schedule) fire(e *estate) {
	const deletion = 3 * time.Minute
	if c := e.clusterNamed(s.Cluster); c != nil && s.mayDelete(c) {
		_, _ = c.delete(&request{now: s.At, conditions: Conditions{ClusterDelay: 2 * deletion}}) // a busy one stays
	}
}

func onSchedule(act func(*schedule, *request) (doc, error)) handler {
	return func(r *request) (doc, error) {
		for _, s := range r.Schedules {
			if s.Name == r.text("name") {
				return act(s, r)
			}
		}
		return nil, refuse("ResourceNotFoundException", "Schedule %s does not exist.", r.text("name"))
	}
}

func createSchedule(r *request) (doc, error) {
	s := &schedule{Name: r.text("name")}
	if slices.ContainsFunc(r.Schedules, func(other *schedule) bool { return other.Name == s.Name }) {
		return nil, refuse("ConflictException", "Schedule %s already exists.", s.Name)
	}
	reply, err := s.set(r)
	if err == nil {
		r.Schedules = append(r.Schedules, s)
	}
	return reply, err
}

func (s *schedule) set(r *request) (doc, error) {
	at, err := time.Parse("at(2006-01-02T15:04:05)", r.text("ScheduleExpression"))
	var input map[string]string
	_ = json.Unmarshal([]byte(r.text("Target.Input")), &input) // it then has no Name
	ro, assumable := r.assumable(r.text("Target.RoleArn"), serviceScheduler)
	switch {
	case err != nil || r.text("ActionAfterCompletion") != "DELETE" ||
		!strings.HasSuffix(r.text("Target.Arn"), ":aws-sdk:eks:deleteCluster"):
		return nil, refuse("ValidationException", "The simulator has only schedules that delete a cluster, once.")
	case input["Name"] == "":
		return nil, refuse("ValidationException", "Request payload is missing the following field(s): Name.")
	case !assumable:
		return nil, refuse("ValidationException",
			"The execution role you provide must allow AWS EventBridge Scheduler to assume the role.")
	}
	s.At, s.Cluster, s.Rights = at, input["Name"], ""
	for _, policy := range ro.Inline {
		s.Rights += policy
	}
	return doc{"ScheduleArn": "arn:aws:scheduler:" + r.Region + ":" + r.Account + ":schedule/default/" + s.Name}, nil
}

func (s *schedule) get(*request) (doc, error) { return doc{"Name": s.Name}, nil }

func (s *schedule) delete(r *request) (doc, error) {
	r.Schedules = slices.DeleteFunc(r.Schedules, func(other *schedule) bool { return other == s })
	return doc{}, nil
}

func listSchedules(r *request) (doc, error) {
	named := keep(r.Schedules, func(s *schedule) bool { return strings.HasPrefix(s.Name, r.text("NamePrefix")) })
	return doc{"Schedules": docs(named, func(s *schedule) doc { return doc{"Name": s.Name} })}, nil
}

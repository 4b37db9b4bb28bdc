package journal

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
)

// Task is how to carry out one step. It has either Write or Work.
type Task struct {
	Key, Label string
	Stage      record.Stage
	Kind       cloud.Kind // empty if it makes nothing, and so is safe to repeat
	After      []string   // the keys of the steps of its own stage that it needs
	// Launch is what a step that starts machines begins with.
	Launch record.Launch
	// Tokened is set if AWS takes a client token, so that a repeat returns what the first try made.
	Tokened bool
	// UsableEarly lets the steps that need it start as soon as it has an ID.
	UsableEarly bool

	// Write is one call to AWS. It is never cancelled: an answer is worth more than a quick exit.
	Write func(context.Context, Call) ([]cloud.Resource, error)
	// Made, if set, adds to the commit that stores the IDs.
	Made func(*record.Record, record.Step, []cloud.Resource)
	// Settled, if set, adds to the commit that finds its resource ready.
	Settled func(*record.Record, cloud.Resource)

	// Work is a long step. It ends with its context, or at Limit, and must pick up where an earlier try left off.
	Work  func(ctx context.Context, r *Run, log io.Writer) error
	Limit time.Duration
	// Redo is set if what a long step once did no longer holds, as when there is a new machine to do it on.
	Redo bool
}

// Makes gives a task the write that makes its one resource.
func (t Task) Makes(write func(context.Context, Call) (cloud.Resource, error)) Task {
	t.Write = func(ctx context.Context, call Call) ([]cloud.Resource, error) {
		made, err := write(ctx, call)
		return []cloud.Resource{made}, err
	}
	return t
}

// Links gives a task a write that only connects or changes what others made.
func (t Task) Links(write func(context.Context, Call) error) Task {
	t.Write = func(ctx context.Context, call Call) ([]cloud.Resource, error) { return nil, write(ctx, call) }
	return t
}

// Graph is a set of tasks, with the edges in their After.
type Graph []Task

// In puts every task into a stage.
func (g Graph) In(stage record.Stage) Graph {
	for i := range g {
		g[i].Stage = stage
	}
	return g
}

// Stage returns the tasks of one stage.
func (g Graph) Stage(stage record.Stage) Graph {
	return slices.DeleteFunc(slices.Clone(g), func(t Task) bool { return t.Stage != stage })
}

// Has reports whether the graph wants that step.
func (g Graph) Has(key string) bool {
	return slices.ContainsFunc(g, func(t Task) bool { return t.Key == key })
}

// Done reports whether the record has every task done.
func (g Graph) Done(rec *record.Record) bool {
	return !slices.ContainsFunc(g, func(t Task) bool {
		step := rec.Step(t.Key)
		return step == nil || step.State != record.StepDone || t.Redo
	})
}

// Missing returns the tasks that the record has no step for.
func (g Graph) Missing(rec *record.Record) Graph {
	return slices.DeleteFunc(slices.Clone(g), func(t Task) bool { return rec.Step(t.Key) != nil })
}

// Declare adds the steps that the record lacks, each at the end of its stage.
func (g Graph) Declare(rec *record.Record) {
	for _, t := range g.Missing(rec) {
		at := slices.IndexFunc(rec.Steps, func(s record.Step) bool { return t.Stage.Before(s.Stage) })
		if at < 0 {
			at = len(rec.Steps)
		}
		rec.Attempts++
		rec.Steps = slices.Insert(rec.Steps, at, record.Step{
			Key: t.Key, Label: t.Label, Stage: t.Stage, Kind: t.Kind, Launch: t.Launch,
			State: record.StepWaiting, Attempt: rec.Attempts,
		})
	}
}

// Call is all that one write may use.
type Call struct {
	Cloud  cloud.Builder
	Keys   remote.Keys
	Record *record.Record // a copy
	Step   record.Step
}

// ID returns what an earlier step made.
func (c Call) ID(key string) string { return c.Record.Step(key).IDs[0] }

// Token is the same for every repeat of one try, and for nothing else.
func (c Call) Token() string {
	try := c.Record.ID + " " + c.Step.Tag() + " " + c.Step.Launch.Slot.Zone
	return fmt.Sprintf("zonedeck-%.20x", sha256.Sum256([]byte(try)))
}

// Tags returns those of a resource that belongs to the environment as a whole.
func (c Call) Tags() cloud.Tags {
	rec := c.Record
	tags := c.TagsNamed(rec.BareName(), rec.Plan.Spec.Tags)
	switch facts := c.Step.Kind.Facts(); {
	case facts.Global: // it may outlast the rest, and must then tell gc enough by itself
		tags[cloud.TagRegion] = regionsTag(rec)
		yieldName(tags, rec.Plan.Spec.Tags)
	case facts.BearsDeadline:
		maps.Copy(tags, traits(rec))
	default:
		return tags
	}
	if !rec.Expires.IsZero() {
		tags[cloud.TagExpires] = cloud.ExpiryTag(rec.Expires)
	}
	if format := rec.Format(); format > 1 {
		tags[cloud.TagFormat] = strconv.Itoa(format)
	}
	if kinds := rec.Plan.OptionalKinds; len(kinds) > 0 {
		tags[cloud.TagKinds] = cloud.KindsTag(kinds)
	}
	return tags
}

// yieldName drops zonedeck's Name tag for a user's that differs in letter case, since IAM can hold only one of them.
func yieldName(tags, users cloud.Tags) {
	_, isUsers := users["Name"]
	if !isUsers && slices.ContainsFunc(users.Keys(), func(key string) bool { return strings.EqualFold(key, "Name") }) {
		delete(tags, "Name")
	}
}

// regionsTag lists the regions that the environment may come to be in, its present one first, if a tag can hold them.
func regionsTag(rec *record.Record) string {
	const longestValue = 256
	regions := rec.Region
	for _, other := range rec.Regions {
		if other.Region != rec.Region {
			regions += " " + other.Region
		}
	}
	if len(regions) > longestValue {
		return "many"
	}
	return regions
}

// traits are the tags that tell an adopted record what is borrowed, and the way in.
func traits(rec *record.Record) cloud.Tags {
	const mostIDs = 11 // that one value can hold
	tags := cloud.Tags{}
	if existing := rec.Plan.Existing; existing != nil {
		ids := append([]string{existing.VPC}, rec.Plan.Spec.SecurityGroups()...)
		tags[cloud.TagBorrowed] = strings.Join(ids[:min(len(ids), mostIDs)], " ")
	}
	if rec.Plan.ViaSessions() {
		tags[cloud.TagVia] = string(rec.Plan.Spec.SSH.Via)
	}
	return tags
}

// TagsNamed adds zonedeck's own tags to the user's. The user's Name, if there is one, wins.
func (c Call) TagsNamed(name string, users cloud.Tags) cloud.Tags {
	tags := cloud.Tags{"Name": name}
	maps.Copy(tags, users)
	maps.Copy(tags, cloud.Tags{
		cloud.TagID: c.Record.ID, cloud.TagName: c.Record.BareName(),
		cloud.TagOwner: c.Record.Owner, cloud.TagStep: c.Step.Tag(),
	})
	return tags
}

package fabric

import (
	"context"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// AddressKey names the step of a node's Elastic IP. It goes by the node's name, so that a replacement inherits it.
func AddressKey(node string) string { return "address/node/" + node }

func attachKey(node record.Node) string { return "attach/" + node.ID }

// Addresses returns the tasks that give an Elastic IP to each public machine that has several interfaces.
func Addresses(rec *record.Record) (tasks journal.Graph) {
	for _, node := range rec.LiveNodes() {
		if !node.Elastic {
			continue
		}
		key := AddressKey(node.Name)
		allocate := journal.Task{Key: key, Label: "Elastic IP " + node.Name, Kind: cloud.Address}
		attach := journal.Task{Key: attachKey(node), Label: "Address " + node.Name, After: []string{key}}
		tasks = append(tasks,
			allocate.Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
				return call.Cloud.AllocateAddress(ctx, call.Tags())
			}),
			attach.Links(func(ctx context.Context, call journal.Call) error {
				return call.Cloud.AttachAddress(ctx, call.ID(key), node.ID)
			}))
	}
	return tasks
}

// GiveAddresses carries out the tasks of Addresses, and returns once the nodes show them.
func GiveAddresses(ctx context.Context, r *journal.Run, tasks journal.Graph) error {
	outdated := func(step record.Step) bool {
		return step.Stage == record.AddressStage && step.Kind == "" && !tasks.Has(step.Key)
	}
	if slices.ContainsFunc(r.View().Steps, outdated) {
		r.Note(func(rec *record.Record) { rec.Steps = slices.DeleteFunc(rec.Steps, outdated) })
	}
	former := formerAddresses(r.View())
	if err := r.Build(ctx, tasks); err != nil || len(unaddressed(r.View(), former)) == 0 {
		return err
	}
	return wait.Poll(ctx, "the Elastic IPs to show", wait.FreshFor, func() (bool, error) {
		found, err := r.Cloud.Find(ctx, cloud.Query{Kind: cloud.Instance, IDs: unaddressed(r.View(), former)})
		if err != nil {
			return false, err
		}
		r.Note(func(rec *record.Record) { rec.UpdateNodes(found) })
		return len(unaddressed(r.View(), former)) == 0, nil
	})
}

// formerAddresses has, by ID, the public address of each node that is sure to have no Elastic IP yet.
// A borrowed subnet may hand one out at launch, which stops working once the Elastic IP takes its place.
func formerAddresses(rec *record.Record) map[string]string {
	former := map[string]string{}
	for _, node := range rec.LiveNodes() {
		if step := rec.Step(attachKey(node)); step == nil || step.Made.IsZero() && step.Doubt.IsZero() {
			former[node.ID] = node.PublicIP
		}
	}
	return former
}

// unaddressed lists the nodes that this record has just given an address, and that do not show it yet.
func unaddressed(rec *record.Record, former map[string]string) (ids []string) {
	for _, node := range rec.LiveNodes() {
		shown := node.PublicIP != "" && node.PublicIP != former[node.ID]
		if step := rec.Step(attachKey(node)); !shown && step != nil && time.Since(step.Finished) < 2*wait.FreshFor {
			ids = append(ids, node.ID)
		}
	}
	return ids
}

// Package access decides who may get in: the security group, its rules, and the key pair.
package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/network"
	"github.com/zonedeck/zonedeck/internal/record"
)

// The keys of the steps. They are stored, and stand in tags.
const (
	groupStep = "group"
	rulesStep = "rules"
	keyStep   = "key"
)

// uniqueName is for what AWS wants unique in an account, where two people may pick the same name.
func uniqueName(rec *record.Record) string { return "zonedeck-" + rec.Name + "-" + rec.ID }

// callerMark tells one person's SSH rule from another's without showing who they are.
func callerMark(arn string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(arn))) }

// GroupID returns the environment's own security group.
func GroupID(call journal.Call) string { return call.ID(groupStep) }

// KeyName returns the key pair that the machines launch with.
func KeyName(rec *record.Record) string { return cmp.Or(rec.Plan.Spec.SSH.KeyName, uniqueName(rec)) }

// Tasks returns the tasks for the group, its rules and, unless the user named one, the key pair.
func Tasks(rec *record.Record) journal.Graph {
	tasks := journal.Graph{
		journal.Task{
			Key: groupStep, Label: "Security group", Kind: cloud.SecurityGroup, After: []string{network.VPCStep},
		}.
			Makes(createGroup),
		journal.Task{Key: rulesStep, Label: "SSH rules", After: []string{groupStep}}.Links(openGroup),
	}
	if rec.Plan.Spec.SSH.KeyName == "" {
		tasks = append(tasks, journal.Task{Key: keyStep, Label: "Key pair", Kind: cloud.KeyPair}.Makes(importKey))
	}
	return tasks
}

func createGroup(ctx context.Context, call journal.Call) (cloud.Resource, error) {
	return call.Cloud.CreateGroup(ctx, call.ID(network.VPCStep), uniqueName(call.Record), call.Tags())
}

func openGroup(ctx context.Context, call journal.Call) error {
	plan, caller := &call.Record.Plan, ""
	if len(plan.Spec.Network.Ingress) == 0 {
		caller = callerMark(call.Record.Owner)
	}
	var rules []cloud.Rule
	for _, cidr := range plan.Ingress {
		rules = append(rules, cloud.Rule{CIDR: cidr, Caller: caller})
	}
	return call.Cloud.Allow(ctx, GroupID(call), rules, true)
}

func importKey(ctx context.Context, call journal.Call) (made cloud.Resource, err error) {
	public := call.Record.Plan.PublicKey
	if public == "" {
		public, err = call.Keys.Ensure(call.Record.ID)
	}
	if err != nil {
		return made, err
	}
	return call.Cloud.ImportKey(ctx, uniqueName(call.Record), public, call.Tags())
}

// Package access decides who may get in: the security group, its rules, and the key pair.
package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/network"
	"github.com/zonedeck/zonedeck/internal/record"
)

// The keys of the steps. They are stored, and stand in tags.
const (
	// GroupStep is the step that every rule comes after.
	GroupStep = "group"
	rulesStep = "rules"
	keyStep   = "key"
)

// uniqueName is for what AWS wants unique in an account, where two people may pick the same name.
func uniqueName(rec *record.Record) string { return "zonedeck-" + rec.BareName() + "-" + rec.ID }

// callerMark tells one person's SSH rule from another's without showing who they are.
func callerMark(arn string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(arn))) }

// GroupID returns the environment's own security group.
func GroupID(call journal.Call) string { return call.ID(GroupStep) }

// KeyName returns the key pair that the machines launch with.
func KeyName(rec *record.Record) string { return cmp.Or(rec.Plan.Spec.SSH.KeyName, uniqueName(rec)) }

// Tasks returns the tasks for the group, its rules and, unless the user named one, the key pair.
func Tasks(rec *record.Record) journal.Graph {
	rulesLabel := "SSH rules"
	if rec.Plan.ViaSessions() {
		rulesLabel = "Members' rule"
	}
	tasks := journal.Graph{
		journal.Task{
			Key: GroupStep, Label: "Security group", Kind: cloud.SecurityGroup, After: network.VPCSteps(rec),
		}.
			Makes(createGroup),
		journal.Task{Key: rulesStep, Label: rulesLabel, After: []string{GroupStep}}.Links(openGroup),
	}
	for _, port := range rec.Plan.Ports() {
		if !rec.Plan.ViaSessions() {
			tasks = append(tasks, openPort(port))
		}
	}
	if rec.Plan.Spec.SSH.KeyName == "" {
		tasks = append(tasks, journal.Task{Key: keyStep, Label: "Key pair", Kind: cloud.KeyPair}.Makes(importKey))
	}
	return tasks
}

func createGroup(ctx context.Context, call journal.Call) (cloud.Resource, error) {
	return call.Cloud.CreateGroup(ctx, network.VPCID(call), uniqueName(call.Record), call.Tags())
}

func openGroup(ctx context.Context, call journal.Call) error {
	return call.Cloud.Allow(ctx, GroupID(call), rules(call.Record, cloud.SSHPort), true)
}

// openPort is a task of its own, since a port can be added to a live environment.
func openPort(port int) journal.Task {
	return journal.Task{
		Key: fmt.Sprintf("port/%d", port), Label: fmt.Sprintf("Port %d", port), After: []string{GroupStep},
	}.
		Links(func(ctx context.Context, call journal.Call) error {
			return call.Cloud.Allow(ctx, GroupID(call), rules(call.Record, port), false)
		})
}

// rules opens a port to the ranges that the user named, and to the caller's own address as it was last seen.
func rules(rec *record.Record, port int) (all []cloud.Rule) {
	named := rec.Plan.Spec.Network.Ingress
	for _, cidr := range named {
		all = append(all, cloud.Rule{CIDR: cidr, Port: port})
	}
	if rec.CallerCIDR != "" && !slices.Contains(named, rec.CallerCIDR) {
		all = append(all, cloud.Rule{CIDR: rec.CallerCIDR, Port: port, Caller: callerMark(rec.Owner)})
	}
	return all
}

// CheckKey fails a create whose private key has gone from this computer meanwhile: nobody could ever log in.
func CheckKey(r *journal.Run) error {
	rec := r.View()
	if rec.IsProtected() || rec.Step(keyStep) == nil || rec.Plan.PublicKey != "" {
		return nil
	}
	if _, err := os.Stat(r.Keys.Path(rec.ID)); err != nil {
		return fmt.Errorf("the new SSH key has gone from this computer, so nobody could log in: %w", err)
	}
	return nil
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

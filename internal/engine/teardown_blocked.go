package engine

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
)

const (
	// blockedLimit is how long something may be in use with no visible cause. AWS can take five minutes to free an interface.
	blockedLimit = 6 * time.Minute
	// triesAgainstStranger is how often a deletion is tried when its likely blocker will not go by itself.
	triesAgainstStranger = 3
)

// blockers is what a teardown has learnt about why things are in use.
type blockers struct {
	strangers    []cloud.Resource
	lastProgress time.Time
}

// unblock runs when a wave got nowhere. It finds out what is in the way, clears
// what may be cleared, and gives up on whatever only someone else can free.
func (t *teardown) unblock(ctx context.Context) error {
	blocked := slices.DeleteFunc(slices.Clone(t.items), func(d *doomed) bool { return !d.open() || d.blocked == 0 })
	if len(blocked) == 0 && len(t.doubts) == 0 {
		return nil
	}
	known := len(t.items)
	if t.sweep(ctx, false); t.unread != nil && len(t.doubts) > 0 {
		return t.unread
	}
	if len(blocked) == 0 {
		return nil
	}
	lingering, err := t.survey(ctx)
	if err != nil {
		return err
	}
	moving := len(t.items) > known || len(t.doubts) > 0 ||
		slices.ContainsFunc(t.items, func(d *doomed) bool { return d.removal.State == record.RemovalGoing || d.open() && !d.seen })
	hopeless := slices.ContainsFunc(t.items, (*doomed).refused) || len(t.strangers) > 0 && !lingering
	for _, d := range blocked {
		if !moving && (hopeless && d.blocked >= triesAgainstStranger || time.Since(t.lastProgress) > blockedLimit) {
			d.become(record.RemovalStuck)
			d.removal.Error = "still in use"
		}
	}
	return nil
}

// survey sorts what is in our VPCs into ours, AWS's own and strangers'. It reports
// whether an interface of one of our machines is still there, which time will cure.
func (t *teardown) survey(ctx context.Context) (lingering bool, err error) {
	t.strangers = nil
	if vpcs := t.env.IDs(cloud.VPC); t.scope == onlyStrays { // the VPC stays, with all that AWS has put in it
		if len(vpcs) > 0 { // this only shortens the wait, so a failure is no matter
			t.strangers, _ = t.cloud.Find(ctx, cloud.Query{Kind: cloud.Endpoint, VPC: vpcs[0]})
		}
		return false, nil
	}
	for _, vpc := range slices.Clone(t.items) {
		if vpc.Kind != cloud.VPC || !vpc.open() {
			continue
		}
		inv := takeInventory(ctx, t.cloud, cloud.Query{VPC: vpc.ID}, occupantKinds)
		if err := inv.err(func(cloud.Kind) bool { return false }); err != nil {
			return false, err
		}
		var groups, doomedGroups []string
		for _, res := range inv.resources {
			ours := res.Tags[cloud.TagID] == t.env.ID || t.byID[res.ID] != nil || res.GuardDuty
			switch {
			case res.Implicit:
				lingering = lingering || ours && res.Kind == cloud.NetworkInterface
			case ours:
				d := t.add(res)
				d.Resource, d.seen = res, true
			case res.State.Ending():
				lingering = true
			default:
				t.strangers = append(t.strangers, res)
			}
			if res.Kind == cloud.SecurityGroup && (ours || res.Implicit) {
				if groups = append(groups, res.ID); ours {
					doomedGroups = append(doomedGroups, res.ID)
				}
			}
		}
		// A rule that names a group keeps that group alive. A stranger's group is not ours to edit.
		for _, group := range groups {
			if err := t.cloud.DropReferences(ctx, group, doomedGroups); lockedOut(err) {
				return false, err
			}
		}
	}
	return lingering, nil
}

// stuckError says what could not be removed and why, or returns nil if everything went.
func (t *teardown) stuckError() error {
	var lines []string
	for _, d := range t.items {
		if d.refused() {
			lines = append(lines, fmt.Sprintf("  %s %s: %s", d.Kind.Label(), d.ID, d.removal.Error))
		}
	}
	switch {
	case !slices.ContainsFunc(t.items, (*doomed).stuck):
		return nil
	case len(t.strangers) > 0:
		names := make([]string, len(t.strangers))
		for i, res := range t.strangers {
			names[i] = res.Kind.Label() + " " + res.ID
		}
		head := fmt.Sprintf("the VPC holds what is not zonedeck's to delete, and was left alone: %s", strings.Join(names, ", "))
		return errors.New(strings.Join(slices.Concat([]string{head}, lines, []string{"Have its owner move or remove it."}), "\n"))
	case len(lines) > 0:
		return errors.New("AWS refused to delete some resources:\n" + strings.Join(lines, "\n"))
	}
	return errors.New("AWS says that some resources are still in use, by nothing that zonedeck can see; the VPC console's Delete dialog names what holds them")
}

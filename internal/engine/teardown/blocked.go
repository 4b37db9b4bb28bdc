package teardown

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/inventory"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
)

const (
	// blockedLimit is how long something may be in use with no visible cause.
	// AWS can take five minutes to free an interface.
	blockedLimit = 6 * time.Minute
	// triesAgainstStranger is how often a deletion is tried when its likely blocker will not go by itself.
	triesAgainstStranger = 3
)

var occupants = cloud.Kinds().Where(func(f cloud.Facts) bool { return f.Occupant })

// unblock runs when a wave got nowhere. It finds out what is in the way, clears
// what may be cleared, and gives up on whatever only someone else can free.
func (t *teardown) unblock(ctx context.Context) error {
	blocked := slices.DeleteFunc(slices.Clone(t.items), func(d *doomed) bool { return !d.open() || d.blocked == 0 })
	if len(blocked) == 0 && len(t.doubts) == 0 {
		return nil
	}
	known := len(t.items)
	t.sweep(ctx, false)
	if t.unread != nil && len(t.doubts) > 0 {
		return t.unread
	}
	if len(blocked) == 0 {
		return nil
	}
	lingering, err := t.survey(ctx)
	if err != nil {
		return err
	}
	moving := len(t.items) > known || len(t.doubts) > 0 || t.clusterBusy() || t.has(func(d *doomed) bool {
		hidden := d.open() && !d.read && !t.absenceCounts(d, time.Now())
		return d.State == record.RemovalGoing || hidden
	})
	hopeless := t.has((*doomed).refused) || len(t.strangers) > 0 && !lingering
	for _, d := range blocked {
		if !moving && (hopeless && d.blocked >= triesAgainstStranger || time.Since(t.lastProgress) > blockedLimit) {
			d.stick("still in use")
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
			t.strangers, _ = t.run.Cloud.Find(ctx, cloud.Query{Kind: cloud.Endpoint, VPC: vpcs[0]})
		}
		return false, nil
	}
	for _, vpc := range slices.Clone(t.items) {
		if vpc.Kind != cloud.VPC || !vpc.open() {
			continue
		}
		inv := inventory.Take(ctx, t.run.Cloud, cloud.Query{VPC: vpc.ID}, occupants)
		if err := inv.Err(); err != nil {
			return false, err
		}
		lingering = t.sortOut(inv.Resources) || lingering
		if err := t.unlinkGroups(ctx, vpc.owned, inv.Resources); err != nil {
			return false, err
		}
	}
	return lingering, nil
}

func (t *teardown) sortOut(occupants []cloud.Resource) (lingering bool) {
	for _, res := range occupants {
		switch _, ours := t.title.Claim(res); {
		case res.Implicit:
			lingering = lingering || ours && res.Kind == cloud.NetworkInterface
		case ours:
			t.see(res)
		case res.State.Ending(), t.goesWithCluster(res):
			lingering = true
		default:
			t.strangers = append(t.strangers, res)
		}
	}
	return lingering
}

// unlinkGroups drops the rules that name a group of ours, since they keep it alive.
func (t *teardown) unlinkGroups(ctx context.Context, vpc cloud.Owned, occupants []cloud.Resource) error {
	groups := slices.DeleteFunc(slices.Clone(occupants), func(res cloud.Resource) bool {
		return res.Kind != cloud.SecurityGroup
	})
	ours := t.title.ClaimAll(groups)
	for _, group := range groups {
		if err := t.run.Steward.Unlink(ctx, vpc, group, ours); account.LockedOut(err) {
			return err
		}
	}
	return nil
}

// stuckError says what could not be removed and what to do about it, or returns nil if everything went.
func (t *teardown) stuckError() error {
	err := t.whatIsStuck()
	for _, d := range t.items {
		if !d.refused() {
			continue
		}
		for _, remedy := range outcome.Remedies(account.Advise(d.refusal, t.run.Cloud.Profile())) {
			err = remedy.On(err)
		}
	}
	return err
}

func (t *teardown) whatIsStuck() error {
	var refusals string
	for _, d := range t.items {
		if d.refused() {
			refusals += fmt.Sprintf("\n  %s %s: %s", d.Kind.Label(), d.ID, d.Error)
		}
	}
	switch {
	case !t.has((*doomed).stuck):
		return nil
	case len(t.strangers) > 0:
		names := make([]string, len(t.strangers))
		for i, res := range t.strangers {
			names[i] = res.Kind.Label() + " " + res.ID
		}
		return fmt.Errorf("the VPC holds what is not zonedeck's to delete, and was left alone: %s%s\n%s",
			strings.Join(names, ", "), refusals, "Have its owner move or remove it.")
	case refusals != "":
		return errors.New("AWS refused to delete some resources:" + refusals)
	}
	if len(t.env.Borrowed) > 0 {
		return errors.New("AWS says that some resources are still in use; in a borrowed VPC, look for " +
			"someone else's interface or rule that names the environment's security group")
	}
	return errors.New("AWS says that some resources are still in use, by nothing that zonedeck can see; " +
		"the VPC console's Delete dialog names what holds them")
}

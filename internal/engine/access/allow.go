package access

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// AllowMe opens SSH, and the ports that go with it, to today's address in place of the caller's
// earlier one. It leaves every other rule.
func AllowMe(ctx context.Context, r *journal.Run) error {
	rec := r.View()
	if rec.Plan.ViaSessions() {
		return outcome.Usagef("%s is reached through Session Manager, which works from any address, "+
			"so no port was opened", rec.Name)
	}
	// While the first rules are still to be added, one that exists would make AWS refuse them all.
	if step := rec.Step(rulesStep); step != nil && step.State != record.StepDone {
		return rec.UnfinishedError()
	}
	asking := wait.Start(ctx, func(ctx context.Context) (cloud.Rule, error) { return callerRule(ctx, r.Cloud) })
	found, err := r.Cloud.Find(ctx, cloud.Query{Kind: cloud.SecurityGroup, Environment: rec.ID})
	if err != nil {
		return err
	}
	groups := rec.Title().ClaimAll(found)
	if len(groups) == 0 {
		return outcome.With(fmt.Errorf("%s has no security group", rec.Name), "see: %s", outcome.Describe(rec.Name))
	}
	mine, err := asking.Get()
	if err != nil {
		return err
	}
	group := groups[0].Resource()
	outdated := slices.DeleteFunc(slices.Clone(group.Rules), func(rule cloud.Rule) bool {
		return rule.CIDR == mine.CIDR || rule.Caller == "" || rule.Caller != mine.Caller && rule.CIDR != rec.CallerCIDR
	})
	// The new rules go in first, so that a failure never locks the user out. One that exists would fail a joint call.
	for _, mine.Port = range portsOf(rec, group) {
		err := wait.Persist(ctx, "allow", time.Time{}, func() error {
			return r.Cloud.Allow(ctx, group.ID, []cloud.Rule{mine}, false)
		})
		if err != nil && cloud.KindOf(err) != cloud.Exists {
			return err
		}
	}
	if len(outdated) > 0 {
		err := wait.Persist(ctx, "disallow", time.Time{}, func() error {
			return r.Cloud.Disallow(ctx, group.ID, outdated)
		})
		if err != nil && cloud.KindOf(err) != cloud.NotFound {
			return fmt.Errorf("%s is allowed, but so is the old %s: %w", mine.CIDR, outdated[0].CIDR, err)
		}
	}
	return r.Commit(func(rec *record.Record) { rec.CallerCIDR = mine.CIDR })
}

// portsOf goes by the group's own rules too, which are all that an adopted environment has.
func portsOf(rec *record.Record, group cloud.Resource) []int {
	ports := append([]int{cloud.SSHPort}, rec.Plan.Ports()...)
	for _, rule := range group.Rules {
		if rule.Caller != "" {
			ports = append(ports, rule.Port)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(ports)))
}

func callerRule(ctx context.Context, c cloud.Builder) (cloud.Rule, error) {
	identity := wait.Start(ctx, c.Identity)
	own, err := c.CallerAddress(ctx)
	if err != nil {
		return cloud.Rule{}, fmt.Errorf("could not find this computer's public address, so nothing was changed: %w",
			err)
	}
	who, err := identity.Get()
	return cloud.Rule{CIDR: netip.PrefixFrom(own, own.BitLen()).String(), Caller: callerMark(who.ARN)}, err
}

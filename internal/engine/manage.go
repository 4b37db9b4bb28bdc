package engine

import (
	"context"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// operate claims a living environment, brings its record up to date and changes it.
func (e *Engine) operate(ctx context.Context, profile, name string, observe Observer, change func(*run) error) (Snapshot, error) {
	rec, unlock, err := e.claim(name)
	if err != nil {
		return Snapshot{}, err
	}
	defer unlock()
	if rec.Goal == record.Down {
		return snapshot(rec, false), goneError(rec)
	}
	r, err := e.observedRun(ctx, profile, rec, observe)
	if err != nil {
		return snapshot(rec, false), err
	}
	if err = change(r); err == nil {
		_ = r.followDeadline(ctx) // the next comparison with AWS would find it too
	}
	return r.result(), withAdvice(err, r.cloud.Profile())
}

func goneError(rec *record.Record) error {
	if rec.Phase == record.Deleted {
		return errorf(Usage, "%s was deleted %s ago", rec.Name, text.Span(time.Since(rec.Ended)))
	}
	return errorf(Usage, "%s is partly deleted; finish that with: zonedeck delete %[1]s", rec.Name)
}

func unfinishedError(rec *record.Record) error {
	return errorf(Usage, "%s is not fully built; finish it first with: zonedeck resume %[1]s", rec.Name)
}

// StopNotice is the truth about what a stopped environment still costs.
func (s Snapshot) StopNotice() string {
	notice := "Disks still bill while stopped"
	if len(s.IDs(cloud.NATGateway)) > 0 {
		notice = "Disks and NAT still bill while stopped"
	}
	notice += ", instance storage is wiped, and the addresses change on start."
	if !s.Expires.IsZero() {
		notice += " The ttl cannot fire while stopped: only gc or delete removes it."
	}
	return notice
}

// Stop stops every machine and waits until they have.
func (e *Engine) Stop(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, func(r *run) error {
		if nodes := r.view().LiveNodes(); slices.ContainsFunc(nodes, func(n record.Node) bool { return n.Spot }) {
			return errorf(Usage, "%s has spot machines, which cannot be stopped; nothing was changed. End them with: zonedeck delete %[1]s", name)
		}
		return r.power(ctx, cloud.Ready, cloud.Stopped, r.cloud.Stop)
	})
}

// Start starts the stopped machines and waits until they run. They get new public addresses.
func (e *Engine) Start(ctx context.Context, profile, name string, observe Observer) (Snapshot, error) {
	return e.operate(ctx, profile, name, observe, func(r *run) error {
		if rec := r.view(); rec.PastDeadline(time.Now()) {
			return expiredError(rec)
		}
		err := r.power(ctx, cloud.Stopped, cloud.Ready, r.cloud.Start)
		if cloud.KindOf(err) == cloud.NoCapacity {
			return errorf(NoCapacity, "%w\nA stopped machine cannot change zone. Its disk is kept; try again later with: zonedeck start %s", err, name)
		}
		return err
	})
}

// power takes the machines from one steady state to the other, once any that are between the two have arrived.
func (r *run) power(ctx context.Context, from, to cloud.State, send func(context.Context, []string) error) error {
	rec := r.view()
	if rec.Phase != record.Ready {
		return unfinishedError(rec)
	}
	if len(rec.LiveNodes()) == 0 {
		return fmt.Errorf("%s has no machines left; replace them with: zonedeck resume %[1]s", rec.Name)
	}
	in := func(states ...cloud.State) (ids []string) {
		for _, node := range r.view().Nodes {
			if slices.Contains(states, node.State) {
				ids = append(ids, node.ID)
			}
		}
		return ids
	}
	var sent time.Time
	return poll(ctx, fmt.Sprintf("the machines to be %s", to), shutdownLimit, func() (bool, error) {
		if ids := in(from); sent.IsZero() && len(ids) > 0 && len(in(cloud.Pending, cloud.Stopping)) == 0 {
			if err := send(ctx, ids); err != nil {
				return false, err
			}
			sent = time.Now()
		}
		found, err := r.cloud.Find(ctx, cloud.Query{Kind: cloud.Instance, IDs: rec.IDs(cloud.Instance)})
		if err != nil {
			return false, err
		}
		r.note(func(rec *record.Record) { updateNodes(rec, found) })
		if back := in(from); len(back) > 0 && !sent.IsZero() && time.Since(sent) > 3*settling {
			if failure := byID(found)[back[0]].Failure; failure != nil {
				return false, fmt.Errorf("%s is still %s: %w", back[0], from, failure)
			}
			return false, fmt.Errorf("%s is still %s; try again", back[0], from)
		}
		return len(in(from, cloud.Pending, cloud.Stopping)) == 0, nil
	})
}

// AllowMe opens SSH to today's address in place of our own earlier one, and leaves every other rule.
// The snapshot's CallerCIDR is the address.
func (e *Engine) AllowMe(ctx context.Context, profile, name string) (Snapshot, error) {
	return e.operate(ctx, profile, name, nil, func(r *run) error {
		rec := r.view()
		if step := rec.Step(rulesStep); step != nil && step.State != record.StepDone { // one rule that exists would make AWS refuse them all
			return unfinishedError(rec)
		}
		address, identity := start(ctx, r.cloud.CallerAddress), start(ctx, r.cloud.Identity)
		groups, err := r.cloud.Find(ctx, cloud.Query{Kind: cloud.SecurityGroup, Environment: rec.ID})
		if err != nil {
			return err
		}
		if len(groups) == 0 {
			return fmt.Errorf("%s has no security group; see: zonedeck describe %[1]s", name)
		}
		own, err := address.wait()
		if err != nil {
			return fmt.Errorf("could not find this computer's public address, so nothing was changed: %w", err)
		}
		who, err := identity.wait()
		if err != nil {
			return err
		}
		group, mine := groups[0], cloud.Rule{CIDR: netip.PrefixFrom(own, own.BitLen()).String(), Caller: callerMark(who.ARN)}
		outdated := slices.DeleteFunc(slices.Clone(group.Rules), func(rule cloud.Rule) bool {
			return rule.CIDR == mine.CIDR || rule.Caller == "" || rule.Caller != mine.Caller && rule.CIDR != rec.CallerCIDR
		})
		// The new rule goes in first, so that a failure never locks the user out.
		err = persist(ctx, "allow", time.Time{}, func() error { return r.cloud.Allow(ctx, group.ID, []cloud.Rule{mine}, false) })
		if err != nil && cloud.KindOf(err) != cloud.Exists {
			return err
		}
		if len(outdated) > 0 {
			err := persist(ctx, "disallow", time.Time{}, func() error { return r.cloud.Disallow(ctx, group.ID, outdated) })
			if err != nil && cloud.KindOf(err) != cloud.NotFound {
				return fmt.Errorf("%s is allowed, but so is the old %s: %w", mine.CIDR, outdated[0].CIDR, err)
			}
		}
		return r.commit(func(rec *record.Record) { rec.CallerCIDR = mine.CIDR })
	})
}

// Console returns a node's boot log, cleaned of control characters. It is empty until AWS has some. An empty node means the first.
func (e *Engine) Console(ctx context.Context, profile, name, node string) (string, error) {
	rec, err := e.load(name)
	if err != nil {
		return "", err
	}
	chosen, err := pickNode(rec, node)
	if err != nil {
		return "", err
	}
	c, _, err := e.connectTo(ctx, rec, profile, nil)
	if err != nil {
		return "", err
	}
	output, err := c.ConsoleOutput(ctx, chosen.ID)
	return text.Clean(output), withAdvice(err, c.Profile())
}

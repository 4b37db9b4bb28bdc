package engine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/access"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/deadline"
	"github.com/zonedeck/zonedeck/internal/engine/eks"
	"github.com/zonedeck/zonedeck/internal/engine/fabric"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/engine/network"
	"github.com/zonedeck/zonedeck/internal/engine/pools"
	"github.com/zonedeck/zonedeck/internal/engine/provision"
	"github.com/zonedeck/zonedeck/internal/engine/teardown"
	"github.com/zonedeck/zonedeck/internal/engine/tour"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// Desired is all that an environment should have, as a pure function of its record.
// Create, resume, repair and tidy each compare it with what is.
func Desired(rec *record.Record) journal.Graph {
	if rec.Adopted || rec.Goal == record.Down { // an adopted one has no plan to build from
		return nil
	}
	return slices.Concat(
		slices.Concat(network.Shared(rec), access.Tasks(rec), network.Zonal(rec), fabric.Tasks(rec), access.Roles(rec)).
			In(record.NetworkStage),
		eks.Tasks(rec).In(record.ClusterStage),
		pools.Tasks(rec).In(record.MachineStage),
		fabric.Addresses(rec).In(record.AddressStage),
		eks.Joining(rec, provision.Tasks(rec)).In(record.SoftwareStage),
	)
}

// isBuilt reports whether all that is desired in those stages has been done.
func isBuilt(rec *record.Record, stages ...record.Stage) bool {
	desired := Desired(rec)
	return !slices.ContainsFunc(stages, func(stage record.Stage) bool { return !desired.Stage(stage).Done(rec) })
}

// runMachines builds the network and launches the machines, moving
// on after each refusal, to another zone, type or region, until all run or nothing is left to try.
func runMachines(ctx context.Context, r *journal.Run, waitForCapacity time.Duration) error {
	if err := network.LearnZone(ctx, r); err != nil {
		return err
	}
	launcher, regions := pools.NewLauncher(r), tour.Begin(ctx, r)
	defer regions.End()
	rounds := wait.NewBackoff("capacity", 6*time.Second, time.Minute)
	until := time.Now().Add(waitForCapacity)
	for {
		moved, err := regions.Move(ctx)
		if err != nil {
			return err
		}
		if moved {
			launcher = pools.NewLauncher(r)
		}
		placed, err := launcher.Place(Desired)
		switch rec := r.View(); {
		case err != nil:
			return err
		case placed:
			if err := regions.MeetFailure(attempt(ctx, r, launcher)); !errors.Is(err, pools.ErrRelaunch) {
				return err
			}
		case pools.Hopeless(rec) != nil:
			return pools.Hopeless(rec)
		case time.Now().Before(until):
			if err := nextRound(ctx, r, min(rounds.Next(), time.Until(until))); err != nil {
				return err
			}
		default:
			return pools.Exhausted(rec, waitForCapacity)
		}
	}
}

// attempt builds in the zones that the launches have been placed in.
func attempt(ctx context.Context, r *journal.Run, launcher *pools.Launcher) error {
	desired := Desired(r.View())
	if err := clearWay(ctx, r, desired); err != nil {
		return err
	}
	if err := r.Build(ctx, desired.Stage(record.NetworkStage)); err != nil {
		return launcher.MeetNetworkFailure(err)
	}
	if err := buildCluster(ctx, r, desired.Stage(record.ClusterStage)); err != nil {
		return err
	}
	if err := deadline.Restart(ctx, r); err != nil {
		return err
	}
	if err := launcher.Launch(ctx, desired.Stage(record.MachineStage)); err != nil {
		return err
	}
	return fabric.GiveAddresses(ctx, r, Desired(r.View()).Stage(record.AddressStage))
}

// clearWay removes as much of what a failover abandoned as must go before the next try.
// An empty subnet costs nothing, may be wanted again, and is not worth waiting for now.
func clearWay(ctx context.Context, r *journal.Run, desired journal.Graph) error {
	switch plan := r.View().Plan; {
	case plan.Existing != nil:
	case plan.Sites[0].Public == plan.Sites[len(plan.Sites)-1].Public: // zones that share a range cannot both have it
		return teardown.Tidy(ctx, r, desired)
	case plan.NATGateways(1) > 0: // it bills, and its address is scarce
		return teardown.Tidy(ctx, r, desired, cloud.Subnet)
	}
	return teardown.Release(ctx, r)
}

// nextRound waits, and then opens every slot again.
func nextRound(ctx context.Context, r *journal.Run, pause time.Duration) error {
	if err := teardown.Release(ctx, r); err != nil {
		return err
	}
	r.Note(func(rec *record.Record) { rec.RetryAt = time.Now().Add(pause) })
	if err := wait.Sleep(ctx, pause); err != nil {
		return err
	}
	if err := cmp.Or(deadline.Restart(ctx, r), deadline.Follow(ctx, r)); err != nil {
		return err
	}
	if rec := r.View(); rec.IsProtected() && rec.PastDeadline(time.Now()) {
		return deadline.CheckAhead(rec)
	}
	return r.Commit(func(rec *record.Record) { rec.Refusals, rec.RetryAt = nil, time.Time{} })
}

// settleIn follows the machines' start: it clears away what a failover left. That it could
// not is no failure, since capacity is too hard to come by to give it up over a leftover.
func settleIn(ctx context.Context, r *journal.Run) (leftover, err error) {
	if err := deadline.CatchUp(ctx, r); err != nil {
		return nil, err
	}
	elsewhere := tour.StartEmptying(ctx, r)
	leftover = teardown.Tidy(ctx, r, Desired(r.View()))
	behind := elsewhere()
	if ctx.Err() != nil || account.LockedOut(leftover) {
		return nil, errors.Join(leftover, ctx.Err())
	}
	if leftover != nil {
		r.Note(func(rec *record.Record) {
			if teardown.KeepStuckSubnets(rec) {
				leftover = nil
			}
		})
	}
	return errors.Join(leftover, behind), nil
}

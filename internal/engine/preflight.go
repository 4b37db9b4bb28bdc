package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Plan is the result of a pre-flight: what Create will build, and what the user should know first.
type Plan struct {
	record.Plan
	Target    Target
	Identity  cloud.Identity
	CheckedAt time.Time
	Warnings  []string
	Quotas    []QuotaUse

	cloud      Cloud // the very session that was checked, so that the account cannot differ
	callerCIDR string
}

// Preflight runs every check that comes before the first write. The environment's region, if it has one, wins over the target's.
func (e *Engine) Preflight(ctx context.Context, t Target, file *spec.File) (*Plan, error) {
	return checking(ctx, e, t, file.Environment, func(p *preflight) (*Plan, error) {
		p.plan.Warnings = slices.Clone(file.Warnings)
		if own := &p.env.SSH; file.Format == spec.Holodeck && own.KeyName == "" && own.PrivateKey != "" {
			if _, err := publicHalf(own.PrivateKey); err != nil { // in CI it is often a placeholder
				p.warn("auth.privateKey %q cannot be read and there is no auth.keyName, so the environment gets a new key", own.PrivateKey)
				own.PrivateKey, p.plan.Spec.SSH.PrivateKey = "", ""
			}
		}
		return &p.plan, p.run()
	})
}

// Demands resolves each pool's template or requirements to types, for a front end that places them itself.
func (e *Engine) Demands(ctx context.Context, t Target, env spec.Environment) ([]placement.Demand, error) {
	return checking(ctx, e, t, env, func(p *preflight) ([]placement.Demand, error) {
		err := p.resolvePools()
		return p.demands(), err
	})
}

// PlaceFile runs only the part of the pre-flight that chooses zones, for a file that another tool
// will build. That tool may scale an empty pool up, so it finds those a place too if it can.
func (e *Engine) PlaceFile(ctx context.Context, t Target, env spec.Environment) (placement.Choice, error) {
	if env.Placement.Strategy != spec.Single && slices.ContainsFunc(env.Pools, func(pool spec.Pool) bool { return pool.Count == 0 }) {
		scaled := env
		scaled.Pools = slices.Clone(env.Pools)
		for i := range scaled.Pools {
			scaled.Pools[i].Count = max(scaled.Pools[i].Count, 1)
		}
		if choice, err := e.PlaceFile(ctx, t, scaled); err == nil {
			return choice, nil
		}
	}
	return checking(ctx, e, t, env, func(p *preflight) (placement.Choice, error) {
		if err := p.resolvePools(); err != nil {
			return placement.Choice{}, err
		}
		if p.catalogue.Denied != nil {
			return placement.Choice{}, p.catalogue.Denied
		}
		err := p.choose()
		return p.plan.Choice, err
	})
}

// preflight is one pass of the checks. Every lookup starts as early as it can, and is waited for as late as it can be.
type preflight struct {
	ctx    context.Context
	engine *Engine
	cloud  Cloud
	env    spec.Environment
	plan   Plan

	identity     *future[cloud.Identity]
	zones        *future[[]placement.Zone]
	reservations *future[[]placement.Reservation]
	images       map[imageKey]*future[cloud.Image]
	limits       map[placement.Quota]*future[float64]
	pricing      map[string]*future[[]record.Price] // by pool

	catalogue Catalogue
	pools     []*pool
}

// checking runs some of the checks, and turns any failure into a refusal.
func checking[T any](ctx context.Context, e *Engine, t Target, env spec.Environment, check func(*preflight) (T, error)) (none T, err error) {
	c, err := e.connect(ctx, Target{t.Profile, cmp.Or(env.Region, t.Region)})
	if err != nil {
		return none, err
	}
	env.Region = c.Region()
	lookups, cancel := context.WithCancel(ctx)
	defer cancel()
	p := &preflight{
		ctx: lookups, engine: e, cloud: c, env: env,
		plan:     Plan{Plan: record.Plan{Spec: env}, Target: Target{c.Profile(), c.Region()}, CheckedAt: time.Now(), cloud: c},
		identity: start(lookups, c.Identity), zones: start(lookups, c.Zones),
		images: map[imageKey]*future[cloud.Image]{}, limits: map[placement.Quota]*future[float64]{}, pricing: map[string]*future[[]record.Price]{},
	}
	p.reservations = optional(lookups, c.Reservations)
	result, err := check(p)
	_, hasOutcome := errors.AsType[*outcome.Error](err)
	switch {
	case ctx.Err() != nil:
		return none, errorf(Interrupted, "interrupted; nothing was created")
	case err == nil:
		return result, nil
	case hasOutcome:
		return none, err
	}
	return none, outcome.Wrap(Refused, withAdvice(err, c.Profile()))
}

func (p *preflight) warn(format string, args ...any) {
	if warning := fmt.Sprintf(format, args...); !slices.Contains(p.plan.Warnings, warning) {
		p.plan.Warnings = append(p.plan.Warnings, warning)
	}
}

func (p *preflight) run() error {
	finishIngress, finishKey, finishQuotas := p.startIngress(), p.startKey(), p.startQuotas()
	for _, pool := range p.env.Pools {
		if pool.Count > 0 && len(pool.InstanceTypes) > 0 && pool.LaunchTemplate == nil {
			p.prefetch(pool)
		}
	}
	for _, check := range []func() error{p.resolvePools, p.choose, p.checkClock, p.layOut, p.freezePools, finishKey, finishIngress, finishQuotas} {
		if err := check(); err != nil {
			return err
		}
	}
	return nil
}

// prefetch starts the lookups that a pool of named types will need, before the catalogue has answered.
func (p *preflight) prefetch(pool spec.Pool) {
	spot := pool.CapacityType == spec.Spot
	p.askPrices(pool.Name, pool.InstanceTypes, spot)
	for _, name := range pool.InstanceTypes {
		if quota, ok := placement.VCPUQuota(name, spot); ok {
			p.limit(quota)
		}
	}
	for _, arch := range []spec.Architecture{spec.X86, spec.ARM} {
		p.image(pool.Image, pool.OS, arch)
	}
}

func (p *preflight) choose() (err error) {
	if p.plan.Identity, err = p.identity.wait(); err != nil {
		return err
	}
	if p.catalogue.Denied != nil {
		return p.leaveZoneToAWS()
	}
	refusals, err := p.engine.Store.Refusals(p.plan.Identity.Account, p.env.Region)
	if err != nil {
		return outcome.Wrap(Failed, err)
	}
	p.plan.Choice, err = placement.Choose(&p.catalogue.Matrix, placement.Request{
		Name: p.env.Name, Placement: p.env.Placement, Demands: p.demands(), Refusals: refusals, Reservations: p.reservations.orZero(),
	})
	if err != nil {
		return err
	}
	p.noteUnqualified()
	for _, pool := range p.pools {
		launchable, _ := p.plan.Choice.Pool(pool.Name).Within(p.plan.Choice.Zones)
		dropped := slices.DeleteFunc(slices.Clone(pool.InstanceTypes), func(name string) bool { return slices.Contains(launchable, name) })
		if len(dropped) > 0 && pool.InstanceRequirements == nil {
			p.warn("pool %s: not offered in %s, so left out there: %s", pool.Name, text.Or(p.plan.Choice.Zones), text.And(dropped))
		}
	}
	return nil
}

func (p *preflight) checkClock() error {
	if p.env.TTL == 0 {
		return nil
	}
	return checkClockForDeadlines(p.plan.Identity)
}

func (p *preflight) noteUnqualified() {
	p.plan.Unqualified = map[string]string{}
	for _, zone := range p.catalogue.Zones {
		lacks := func(pool *pool) bool {
			return !slices.Contains(p.catalogue.ZonesOffering(pool.InstanceTypes...), zone.Name)
		}
		switch {
		case !zone.Standard() || slices.Contains(p.plan.Choice.Allowed, zone.Name):
		case !zone.Usable():
			p.plan.Unqualified[zone.Name] = string(zone.State)
		case p.plan.Choice.Strategy == spec.Single && slices.ContainsFunc(p.pools, lacks):
			p.plan.Unqualified[zone.Name] = "not offered"
		default:
			p.plan.Unqualified[zone.Name] = NotChosen
		}
	}
}

// NotChosen is why a zone that would do is not in a plan: a pin or the strategy passed over it.
const NotChosen = "not chosen"

// leaveZoneToAWS is the fallback for credentials that may not read zones. It cannot honour anything that names one.
func (p *preflight) leaveZoneToAWS() error {
	wanted := p.env.Placement
	pinned := slices.ContainsFunc(p.pools, func(pool *pool) bool { return len(pool.Zones) > 0 || pool.target != nil })
	if pinned || len(wanted.Zones) > 0 || len(wanted.ExcludeZones) > 0 || wanted.Strategy != spec.Single {
		return fmt.Errorf("%w\nA pinned zone or a strategy of several zones needs both; with neither, AWS chooses the zone", p.catalogue.Denied)
	}
	p.warn("without the permissions %s, AWS chooses the zone, and it may not offer the type", zonePermissions)
	anywhere := []string{record.UnknownZone}
	p.plan.ZoneLeftToAWS = true
	p.plan.Choice = placement.Choice{Strategy: spec.Single, Zones: anywhere, Allowed: anywhere, Reason: "AWS chooses the zone."}
	for _, pool := range p.pools {
		choice := placement.PoolChoice{Name: pool.Name}
		for _, name := range pool.InstanceTypes {
			choice.Offers = append(choice.Offers, placement.Offer{Type: name, Zones: anywhere})
		}
		p.plan.Choice.Pools = append(p.plan.Choice.Pools, choice)
	}
	return nil
}

// layOut gives each allowed zone its address ranges.
func (p *preflight) layOut() error {
	block, err := netip.ParsePrefix(p.env.Network.CIDR)
	if err != nil {
		return err
	}
	single := p.plan.Choice.Strategy == spec.Single
	perZone, machines := 1, map[bool]int{}
	for _, pool := range p.pools {
		machines[pool.Private] += pool.Count
	}
	if !single || p.env.Network.PrivateSubnets || machines[true] > 0 {
		perZone = 2
	}
	zones, most := slices.Sorted(slices.Values(p.plan.Choice.Allowed)), max(machines[true], machines[false])
	ranges, err := placement.SplitCIDR(block, perZone*len(zones), most)
	if err != nil && single { // only one zone is used at a time, so they can all share
		ranges, err = placement.SplitCIDR(block, perZone, most)
	}
	if err != nil {
		return err
	}
	for i, name := range zones {
		zone, _ := p.catalogue.Zone(name)
		own := ranges[i*perZone%len(ranges):]
		site := record.Site{Zone: name, ZoneID: zone.ID, Public: own[0].String()}
		if perZone == 2 {
			site.Private = own[1].String()
		}
		p.plan.Sites = append(p.plan.Sites, site)
	}
	if machines[true] > 0 && p.env.Network.NAT == spec.NoNAT {
		p.warn("with network.nat: none, the private machines cannot reach the internet")
	}
	if machines[true] > 0 && machines[false] == 0 {
		p.warn("every pool is private, so zonedeck ssh has no way in; add a small public pool to jump through")
	}
	if len(p.pools) == 0 {
		p.warn("every pool has a count of 0, so only the network is built")
	}
	return nil
}

func (p *preflight) startIngress() (finish func() error) {
	if p.plan.Ingress = p.env.Network.Ingress; len(p.plan.Ingress) > 0 {
		if slices.Contains(p.plan.Ingress, "0.0.0.0/0") {
			p.warn("network.ingress opens SSH to the whole internet")
		}
		return func() error { return nil }
	}
	address := start(p.ctx, p.cloud.CallerAddress)
	return func() error {
		own, err := address.wait()
		if err != nil {
			return fmt.Errorf("could not find this computer's public address, the only one that SSH is opened to: %w\nName the ranges that may connect in network.ingress", err)
		}
		p.plan.callerCIDR = netip.PrefixFrom(own, own.BitLen()).String()
		p.plan.Ingress = []string{p.plan.callerCIDR}
		return nil
	}
}

func (p *preflight) startKey() (finish func() error) {
	own := p.env.SSH
	if own.KeyName == "" {
		return func() (err error) {
			if own.PrivateKey != "" {
				p.plan.PublicKey, err = publicHalf(own.PrivateKey)
			}
			return err
		}
	}
	keys := start(p.ctx, func(ctx context.Context) ([]cloud.Resource, error) {
		return p.cloud.Find(ctx, cloud.Query{Kind: cloud.KeyPair, Name: own.KeyName})
	})
	return func() error {
		found, err := keys.wait()
		if err == nil && len(found) == 0 {
			return fmt.Errorf("%s has no key pair named %q; import it there, or name no key and zonedeck makes one", p.env.Region, own.KeyName)
		}
		if cloud.KindOf(err) == cloud.Denied {
			return nil // the launch will tell
		}
		return err
	}
}

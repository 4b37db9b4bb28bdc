package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Catalogue is a region's matrix as it was read at one moment.
type Catalogue struct {
	placement.Matrix
	Account string    `json:"account"`
	ReadAt  time.Time `json:"readAt"`
	// Denied is set if the zones or the offerings may not be read. The matrix then
	// has its types, perhaps its zones, and no offerings: every cell is unknown.
	Denied error `json:"-"`
}

// Identity asks who the credentials belong to.
func (e *Engine) Identity(ctx context.Context, t Target) (cloud.Identity, error) {
	return lookUp(ctx, e, t, func(c Cloud) (cloud.Identity, error) { return c.Identity(ctx) })
}

// CachedCatalogue returns, without using the network, the last whole catalogue
// that was read for the target's region and the profile's last account.
func (e *Engine) CachedCatalogue(ctx context.Context, t Target) (Catalogue, bool) {
	t, err := e.Resolve(ctx, t)
	if err != nil {
		return Catalogue{}, false
	}
	account, _ := readCache[string](e.cachePath("account", t.Profile))
	return readCache[Catalogue](e.cachePath("catalogue", account, t.Region))
}

// Catalogue reads the types that fit the patterns, sorted by name. With no patterns it reads them all, and caches them.
func (e *Engine) Catalogue(ctx context.Context, t Target, patterns []string) (Catalogue, error) {
	return lookUp(ctx, e, t, func(c Cloud) (Catalogue, error) {
		identity := start(ctx, c.Identity)
		catalogue, err := readMatrix(ctx, c, start(ctx, c.Zones), patterns)
		who, identityErr := identity.wait()
		if err := cmp.Or(err, identityErr); err != nil {
			return Catalogue{}, err
		}
		catalogue.Account = who.Account
		writeCache(e.cachePath("account", c.Profile()), who.Account)
		if len(patterns) == 0 && catalogue.Denied == nil {
			writeCache(e.cachePath("catalogue", who.Account, c.Region()), catalogue)
		}
		return catalogue, nil
	})
}

// zonePermissions are the two that a choice of zone needs.
const zonePermissions = "ec2:DescribeAvailabilityZones and ec2:DescribeInstanceTypeOfferings"

func readMatrix(ctx context.Context, c Cloud, zones *future[[]placement.Zone], patterns []string) (Catalogue, error) {
	offerings := start(ctx, func(ctx context.Context) (placement.Offerings, error) { return c.Offerings(ctx, patterns) })
	catalogue := Catalogue{Matrix: placement.Matrix{Region: c.Region()}, ReadAt: time.Now()}
	var typesErr, zonesErr, offeringsErr error
	catalogue.Types, typesErr = c.Types(ctx, patterns)
	catalogue.Zones, zonesErr = zones.wait()
	catalogue.Offerings, offeringsErr = offerings.wait()
	for _, err := range []error{zonesErr, offeringsErr} {
		if cloud.KindOf(err) == cloud.Denied {
			catalogue.Offerings = nil
			catalogue.Denied = fmt.Errorf("zones cannot be checked without the permissions %s: %w", zonePermissions, err)
		} else if err != nil {
			return Catalogue{}, err
		}
	}
	placement.Sort(catalogue.Types, placement.ByName, false, nil)
	return catalogue, typesErr
}

// ErrTypeElsewhere is inside the explanation of a type that exists, though not in the region.
var ErrTypeElsewhere = errors.New("a real type, but not offered")

// ExplainUnknownType says why a region's catalogue lacks a type: it is elsewhere, or it is a typo.
func (e *Engine) ExplainUnknownType(ctx context.Context, t Target, name string) error {
	c, err := e.connect(ctx, t)
	if err != nil {
		return err
	}
	return outcome.Wrap(Refused, explainUnknownType(ctx, c, name))
}

func explainUnknownType(ctx context.Context, c Cloud, name string) error {
	all := start(ctx, func(ctx context.Context) ([]placement.InstanceType, error) { return c.Types(ctx, nil) })
	exists, err := c.TypeExists(ctx, name)
	if exists {
		return fmt.Errorf("%s is %w in %s; find a region that has it: zonedeck matrix %[1]s --all-regions", name, ErrTypeElsewhere, c.Region())
	}
	problem := fmt.Sprintf("there is no instance type %q in %s or any other region", name, c.Region())
	if err != nil {
		problem = fmt.Sprintf("%s has no instance type %q", c.Region(), name)
	}
	names := placement.Names(all.orZero())
	if slices.ContainsFunc(names, func(known string) bool { return strings.HasPrefix(known, name+".") }) {
		return fmt.Errorf("%s is a family, not an instance type; see its sizes with: zonedeck matrix '%[1]s.*'", name)
	}
	if near, ok := spec.Suggest(name, names); ok {
		return fmt.Errorf("%s; did you mean %s?", problem, near)
	}
	return errors.New(problem + "; zonedeck matrix lists them all")
}

// Refusals lists the launches that recently found no capacity, from any process on this computer.
func (e *Engine) Refusals(account, region string) ([]placement.Refusal, error) {
	return e.Store.Refusals(account, region)
}

// Reservations lists the account's active capacity reservations in the region.
func (e *Engine) Reservations(ctx context.Context, t Target) ([]placement.Reservation, error) {
	return lookUp(ctx, e, t, func(c Cloud) ([]placement.Reservation, error) { return c.Reservations(ctx) })
}

// SpotScores asks how likely a spot request for count machines of any of the types
// is to succeed, from 1 to 10, by zone ID. AWS caps how often this may be asked.
func (e *Engine) SpotScores(ctx context.Context, t Target, types []string, count int) (map[string]int, error) {
	return lookUp(ctx, e, t, func(c Cloud) (map[string]int, error) { return c.SpotScores(ctx, types, count) })
}

// lookUp connects, and gives any failure its advice.
func lookUp[T any](ctx context.Context, e *Engine, t Target, read func(Cloud) (T, error)) (value T, err error) {
	c, err := e.connect(ctx, t)
	if err != nil {
		return value, err
	}
	if value, err = read(c); err != nil {
		return value, withAdvice(err, c.Profile())
	}
	return value, nil
}

// anchorRegion is asked for the list of regions when the user has set none. It is never used for anything else.
const anchorRegion = "us-east-1"

// Regions lists every region by name, the disabled ones too. The target needs no region.
func (e *Engine) Regions(ctx context.Context, t Target) ([]cloud.Region, error) {
	if _, err := e.Resolve(ctx, t); errors.Is(err, ErrNoRegion) {
		t.Region = anchorRegion
	}
	regions, err := lookUp(ctx, e, t, func(c Cloud) ([]cloud.Region, error) { return c.Regions(ctx) })
	slices.SortFunc(regions, func(a, b cloud.Region) int { return strings.Compare(a.Name, b.Name) })
	return regions, err
}

// ErrRegionDisabled is the error of a region that the account has not opted in to.
var ErrRegionDisabled = errors.New("not enabled for this account")

// RegionMatrix reads one row of the world view. To keep it to two small calls, its
// types have only their names unless detailed is set; a type that the region lacks is absent.
func (e *Engine) RegionMatrix(ctx context.Context, profile string, region cloud.Region, patterns []string, detailed bool) (placement.Matrix, error) {
	m := placement.Matrix{Region: region.Name}
	if !region.Enabled {
		return m, ErrRegionDisabled
	}
	c, err := e.connect(ctx, Target{profile, region.Name})
	if err != nil {
		return m, err
	}
	zones := start(ctx, c.Zones)
	if detailed {
		catalogue, err := readMatrix(ctx, c, zones, patterns)
		if err := cmp.Or(err, catalogue.Denied); err != nil {
			return m, err
		}
		return catalogue.Matrix, nil
	}
	if m.Offerings, err = c.Offerings(ctx, patterns); err != nil {
		return m, err
	}
	for name := range m.Offerings {
		m.Types = append(m.Types, placement.InstanceType{Name: name})
	}
	placement.Sort(m.Types, placement.ByName, false, nil)
	m.Zones, err = zones.wait()
	return m, err
}

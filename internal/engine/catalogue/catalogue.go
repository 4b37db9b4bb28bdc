// Package catalogue reads what the regions offer and what it costs, and caches what is slow to read.
package catalogue

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/text"
	"github.com/zonedeck/zonedeck/internal/wait"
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

// Reader looks things up.
type Reader struct {
	Connector cloud.Connector
	CacheDir  string

	world *worldPrices // set by Worldwide
}

// Cached returns, without using the network, the last whole catalogue
// that was read for the target's region and the profile's last account.
func (r Reader) Cached(ctx context.Context, t account.Target) (Catalogue, bool) {
	t, err := account.Resolve(ctx, r.Connector, t)
	if err != nil {
		return Catalogue{}, false
	}
	id, _ := readCache[string](r.cachePath("account", t.Profile))
	return readCache[Catalogue](r.cachePath("catalogue", id, t.Region))
}

// Read reads the types that fit the patterns, sorted by name. With no patterns it reads them all, and caches them.
func (r Reader) Read(ctx context.Context, c cloud.Cloud, patterns []string) (Catalogue, error) {
	identity := wait.Start(ctx, c.Identity)
	catalogue, err := ReadMatrix(ctx, c, wait.Start(ctx, c.Zones), patterns)
	who, identityErr := identity.Get()
	if err := cmp.Or(err, identityErr); err != nil {
		return Catalogue{}, err
	}
	catalogue.Account = who.Account
	writeCache(r.cachePath("account", c.Profile()), who.Account)
	if len(patterns) == 0 && catalogue.Denied == nil {
		writeCache(r.cachePath("catalogue", who.Account, c.Region()), catalogue)
	}
	return catalogue, nil
}

// ZonePermissions are the two that a choice of zone needs.
const ZonePermissions = "ec2:DescribeAvailabilityZones and ec2:DescribeInstanceTypeOfferings"

// ReadMatrix is Read with no cache, for a caller that has already asked for the zones.
func ReadMatrix(
	ctx context.Context, c cloud.Cloud, zones *wait.Future[[]placement.Zone], patterns []string,
) (Catalogue, error) {
	offerings := wait.Start(ctx, func(ctx context.Context) (placement.Offerings, error) {
		return c.Offerings(ctx, patterns)
	})
	catalogue := Catalogue{Matrix: placement.Matrix{Region: c.Region()}, ReadAt: time.Now()}
	var typesErr, zonesErr, offeringsErr error
	catalogue.Types, typesErr = c.Types(ctx, patterns)
	catalogue.Zones, zonesErr = zones.Get()
	catalogue.Offerings, offeringsErr = offerings.Get()
	for _, err := range []error{zonesErr, offeringsErr} {
		if cloud.KindOf(err) == cloud.Denied {
			catalogue.Offerings = nil
			catalogue.Denied = fmt.Errorf("zones cannot be checked without the permissions %s: %w",
				ZonePermissions, err)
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
func ExplainUnknownType(ctx context.Context, c cloud.Cloud, name string) error {
	all := wait.Start(ctx, func(ctx context.Context) ([]placement.InstanceType, error) { return c.Types(ctx, nil) })
	exists, err := c.TypeExists(ctx, name)
	if exists {
		return outcome.With(fmt.Errorf("%s is %w in %s", name, ErrTypeElsewhere, c.Region()),
			"find a region that has it: %s", outcome.Run(outcome.VerbMatrix, name, "--all-regions"))
	}
	problem := fmt.Sprintf("there is no instance type %q in %s or any other region", name, c.Region())
	if err != nil {
		problem = fmt.Sprintf("%s has no instance type %q", c.Region(), name)
	}
	names := placement.Names(all.OrZero())
	if slices.ContainsFunc(names, func(known string) bool { return strings.HasPrefix(known, name+".") }) {
		return outcome.With(fmt.Errorf("%s is a family, not an instance type", name),
			"see its sizes with: %s", outcome.Run(outcome.VerbMatrix, name+".*"))
	}
	if near, ok := text.Suggest(name, names); ok {
		return fmt.Errorf("%s; did you mean %s?", problem, near)
	}
	return outcome.With(errors.New(problem), "see them all with: %s", outcome.Run(outcome.VerbMatrix))
}

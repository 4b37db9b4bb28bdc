package engine

import (
	"context"
	"errors"
	"net/netip"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Connector opens the way to AWS. None of its methods uses the network.
type Connector interface {
	// Connect falls back on the SDK's own order for an empty profile or region. The region may stay empty.
	Connect(ctx context.Context, profile, region string) (Cloud, error)
	// Profiles lists the names in the shared configuration files.
	Profiles() []string
	// Permissions lists every action that zonedeck may need.
	Permissions() []cloud.Permission
}

// Cloud is one region, seen through one set of credentials. Its errors are *cloud.Error.
type Cloud interface {
	Profile() string
	Region() string
	Identity(context.Context) (cloud.Identity, error)
	CallerAddress(context.Context) (netip.Addr, error)
	// TryPermissions attempts each action without effect.
	TryPermissions(context.Context) []cloud.Permission
	Lookups
	Resources
}

// Lookups reads what a region offers. Patterns are type names or globs; none means every type.
type Lookups interface {
	Regions(context.Context) ([]cloud.Region, error)
	Zones(context.Context) ([]placement.Zone, error)
	Offerings(ctx context.Context, patterns []string) (placement.Offerings, error)
	Types(ctx context.Context, patterns []string) ([]placement.InstanceType, error)
	// TypeExists reports whether any region has the type.
	TypeExists(ctx context.Context, name string) (bool, error)
	TypesMeeting(context.Context, *spec.Requirements, spec.Architecture) ([]string, error)
	SystemImage(context.Context, spec.OS, spec.Architecture) (cloud.Image, error)
	// Image reads an image by ID. The OS, if given, decides the login name.
	Image(ctx context.Context, id string, os spec.OS) (cloud.Image, error)
	Template(context.Context, spec.LaunchTemplate) (cloud.Template, error)
	Reservations(context.Context) ([]placement.Reservation, error)
	Quota(context.Context, placement.Quota) (float64, error)
	Prices(ctx context.Context, types []string) (placement.Prices, error)
	SpotPrices(ctx context.Context, types []string) (map[placement.Slot]float64, error)
	// SpotScores gives scores by zone ID.
	SpotScores(ctx context.Context, types []string, count int) (map[string]int, error)
}

// Resources reads and writes what an account holds. A write is sent once: retrying is the engine's job.
type Resources interface {
	Find(context.Context, cloud.Query) ([]cloud.Resource, error)
	ConsoleOutput(ctx context.Context, instance string) (string, error)

	CreateVPC(ctx context.Context, cidr string, tags cloud.Tags) (cloud.Resource, error)
	EnableHostnames(ctx context.Context, vpc string) error
	CreateGateway(context.Context, cloud.Tags) (cloud.Resource, error)
	AttachGateway(ctx context.Context, gateway, vpc string) error
	CreateSubnet(ctx context.Context, vpc, cidr string, zone cloud.SubnetZone, tags cloud.Tags) (cloud.Resource, error)
	CreateRouteTable(ctx context.Context, vpc, token string, tags cloud.Tags) (cloud.Resource, error)
	// AddDefaultRoute sends all traffic to an internet or a NAT gateway.
	AddDefaultRoute(ctx context.Context, table string, via cloud.Kind, gateway string) error
	AssociateRouteTable(ctx context.Context, table, subnet string) error
	CreateGroup(ctx context.Context, vpc, name string, tags cloud.Tags) (cloud.Resource, error)
	// Allow opens SSH to the ranges and, with members, every port to the group itself.
	Allow(ctx context.Context, group string, ssh []cloud.Rule, members bool) error
	Disallow(ctx context.Context, group string, ssh []cloud.Rule) error
	ImportKey(ctx context.Context, name, publicKey string, tags cloud.Tags) (cloud.Resource, error)
	AllocateAddress(context.Context, cloud.Tags) (cloud.Resource, error)
	CreateNAT(ctx context.Context, subnet, address, token string, tags cloud.Tags) (cloud.Resource, error)
	Launch(context.Context, cloud.Launch) ([]cloud.Resource, error)
	Tag(ctx context.Context, ids []string, tags cloud.Tags) error
	Stop(ctx context.Context, instances []string) error
	Start(ctx context.Context, instances []string) error

	Terminate(ctx context.Context, instances []string) error
	// Remove deletes a resource of any other kind, detaching it first where it must.
	Remove(context.Context, cloud.Resource) error
	// DropReferences removes a group's rules that name any of the other groups.
	DropReferences(ctx context.Context, group string, others []string) error
}

// ErrLocked is what a Store returns when another operation holds an environment.
var ErrLocked = errors.New("locked")

// Store keeps records by name, for many processes at once.
type Store interface {
	// Get returns nil for an unknown name.
	Get(name string) (*record.Record, error)
	List() ([]record.Record, error)
	Put(*record.Record) error
	// Replace is Put, unless the stored record is no longer that environment at that revision.
	Replace(r *record.Record, revision int) error
	Delete(name string) error

	// Lock claims a name until unlock is called or the process dies.
	Lock(name string) (unlock func(), err error)
	// IfUnlocked runs do while no one can claim the name, and reports whether it could.
	IfUnlocked(name string, do func()) bool

	// Refusals lists those of the last placement.RefusalMemory.
	Refusals(account, region string) ([]placement.Refusal, error)
	AddRefusal(account, region string, refusal placement.Refusal) error
}

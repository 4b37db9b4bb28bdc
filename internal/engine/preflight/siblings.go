package preflight

import (
	"context"
	"net/netip"
	"sync"

	"github.com/zonedeck/zonedeck/internal/cloud"
)

// siblings connects to regions that ask only once between them what is the same in all.
type siblings struct {
	cloud.Connector
	identity func() (cloud.Identity, error)
	address  func() (netip.Addr, error)
}

func share(ctx context.Context, connector cloud.Connector, home cloud.Cloud) *siblings {
	return &siblings{
		Connector: connector,
		identity:  sync.OnceValues(func() (cloud.Identity, error) { return home.Identity(ctx) }),
		address:   sync.OnceValues(func() (netip.Addr, error) { return home.CallerAddress(ctx) }),
	}
}

func (s *siblings) Connect(ctx context.Context, profile, region string) (cloud.Cloud, error) {
	c, err := s.Connector.Connect(ctx, profile, region)
	return sibling{c, s}, err
}

type sibling struct {
	cloud.Cloud
	shared *siblings
}

func (s sibling) Identity(context.Context) (cloud.Identity, error) { return s.shared.identity() }

func (s sibling) CallerAddress(context.Context) (netip.Addr, error) { return s.shared.address() }

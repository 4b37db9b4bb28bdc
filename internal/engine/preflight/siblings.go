package preflight

import (
	"context"
	"net/netip"
	"sync"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// siblings connects to regions that ask only once between them what is the same in all.
type siblings struct {
	cloud.Connector
	identity *wait.Future[cloud.Identity]
	// address starts its lookup only if some region needs it.
	address func() *wait.Future[netip.Addr]
}

func share(ctx context.Context, connector cloud.Connector, home cloud.Cloud) *siblings {
	return &siblings{
		Connector: connector,
		identity:  wait.Start(ctx, home.Identity),
		address:   sync.OnceValue(func() *wait.Future[netip.Addr] { return wait.Start(ctx, home.CallerAddress) }),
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

func (s sibling) Identity(context.Context) (cloud.Identity, error) { return s.shared.identity.Get() }

func (s sibling) CallerAddress(context.Context) (netip.Addr, error) { return s.shared.address().Get() }

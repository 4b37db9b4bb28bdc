package preflight

import (
	"context"
	"fmt"
	"net/netip"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/wait"
)

func (p *preflight) startIngress() (finish func() error) {
	p.plan.Ingress = p.env.Network.Ingress
	if len(p.plan.Ingress) > 0 {
		if slices.Contains(p.plan.Ingress, "0.0.0.0/0") {
			p.warn("network.ingress opens SSH to the whole internet")
		}
		return func() error { return nil }
	}
	address := wait.Start(p.ctx, p.cloud.CallerAddress)
	return func() error {
		own, err := address.Get()
		if err != nil {
			return fmt.Errorf("could not find this computer's public address, the only one that SSH is opened to: "+
				"%w\nName the ranges that may connect in network.ingress", err)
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
				p.plan.PublicKey, err = remote.PublicHalf(own.PrivateKey)
			}
			return err
		}
	}
	keys := wait.Start(p.ctx, func(ctx context.Context) ([]cloud.Resource, error) {
		return p.cloud.Find(ctx, cloud.Query{Kind: cloud.KeyPair, Name: own.KeyName})
	})
	return func() error {
		found, err := keys.Get()
		if err == nil && len(found) == 0 {
			return fmt.Errorf("%s has no key pair named %q; import it there, or name no key and zonedeck makes one",
				p.env.Region, own.KeyName)
		}
		if cloud.KindOf(err) == cloud.Denied {
			return nil // the launch will tell
		}
		return err
	}
}

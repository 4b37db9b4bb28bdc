package preflight

import (
	"context"
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/engine/network"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// QuotaUse is a plan's claim on one vCPU quota.
type QuotaUse struct {
	placement.Quota
	Need int
	// InUse and Limit are nil where they could not be read.
	InUse, Limit *int
}

// limit starts, at most once, the lookup of a quota.
func (p *preflight) limit(quota placement.Quota) *wait.Future[float64] {
	if p.limits[quota] == nil {
		p.limits[quota] = wait.Optional(p.ctx, func(ctx context.Context) (float64, error) {
			return p.cloud.Quota(ctx, quota)
		})
	}
	return p.limits[quota]
}

func (p *preflight) startQuotas() (finish func() error) {
	find := func(q cloud.Query) *wait.Future[[]cloud.Resource] {
		return wait.Optional(p.ctx, func(ctx context.Context) ([]cloud.Resource, error) { return p.cloud.Find(ctx, q) })
	}
	p.running = find(cloud.Query{Kind: cloud.Instance, Live: true})
	vpcs, vpcLimit := find(cloud.Query{Kind: cloud.VPC}), p.limit(placement.VPCQuota)
	return func() error {
		p.plan.Quotas = p.quotaNeeds()
		for i := range p.plan.Quotas {
			if err := p.checkQuota(&p.plan.Quotas[i]); err != nil {
				return err
			}
		}
		if p.borrowing == nil {
			p.warnOfVPCLimit(len(vpcs.OrZero()), vpcLimit)
		}
		return nil
	}
}

func (p *preflight) warnOfVPCLimit(vpcs int, lookup *wait.Future[float64]) {
	const defaultLimit = 5
	more := requestMore(placement.VPCQuota, p.env.Region, vpcs+defaultLimit)
	if limit, err := lookup.Get(); err == nil && float64(vpcs) >= limit {
		p.plan.noRoomForVPC = true
		p.plan.Alternatives = network.Borrowable(p.ctx, p.cloud)
		more += network.Offer(p.plan.Alternatives)
		p.warn(
			"%s has reached its limit of %.0f VPCs, so the create will probably fail; delete one, or ask for more: %s",
			p.env.Region, limit, more)
	} else if err != nil && vpcs == defaultLimit { // with more than that, the limit has been raised
		p.warn("%s has %d VPCs, which is the limit unless it was raised; if the create fails, delete one or ask "+
			"for more: %s", p.env.Region, vpcs, more)
	}
}

// quotaNeeds sums the vCPUs of each pool's first choice, by quota. Reserved launches are exempt.
func (p *preflight) quotaNeeds() []QuotaUse {
	var uses []QuotaUse
	for _, pool := range p.pools {
		slot := p.plan.FirstSlot(pool.Name)
		quota, counted := placement.VCPUQuota(slot.Type, pool.spot() && !slot.Fallback)
		if !counted || slices.Contains(p.plan.Choice.Pool(pool.Name).Reserved, slot) {
			continue
		}
		p.limit(quota)
		i := slices.IndexFunc(uses, func(use QuotaUse) bool { return use.Quota == quota })
		if i < 0 {
			i, uses = len(uses), append(uses, QuotaUse{Quota: quota})
		}
		t, _ := p.catalogue.Type(slot.Type)
		uses[i].Need += t.VCPUs * pool.Count
	}
	return uses
}

func (p *preflight) checkQuota(use *QuotaUse) error {
	inUse := 0
	if instances, err := p.running.Get(); err == nil {
		inUse = catalogue.VCPUsInUse(instances, use.Quota)
		use.InUse = &inUse
	}
	if limit, err := p.limit(use.Quota).Get(); err == nil {
		use.Limit = new(int(limit))
	}
	if use.Limit != nil && use.Need+inUse > *use.Limit {
		return fmt.Errorf(
			"this needs %d vCPUs of the quota %q (%s), where %d are in use and the limit in %s is %d\nAsk for more: %s",
			use.Need, use.Name, use.Code, inUse, p.env.Region, *use.Limit,
			requestMore(use.Quota, p.env.Region, use.Need+inUse))
	}
	return nil
}

func requestMore(quota placement.Quota, region string, value int) string {
	return fmt.Sprintf("aws service-quotas request-service-quota-increase --region %s --service-code %s "+
		"--quota-code %s --desired-value %d",
		region, quota.Service, quota.Code, value)
}

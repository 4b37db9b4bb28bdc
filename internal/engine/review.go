package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/text"
)

// ReviewLine is one fact of a plan. A line with no label continues the one before.
type ReviewLine struct{ Label, Text string }

// FirstSlot is where a pool will be tried first.
func (p *Plan) FirstSlot(pool string) placement.Slot {
	slot, _ := p.Choice.Pool(pool).Next(func(s placement.Slot) bool { return slices.Contains(p.Choice.Zones, s.Zone) })
	return slot
}

// PerHour estimates the cost if every pool gets its first choice, or returns nil if a price is unknown.
func (p *Plan) PerHour() *float64 {
	total := float64(p.NATGateways(len(p.Choice.Zones))) * record.NATPrice
	for _, pool := range p.Pools {
		node := record.Node{State: cloud.Ready, DiskGiB: pool.RootGiB, Price: pool.PriceIn(p.FirstSlot(pool.Name))}
		if !pool.Private {
			node.PublicIP = "to come"
		}
		rate, known := node.PerHour()
		if !known {
			return nil
		}
		total += rate * float64(pool.Count)
	}
	return &total
}

// Review says exactly what will be made and where, for the plan command and the review screen alike.
func (p *Plan) Review() []ReviewLine {
	lines := []ReviewLine{{"Where", p.Choice.Reason}}
	if others := p.Choice.Allowed[1:]; p.Choice.Strategy == spec.Single && len(others) > 0 {
		lines = append(lines, ReviewLine{"", "If it is full: " + strings.Join(others, ", then ") + "."})
	}
	for _, pool := range p.Pools {
		lines = append(lines, p.reviewPool(pool)...)
	}
	lines = append(lines, p.reviewNetwork()...)
	lines = append(lines,
		ReviewLine{"SSH", "from " + text.And(p.Ingress) + " only, with " + p.reviewKey()},
		ReviewLine{"Expiry", p.reviewExpiry()},
		ReviewLine{"Cost", p.reviewCost()},
	)
	for i, use := range p.Quotas {
		line := ReviewLine{Text: use.String()}
		if i == 0 {
			line.Label = "Quota"
		}
		lines = append(lines, line)
	}
	return lines
}

func (p *Plan) reviewPool(pool record.Pool) []ReviewLine {
	choice, first := p.Choice.Pool(pool.Name), p.FirstSlot(pool.Name)
	types, zones := choice.Within(p.Choice.Zones)
	traits := []string{fmt.Sprintf("%s: %d × %s", pool.Name, pool.Count, first.Type)}
	switch {
	case pool.Spot:
		traits = append(traits, "spot")
	case slices.Contains(choice.Reserved, first):
		traits = append(traits, "reserved by "+cmp.Or(pool.Reservation, "an open reservation"))
	default:
		traits = append(traits, "on-demand")
	}
	if pool.Private {
		traits = append(traits, "private")
	}
	switch {
	case p.Choice.Strategy == spec.Single:
	case pool.Spread && pool.Count > 1 && len(zones) > 1:
		traits = append(traits, "spread over "+text.And(zones))
	default:
		traits = append(traits, "in "+text.Or(zones))
	}
	lines := []ReviewLine{{"Pool", strings.Join(traits, ", ")}}
	if len(types) > 1 {
		lines = append(lines, ReviewLine{"", "or else " + text.Or(text.Few(types[1:], 4))})
	}
	return append(lines, ReviewLine{"", fmt.Sprintf("%s (%s), %d GiB encrypted gp3", p.imageName(pool), pool.Image.ID, pool.RootGiB)})
}

func (p *Plan) imageName(pool record.Pool) string {
	i := slices.IndexFunc(p.Spec.Pools, func(wanted spec.Pool) bool { return wanted.Name == pool.Name })
	if wanted := p.Spec.Pools[i]; wanted.Image == "" && (wanted.OS != "" || wanted.LaunchTemplate == nil) {
		if wanted.OS == spec.GPU {
			return fmt.Sprintf("Deep Learning Base %s", pool.Image.Architecture)
		}
		return fmt.Sprintf("%s %s", cmp.Or(wanted.OS, spec.DefaultOS), pool.Image.Architecture)
	}
	return pool.Image.Name
}

func (p *Plan) reviewNetwork() []ReviewLine {
	zones := len(p.Choice.Zones)
	subnets := text.Count(zones, "public subnet")
	if p.Sites[0].Private != "" {
		subnets = fmt.Sprintf("%d public and %s", zones, text.Count(zones, "private subnet"))
	}
	lines := []ReviewLine{{"Network", fmt.Sprintf("new VPC %s, gateway, %s, security group", p.Spec.Network.CIDR, subnets)}}
	if nats := p.NATGateways(zones); nats > 0 {
		cost := text.Dollars(new(float64(nats) * record.NATPrice))
		lines = append(lines, ReviewLine{"", fmt.Sprintf("%s: about %s an hour, plus traffic", text.Count(nats, "NAT gateway"), cost)})
	}
	return lines
}

func (p *Plan) reviewKey() string {
	switch own := p.Spec.SSH; {
	case own.KeyName != "":
		return "your key pair " + text.Line(own.KeyName)
	case own.PrivateKey != "":
		return "your key " + text.Line(own.PrivateKey)
	}
	return "a new ed25519 key"
}

func (p *Plan) reviewExpiry() string {
	if p.Spec.TTL == 0 {
		return "none: it runs, and bills, until it is deleted"
	}
	expiry := fmt.Sprintf("after %s the machines end themselves. Any poweroff destroys a machine and its disk.", p.Spec.TTL)
	if p.NATGateways(len(p.Choice.Zones)) > 0 {
		expiry += " NAT bills on until gc or delete."
	}
	return expiry
}

func (p *Plan) reviewCost() string {
	cost := p.PerHour()
	if cost == nil {
		return "unknown: the prices could not be read"
	}
	return "about " + text.Dollars(cost) + " an hour"
}

// String gives the need and the headroom that is left after it.
func (u QuotaUse) String() string {
	need := fmt.Sprintf("%s: takes %s", u.Class, text.Count(u.Need, "vCPU"))
	switch {
	case u.Limit == nil:
		return need + "; limit unknown"
	case u.InUse == nil:
		return need + fmt.Sprintf("; limit %d, use unknown", *u.Limit)
	}
	return need + fmt.Sprintf(", leaving %d of %d", *u.Limit-*u.InUse-u.Need, *u.Limit)
}

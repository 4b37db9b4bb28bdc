// Package network has the tasks that build an environment's VPC.
package network

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// The keys of the steps. They are stored, and stand in tags.
const (
	// VPCStep is the step that whatever lies in the VPC comes after.
	VPCStep     = "vpc"
	gatewayStep = "gateway"
	attachStep  = "attach"
	publicTable = "table/public"
)

// subnet is one of a site's two subnets. It goes by the site's position, since its zone may not be known beforehand.
type subnet struct {
	site    int
	private bool
}

func (s subnet) key() string {
	if s.private {
		return fmt.Sprintf("subnet/private/%d", s.site)
	}
	return fmt.Sprintf("subnet/public/%d", s.site)
}

func (s subnet) label(plan *record.Plan) string {
	if s.private {
		return "Private subnet " + text.ShortZone(plan.Sites[s.site].Zone)
	}
	return "Subnet " + text.ShortZone(plan.Sites[s.site].Zone)
}

// SubnetID returns the subnet that a launch in that zone goes into.
func SubnetID(call journal.Call, zone string, private bool) string {
	if existing := call.Record.Plan.Existing; existing != nil {
		return existing.Launch[call.Step.Launch.Pool][zone]
	}
	return call.ID(subnet{call.Record.Plan.SiteOf(zone), private}.key())
}

// Shared returns the tasks for the parts that serve every zone.
func Shared(rec *record.Record) journal.Graph {
	if rec.Plan.Existing != nil {
		return nil
	}
	return journal.Graph{
		vpc(),
		offering(journal.Task{Key: gatewayStep, Label: "Internet gateway", Kind: cloud.InternetGateway}.
			Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
				return call.Cloud.CreateGateway(ctx, call.Tags())
			})),
		journal.Task{Key: attachStep, Label: "Attach gateway", After: []string{VPCStep, gatewayStep}}.
			Links(func(ctx context.Context, call journal.Call) error {
				return call.Cloud.AttachGateway(ctx, call.ID(gatewayStep), call.ID(VPCStep))
			}),
		journal.Task{Key: "hostnames", Label: "DNS host names", After: []string{VPCStep}}.
			Links(func(ctx context.Context, call journal.Call) error {
				return call.Cloud.EnableHostnames(ctx, call.ID(VPCStep))
			}),
		routeTable(publicTable, "Public routes"),
		journal.Task{Key: "route/public", Label: "Route to the internet", After: []string{publicTable, attachStep}}.
			Links(func(ctx context.Context, call journal.Call) error {
				return call.Cloud.AddDefaultRoute(ctx, call.ID(publicTable), cloud.InternetGateway,
					call.ID(gatewayStep))
			}),
	}
}

// Zonal returns the tasks for the parts in the record's present zones.
func Zonal(rec *record.Record) (tasks journal.Graph) {
	plan := &rec.Plan
	if plan.Existing != nil {
		return nil
	}
	nats, privateTable := plan.NATGateways(len(rec.Zones)), ""
	for i, zone := range rec.Zones {
		site := plan.SiteOf(zone)
		public, private := subnet{site, false}, subnet{site, true}
		tasks = append(tasks, public.create(plan), public.associate(plan, publicTable))
		if plan.Sites[site].Private == "" {
			continue
		}
		tasks = append(tasks, private.create(plan))
		if i < nats {
			privateTable = fmt.Sprintf("table/private/%d", site)
			tasks = append(tasks, nat(public, text.ShortZone(zone), privateTable)...)
		}
		if privateTable != "" { // with no NAT, the VPC's main table keeps it local
			tasks = append(tasks, private.associate(plan, privateTable))
		}
	}
	return append(tasks, forControlPlane(rec)...)
}

// forControlPlane returns the tasks for the subnets that an EKS cluster has in other zones than the machines'.
func forControlPlane(rec *record.Record) (tasks journal.Graph) {
	plan := &rec.Plan
	if plan.EKS == nil {
		return nil
	}
	for _, zone := range plan.EKS.Zones {
		if public := (subnet{plan.SiteOf(zone), false}); !slices.Contains(rec.Zones, zone) {
			tasks = append(tasks, public.create(plan), public.associate(plan, publicTable))
		}
	}
	return tasks
}

func vpc() journal.Task {
	return offering(journal.Task{Key: VPCStep, Label: "VPC", Kind: cloud.VPC, UsableEarly: true}.
		Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
			return call.Cloud.CreateVPC(ctx, call.Record.Plan.Spec.Network.CIDR, call.Tags())
		}))
}

func routeTable(key, label string) journal.Task {
	return journal.Task{Key: key, Label: label, Kind: cloud.RouteTable, After: []string{VPCStep}, Tokened: true}.
		Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
			return call.Cloud.CreateRouteTable(ctx, call.ID(VPCStep), call.Token(), call.Tags())
		})
}

func (s subnet) create(plan *record.Plan) journal.Task {
	site := plan.Sites[s.site]
	cidr, zone := site.Public, cloud.InZone(site.Zone)
	if s.private {
		cidr = site.Private
	}
	if site.Zone == record.UnknownZone {
		zone = cloud.ZoneLeftToAWS()
	}
	t := journal.Task{
		Key: s.key(), Label: s.label(plan), Kind: cloud.Subnet, After: []string{VPCStep}, UsableEarly: true,
	}
	return t.Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
		tags := call.Tags()
		if plan.EKS != nil {
			tags[s.balancerTag()] = "1"
		}
		return call.Cloud.CreateSubnet(ctx, call.ID(VPCStep), cidr, zone, tags)
	})
}

// balancerTag tells Kubernetes which sort of load balancer the subnet may have.
func (s subnet) balancerTag() string {
	if s.private {
		return "kubernetes.io/role/internal-elb"
	}
	return "kubernetes.io/role/elb"
}

func (s subnet) associate(plan *record.Plan, table string) journal.Task {
	label := "Route " + strings.ToLower(s.label(plan))
	return journal.Task{Key: "associate/" + s.key(), Label: label, After: []string{s.key(), table}}.
		Links(func(ctx context.Context, call journal.Call) error {
			return call.Cloud.AssociateRouteTable(ctx, call.ID(table), call.ID(s.key()))
		})
}

// nat returns the tasks for a NAT gateway in a public subnet, and for the route table that leads to it.
func nat(in subnet, zone, table string) journal.Graph {
	key := func(part string) string { return fmt.Sprintf("%s/%d", part, in.site) }
	address, gateway := key("address"), key("nat")
	return journal.Graph{
		journal.Task{Key: address, Label: "Elastic IP " + zone, Kind: cloud.Address}.
			Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
				return call.Cloud.AllocateAddress(ctx, call.Tags())
			}),
		journal.Task{
			Key: gateway, Label: "NAT gateway " + zone, Kind: cloud.NATGateway,
			After: []string{address, in.key(), attachStep}, Tokened: true,
		}.Makes(func(ctx context.Context, call journal.Call) (cloud.Resource, error) {
			return call.Cloud.CreateNAT(ctx, call.ID(in.key()), call.ID(address), call.Token(), call.Tags())
		}),
		routeTable(table, "Private routes "+zone),
		journal.Task{Key: key("route/private"), Label: "Route to NAT " + zone, After: []string{table, gateway}}.
			Links(func(ctx context.Context, call journal.Call) error {
				return call.Cloud.AddDefaultRoute(ctx, call.ID(table), cloud.NATGateway, call.ID(gateway))
			}),
	}
}

package engine

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/text"
)

// The keys of the steps that every environment has. They are stored, and stand in tags.
const (
	vpcStep     = "vpc"
	gatewayStep = "gateway"
	attachStep  = "attach"
	groupStep   = "group"
	rulesStep   = "rules"
	keyStep     = "key"
	publicTable = "table/public"
)

// subnetStep goes by the site's position, since its zone is not always known beforehand.
func subnetStep(site int, private bool) string {
	if private {
		return fmt.Sprintf("subnet/private/%d", site)
	}
	return fmt.Sprintf("subnet/public/%d", site)
}

func siteOf(plan *record.Plan, zone string) int {
	return slices.IndexFunc(plan.Sites, func(s record.Site) bool { return s.Zone == zone })
}

// uniqueName is for what AWS wants unique in an account, where two people may pick the same name.
func uniqueName(rec *record.Record) string { return "zonedeck-" + rec.Name + "-" + rec.ID }

// tagsFor adds zonedeck's own tags to the user's. The user's Name, if there is one, wins.
func tagsFor(rec *record.Record, step record.Step, name string, users map[string]string) cloud.Tags {
	tags := cloud.Tags{"Name": name}
	maps.Copy(tags, users)
	maps.Copy(tags, cloud.Tags{cloud.TagID: rec.ID, cloud.TagName: rec.Name, cloud.TagOwner: rec.Owner, cloud.TagStep: stepTag(step)})
	return tags
}

func expiryTag(deadline time.Time) string { return deadline.UTC().Format(time.RFC3339) }

// callerMark tells one person's SSH rule from another's without showing who they are.
func callerMark(arn string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(arn))) }

// graph collects the tasks that build the network in the record's present zones.
type graph struct {
	*run
	env   *record.Record
	tasks []task
}

// create adds a task that makes one resource.
func (g *graph) create(t task, write func(ctx context.Context, token string, tags cloud.Tags) (cloud.Resource, error)) {
	t.write = func(ctx context.Context, step record.Step) ([]cloud.Resource, error) {
		tags := tagsFor(g.env, step, g.env.Name, g.env.Plan.Spec.Tags)
		if t.kind == cloud.VPC && !g.env.Expires.IsZero() {
			tags[cloud.TagExpires] = expiryTag(g.env.Expires)
		}
		made, err := write(ctx, clientToken(g.env.ID, step), tags)
		return []cloud.Resource{made}, err
	}
	g.tasks = append(g.tasks, t)
}

// link adds a task that only connects or changes what others made.
func (g *graph) link(key, label string, after []string, write func(context.Context) error) {
	g.tasks = append(g.tasks, task{key: key, label: label, after: after,
		write: func(ctx context.Context, _ record.Step) ([]cloud.Resource, error) { return nil, write(ctx) }})
}

func (r *run) networkTasks() []task {
	g := &graph{run: r, env: r.view()}
	g.addVPC()
	g.create(task{key: gatewayStep, label: "Internet gateway", kind: cloud.InternetGateway},
		func(ctx context.Context, _ string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateGateway(ctx, tags)
		})
	g.link(attachStep, "Attach gateway", []string{vpcStep, gatewayStep}, func(ctx context.Context) error {
		return g.cloud.AttachGateway(ctx, g.id(gatewayStep), g.id(vpcStep))
	})
	g.link("hostnames", "DNS host names", []string{vpcStep}, func(ctx context.Context) error { return g.cloud.EnableHostnames(ctx, g.id(vpcStep)) })
	g.addTable(publicTable, "Public routes")
	g.link("route/public", "Route to the internet", []string{publicTable, attachStep}, func(ctx context.Context) error {
		return g.cloud.AddDefaultRoute(ctx, g.id(publicTable), cloud.InternetGateway, g.id(gatewayStep))
	})
	g.addAccess()

	nats, privateTable := g.env.Plan.NATGateways(len(g.env.Zones)), ""
	for i, zone := range g.env.Zones {
		site := siteOf(&g.env.Plan, zone)
		g.addSubnet(site, false)
		g.associate(site, false, publicTable)
		if g.env.Plan.Sites[site].Private == "" {
			continue
		}
		g.addSubnet(site, true)
		if i < nats {
			privateTable = g.addNAT(site)
		}
		if privateTable != "" { // with no NAT, the VPC's main table keeps it local
			g.associate(site, true, privateTable)
		}
	}
	return g.tasks
}

func (g *graph) addVPC() {
	g.create(task{key: vpcStep, label: "VPC", kind: cloud.VPC, usableEarly: true},
		func(ctx context.Context, _ string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateVPC(ctx, g.env.Plan.Spec.Network.CIDR, tags)
		})
}

func (g *graph) addTable(key, label string) {
	g.create(task{key: key, label: label, kind: cloud.RouteTable, after: []string{vpcStep}, tokened: true},
		func(ctx context.Context, token string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateRouteTable(ctx, g.id(vpcStep), token, tags)
		})
}

func (g *graph) addAccess() {
	g.create(task{key: groupStep, label: "Security group", kind: cloud.SecurityGroup, after: []string{vpcStep}},
		func(ctx context.Context, _ string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateGroup(ctx, g.id(vpcStep), uniqueName(g.env), tags)
		})
	g.link(rulesStep, "SSH rules", []string{groupStep}, func(ctx context.Context) error {
		rules := make([]cloud.Rule, len(g.env.Plan.Ingress))
		for i, cidr := range g.env.Plan.Ingress {
			if rules[i].CIDR = cidr; len(g.env.Plan.Spec.Network.Ingress) == 0 {
				rules[i].Caller = callerMark(g.env.Owner)
			}
		}
		return g.cloud.Allow(ctx, g.id(groupStep), rules, true)
	})
	if g.env.Plan.Spec.SSH.KeyName != "" {
		return
	}
	g.create(task{key: keyStep, label: "Key pair", kind: cloud.KeyPair},
		func(ctx context.Context, _ string, tags cloud.Tags) (made cloud.Resource, err error) {
			public := g.env.Plan.PublicKey
			if public == "" {
				if public, err = g.engine.ensureKey(g.env.ID); err != nil {
					return made, err
				}
			}
			return g.cloud.ImportKey(ctx, uniqueName(g.env), public, tags)
		})
}

func (g *graph) zoneLabel(site int) string { return text.ShortZone(g.env.Plan.Sites[site].Zone) }

func (g *graph) subnetLabel(site int, private bool) string {
	if private {
		return "Private subnet " + g.zoneLabel(site)
	}
	return "Subnet " + g.zoneLabel(site)
}

func (g *graph) addSubnet(site int, private bool) {
	place := g.env.Plan.Sites[site]
	cidr, zone := place.Public, cloud.InZone(place.Zone)
	if private {
		cidr = place.Private
	}
	if place.Zone == record.UnknownZone {
		zone = cloud.ZoneLeftToAWS()
	}
	g.create(task{key: subnetStep(site, private), label: g.subnetLabel(site, private), kind: cloud.Subnet, after: []string{vpcStep}, usableEarly: true},
		func(ctx context.Context, _ string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateSubnet(ctx, g.id(vpcStep), cidr, zone, tags)
		})
}

func (g *graph) associate(site int, private bool, table string) {
	subnet := subnetStep(site, private)
	g.link("associate/"+subnet, "Route "+strings.ToLower(g.subnetLabel(site, private)), []string{subnet, table}, func(ctx context.Context) error {
		return g.cloud.AssociateRouteTable(ctx, g.id(table), g.id(subnet))
	})
}

// addNAT adds a NAT gateway in a site's public subnet, and returns the key of the route table that leads to it.
func (g *graph) addNAT(site int) string {
	key := func(part string) string { return fmt.Sprintf("%s/%d", part, site) }
	address, nat, table, subnet, zone := key("address"), key("nat"), key("table/private"), subnetStep(site, false), g.zoneLabel(site)
	g.create(task{key: address, label: "Elastic IP " + zone, kind: cloud.Address},
		func(ctx context.Context, _ string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.AllocateAddress(ctx, tags)
		})
	g.create(task{key: nat, label: "NAT gateway " + zone, kind: cloud.NATGateway, after: []string{address, subnet, attachStep}, tokened: true},
		func(ctx context.Context, token string, tags cloud.Tags) (cloud.Resource, error) {
			return g.cloud.CreateNAT(ctx, g.id(subnet), g.id(address), token, tags)
		})
	g.addTable(table, "Private routes "+zone)
	g.link(key("route/private"), "Route to NAT "+zone, []string{table, nat}, func(ctx context.Context) error {
		return g.cloud.AddDefaultRoute(ctx, g.id(table), cloud.NATGateway, g.id(nat))
	})
	return table
}

// learnZone makes the first subnet with no zone, and writes the one that AWS chose into the plan.
func (r *run) learnZone(ctx context.Context) error {
	g := &graph{run: r, env: r.view()}
	g.addVPC()
	g.addSubnet(0, false)
	if err := r.build(ctx, g.tasks); err != nil {
		return err
	}
	key := subnetStep(0, false)
	var found []cloud.Resource
	err := poll(ctx, "the subnet's zone", freshFor, func() (_ bool, err error) {
		found, err = r.cloud.Find(ctx, cloud.Query{Kind: cloud.Subnet, IDs: []string{r.id(key)}})
		return len(found) > 0, err
	})
	if err != nil {
		return err
	}
	return r.commit(func(rec *record.Record) {
		zone, plan := []string{found[0].Zone}, &rec.Plan
		rec.Zones, rec.Step(key).Label = zone, "Subnet "+text.ShortZone(zone[0])
		plan.Sites = []record.Site{{Zone: zone[0], Public: plan.Sites[0].Public, Private: plan.Sites[0].Private}}
		plan.Choice.Zones, plan.Choice.Allowed, plan.Choice.Pools = zone, zone, slices.Clone(plan.Choice.Pools)
		for i, pool := range plan.Choice.Pools {
			plan.Choice.Pools[i].Offers = nil
			for _, offer := range pool.Offers {
				plan.Choice.Pools[i].Offers = append(plan.Choice.Pools[i].Offers, placement.Offer{Type: offer.Type, Zones: zone})
			}
		}
	})
}

package record

import (
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// UnknownZone stands for the zone that AWS will choose, until it has.
const UnknownZone = "any"

// Plan is what the pre-flight decided, frozen so that a resume builds the same thing.
// An adopted environment has none.
type Plan struct {
	Spec   spec.Environment `json:"spec,omitzero"`
	Choice placement.Choice `json:"choice,omitzero"`
	// Sites has the address ranges of every zone that the environment may use.
	Sites []Site `json:"sites,omitempty"`
	// Unqualified says, by zone, why the other standard zones are not used.
	Unqualified map[string]string `json:"unqualified,omitempty"`
	// ZoneLeftToAWS is set when the zones could not be read for lack of permission.
	ZoneLeftToAWS bool     `json:"zoneLeftToAws,omitempty"`
	Ingress       []string `json:"ingress,omitempty"`
	Pools         []Pool   `json:"pools,omitempty"` // those of at least one machine
	// PublicKey is the user's own, to import. Without it or a key name, a new key is made.
	PublicKey string        `json:"publicKey,omitempty"`
	Software  software.Plan `json:"software,omitzero"`
	// Existing is set if the VPC is borrowed. The sites then have no ranges.
	Existing *Existing `json:"existing,omitempty"`
	Roles    []Role    `json:"roles,omitempty"`
	EKS      *EKS      `json:"eks,omitempty"`
	// OptionalKinds are the optional kinds of resource that the environment may come to have.
	OptionalKinds []cloud.Kind `json:"optionalKinds,omitempty"`
}

// NotChosen is why a zone that would do is not in a plan: a pin or the strategy passed over it.
const NotChosen = "not chosen"

// Site is one zone's share of the VPC.
type Site struct {
	Zone    string `json:"zone"`
	ZoneID  string `json:"zoneId,omitempty"`
	Public  string `json:"public"`
	Private string `json:"private,omitempty"`
}

// Pool is a pool with its template, image and defaults resolved.
type Pool struct {
	Name            string            `json:"name"`
	Count           int               `json:"count"`
	Image           cloud.Image       `json:"image"`
	RootGiB         int               `json:"rootGiB"`
	Spot            bool              `json:"spot,omitempty"`
	Private         bool              `json:"private,omitempty"`
	Spread          bool              `json:"spread,omitempty"`
	Reservation     string            `json:"reservation,omitempty"`
	CapacityBlock   bool              `json:"capacityBlock,omitempty"`
	InstanceProfile string            `json:"instanceProfile,omitempty"`
	UserData        []byte            `json:"userData,omitempty"`
	Template        cloud.TemplateRef `json:"template,omitzero"`
	Tags            cloud.Tags        `json:"tags,omitempty"` // the user's, with the template's
	Prices          []Price           `json:"prices,omitempty"`
	// MaxPrice, if above 0, is the most that one machine may cost for an hour.
	MaxPrice float64 `json:"maxPrice,omitempty"`
	// EFA has the cards of each type, if the pool asks for EFA.
	EFA map[string]placement.Cards `json:"efa,omitempty"`
	// TagsHidden is set if the machines have a ttl, and a tag whose key keeps them from reading their own tags.
	TagsHidden bool `json:"tagsHidden,omitempty"`
}

// SpotIn reports whether a launch in the slot is spot.
func (p Pool) SpotIn(slot placement.Slot) bool { return p.Spot && !slot.Fallback }

// HasEFA reports whether the pool asks for EFA.
func (p Pool) HasEFA() bool { return len(p.EFA) > 0 }

// Clustered reports whether the pool goes into a placement group. A reservation has placed its machines already.
func (p Pool) Clustered() bool { return p.HasEFA() && p.Reservation == "" }

// NeedsAddress reports whether a machine of that type can be public only by an Elastic IP.
func (p Pool) NeedsAddress(instanceType string) bool {
	return !p.Private && p.EFA[instanceType].Several()
}

// Price is what one machine costs, in US dollars per hour. An on-demand price has no zone.
type Price struct {
	placement.Slot
	PerHour float64 `json:"perHour"`
}

// PriceIn returns the price of one of the pool's machines in a slot, or nil if it is unknown.
func (p Pool) PriceIn(slot placement.Slot) *float64 {
	for _, price := range p.Prices {
		if price.Type == slot.Type && price.Fallback == slot.Fallback && (price.Zone == "" || price.Zone == slot.Zone) {
			return &price.PerHour
		}
	}
	return nil
}

// Pool returns the named pool, or the zero value.
func (p *Plan) Pool(name string) Pool {
	for _, pool := range p.Pools {
		if pool.Name == name {
			return pool
		}
	}
	return Pool{}
}

// Quota returns the vCPU quota that a pool's machines in that slot count against, if there is one.
func (p *Plan) Quota(pool string, slot placement.Slot) (placement.Quota, bool) {
	return placement.VCPUQuota(slot.Type, p.Pool(pool).SpotIn(slot))
}

// NATGateways is how many an environment in that many zones has.
func (p *Plan) NATGateways(zones int) int {
	switch {
	case len(p.Sites) == 0 || p.Sites[0].Private == "" || p.Spec.Network.NAT == spec.NoNAT:
		return 0
	case p.Spec.Network.NAT == spec.PerZoneNAT:
		return zones
	}
	return 1
}

// SiteOf returns the position of a zone's site.
func (p *Plan) SiteOf(zone string) int {
	return slices.IndexFunc(p.Sites, func(s Site) bool { return s.Zone == zone })
}

// Counts returns how many machines each pool starts with.
func (p *Plan) Counts() map[string]int {
	counts := make(map[string]int, len(p.Pools))
	for _, pool := range p.Pools {
		counts[pool.Name] = pool.Count
	}
	return counts
}

// Ports lists those that are opened like SSH, beside it.
func (p *Plan) Ports() []int {
	ports := slices.Clone(p.Spec.Network.Ports)
	if p.Software.Kubeadm() && !slices.Contains(ports, software.APIPort) {
		ports = append(ports, software.APIPort)
	}
	return ports
}

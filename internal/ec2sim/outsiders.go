package ec2sim

import (
	"fmt"
	"net/url"
	"slices"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// Do makes an EC2 call as the current account and returns the XML reply. The call
// is not logged and meets no fault, lag, denial, full pool or lowered quota.
// The text of an error starts with its code.
func (s *Sim) Do(region, action string, params url.Values) (xmlBody string, err error) {
	call := Call{Service: serviceEC2, Region: region, Action: action, Params: params}
	result, err := s.apply(call, s.current().faultless())
	if err != nil {
		return "", err
	}
	return encodeResult(call, result, requestID(0)).body, nil
}

// AddStranger starts an untagged instance in the subnet, in the VPC's default
// group and with no public address. It panics if there is no such subnet.
func (s *Sim) AddStranger(subnetID string) (instanceID string) {
	actOn(s, subnetID, func(r *request, sub *subnet) {
		zone := r.region.Zone(sub.Zone)
		candidates := slices.Concat([]*catalog.InstanceType{catalog.Type("t3.micro")}, r.region.Types())
		l := launch{subnet: sub, groups: []string{r.defaultGroup(sub.VPC).ID}, image: r.region.Images()[0]}
		l.instanceType = keep(candidates, func(t *catalog.InstanceType) bool {
			return zone.Offers(t) && t.Runs(l.image.Architecture)
		})[0]
		l.disks = []disk{l.rootDisk()}
		r.conditions.Boot = 0
		instanceID = l.start(r, r.newID("r"), "").ID
	})
	return instanceID
}

// AddGuardDuty adds what GuardDuty's runtime monitoring puts in a VPC: a security
// group, and an endpoint with an interface in the first subnet if there is one.
// It panics if there is no such VPC.
func (s *Sim) AddGuardDuty(vpcID string) {
	actOn(s, vpcID, func(r *request, v *vpc) {
		managed := tags{"GuardDutyManaged": "true"}
		group := newSecurityGroup(v.ID, "GuardDutyManagedSecurityGroup-"+v.ID, "Associated with VPC-"+v.ID)
		add(r, group, managed)
		group.Rules = append(group.Rules, rule{
			Direction: ingress, Protocol: "tcp", From: 443, To: 443, Peer: v.CIDR.String(),
		})
		endpoint := add(r, &vpcEndpoint{
			meta:    meta{VPC: v.ID, State: stateAvailable},
			Service: "com.amazonaws." + r.Region + ".guardduty-data",
			Groups:  []string{group.ID},
		}, managed)
		if sub, ok := first(r.estate, func(sub *subnet) bool { return sub.VPC == v.ID }); ok {
			nic := sub.newInterface(r.estate, endpoint.Groups)
			nic.attach(endpoint.ID, "vpc_endpoint", "VPC Endpoint Interface "+endpoint.ID)
			add(r, nic, nil)
		}
	})
}

// Reclaim has AWS terminate an instance, with a state reason such as
// Server.SpotInstanceTermination. It panics if there is no such instance.
func (s *Sim) Reclaim(instanceID, reasonCode string) {
	actOn(s, instanceID, func(r *request, i *instance) { i.terminate(r, reasonCode) })
}

// Reservation describes a capacity reservation.
type Reservation struct {
	Zone, Type string
	Count      int
	// Targeted admits only the launches that name the reservation.
	Targeted bool
	// Block makes it a Capacity Block, which is always targeted.
	Block bool
	// Interruptible makes it one that its owner can take back, which is always targeted too.
	Interruptible bool
}

// AddReservation gives the current account an active reservation.
// It panics if there is no such zone.
func (s *Sim) AddReservation(reservation Reservation) (id string) {
	conditions := s.current().faultless()
	s.mustUpdate(func(w *world) { id = w.reserve(conditions, reservation) })
	return id
}

func (w *world) reserve(conditions Conditions, given Reservation) (id string) {
	r := &request{region: catalog.RegionOf(given.Zone), conditions: conditions}
	if r.region == nil {
		must(fmt.Errorf("no zone %q", given.Zone))
	}
	r.enter(w)
	return add(r, &capacityReservation{
		meta:          meta{Zone: r.region.Zone(given.Zone).Name, State: stateActive},
		Type:          given.Type,
		Count:         given.Count,
		Targeted:      given.Targeted || given.Block || given.Interruptible,
		Block:         given.Block,
		Interruptible: given.Interruptible,
	}, nil).ID
}

// actOn runs act in whichever account and region has the resource.
func actOn[T resource](s *Sim, id string, act func(*request, T)) {
	conditions := s.current().faultless()
	s.mustUpdate(func(w *world) {
		for _, e := range w.Estates {
			if res, ok := byID[T](e, id); ok {
				conditions.Account = e.Account
				r := &request{region: catalog.RegionNamed(e.Region), conditions: conditions}
				r.enter(w)
				act(r, res)
				return
			}
		}
		must(kindFor[T]().notFound(id))
	})
}

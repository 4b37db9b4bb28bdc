package ec2sim

import (
	"cmp"
	"slices"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// launch is a checked RunInstances request, with its template laid under it.
type launch struct {
	instanceType *catalog.InstanceType
	image        *catalog.Image
	key          string
	profile      string
	metadata     metadataOptions
	purchase     purchase
	protection   protection
	fabric       fabric
	disks        []disk
	tags         map[*kind]tags

	subnet            *subnet
	groups            []string
	public            bool
	interfaceOutlives bool
}

func runInstances(r *request) (doc, error) {
	if err := r.require("MinCount", "MaxCount"); err != nil {
		return nil, err
	}
	least, most := r.number("MinCount"), r.number("MaxCount")
	if least < 1 || most < least {
		return nil, invalidValue("MinCount must be at least 1, and no more than MaxCount")
	}
	p, err := r.overTemplate()
	if err != nil {
		return nil, err
	}
	if reply, err := replayLaunch(r, p); reply != nil || err != nil {
		return reply, err
	}
	l, err := parseLaunch(r, p)
	if err != nil {
		return nil, err
	}
	seats, err := l.allocate(r, least, most)
	if err != nil {
		return nil, err
	}

	batchID := r.newID("r")
	var batch []*instance
	for _, seat := range seats {
		batch = append(batch, l.start(r, batchID, seat))
	}
	r.remember(l.subnet.Zone, pluck(batch, func(i *instance) string { return i.ID })...)
	return batchView(r, batch), nil
}

func launchSubnetID(p params) string {
	return cmp.Or(p.text("NetworkInterface.1.SubnetId"), p.text("SubnetId"))
}

// replayLaunch answers a launch whose client token has been used in the same
// zone, and returns nothing for any other.
func replayLaunch(r *request, p params) (doc, error) {
	s, ok := byID[*subnet](r.estate, launchSubnetID(p))
	if !ok {
		return nil, nil
	}
	made, err := r.replay(s.Zone)
	if made == nil {
		return nil, err
	}
	batch := where(r.estate, func(i *instance) bool { return slices.Contains(made, i.ID) })
	if !slices.ContainsFunc(batch, func(i *instance) bool { return !i.ended() }) {
		return nil, refuse("IdempotentInstanceTerminated",
			"The client token you have provided is associated with a terminated instance.")
	}
	return batchView(r, batch), nil
}

func (l *launch) pool() Pool { return Pool{Zone: l.subnet.Zone, Type: l.instanceType.InstanceType} }

// allocate finds room for as many instances as it can, and returns each one's capacity reservation.
func (l *launch) allocate(r *request, least, most int) ([]string, error) {
	if err := l.subnet.checkRoom(r.estate, least); err != nil {
		return nil, err
	}
	room := newAllocator(r)
	for n := range min(most, l.subnet.freeAddresses(r.estate)) {
		if err := room.take(l.pool(), l.purchase); err != nil {
			if n < least {
				return nil, err
			}
			break
		}
	}
	return room.seats, nil
}

// start makes one instance, with its interface, volumes and spot request.
func (l *launch) start(r *request, batchID, seat string) *instance {
	zone := l.subnet.Zone
	i := add(r, &instance{
		meta:        meta{VPC: l.subnet.VPC, Zone: zone},
		Batch:       batchID,
		ClientToken: r.text("ClientToken"),
		Type:        l.instanceType.InstanceType,
		Image:       l.image.ID,
		Key:         l.key,
		Profile:     l.profile,
		Subnet:      l.subnet.ID,
		Groups:      l.groups,
		Public:      l.public,
		Metadata:    l.metadata,
		Purchase:    l.purchase,
		Protection:  l.protection,
		Fabric:      l.fabric,
		Kubelet:     readKubelet(r.text("UserData")),
		Doomed:      seat == "" && slices.Contains(r.conditions.DiesPending, l.pool()),
		Doom:        r.conditions.DiesOf,
	}, l.tags[kindFor[*instance]()])

	nic := add(r, l.subnet.newInterface(r.estate, l.groups), l.tags[kindFor[*networkInterface]()])
	nic.attach(i.ID, plainInterface, "")
	nic.Outlives = l.interfaceOutlives
	for _, d := range l.disks {
		add(r, &volume{meta{Zone: zone, State: stateInUse}, d, i.ID}, l.tags[kindFor[*volume]()])
	}
	if l.purchase.Market == marketSpot {
		i.SpotRequest = add(r, &spotRequest{meta{Zone: zone, State: stateActive}}, l.tags[kindFor[*spotRequest]()]).ID
	}
	i.boot(r, seat)
	return i
}

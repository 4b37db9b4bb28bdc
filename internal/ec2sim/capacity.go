package ec2sim

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

// purchase says where an instance's capacity may come from.
type purchase struct {
	Market     string // empty for on demand
	Target     string // the capacity reservation that it must use
	Preference string // about open reservations: "none", "capacity-reservations-only", or else use them if possible
}

type capacityReservation struct {
	meta
	Type            string
	Count           int
	Targeted, Block bool
	Interruptible   bool `json:",omitempty"`
}

var reservationListing = listing[*capacityReservation]{
	idParam: "CapacityReservationId",
	set:     "capacityReservationSet",
	pages:   pageLimits{1, 1000},
	fields: fields[*capacityReservation]{
		"state":                   stateField[*capacityReservation],
		"availability-zone":       zoneField[*capacityReservation],
		"instance-platform":       fixedField[*capacityReservation](linuxProduct),
		"tenancy":                 fixedField[*capacityReservation]("default"),
		"instance-type":           textField(func(c *capacityReservation) string { return c.Type }),
		"instance-match-criteria": textField((*capacityReservation).criteria),
	},
}

func (c *capacityReservation) pool() Pool { return Pool{Zone: c.Zone, Type: c.Type} }

func (c *capacityReservation) criteria() string {
	if c.Targeted {
		return "targeted"
	}
	return "open"
}

func (c *capacityReservation) free(e *estate) int {
	return c.Count - len(where(e, func(i *instance) bool { return i.Reservation == c.ID }))
}

func (c *capacityReservation) view(r *request) doc {
	d := doc{
		"capacityReservationId":  c.ID,
		"state":                  c.State,
		"instanceType":           c.Type,
		"instancePlatform":       linuxProduct,
		"availabilityZone":       c.Zone,
		"availabilityZoneId":     r.region.Zone(c.Zone).ID,
		"tenancy":                "default",
		"totalInstanceCount":     c.Count,
		"availableInstanceCount": c.free(r.estate),
		"instanceMatchCriteria":  c.criteria(),
		"interruptible":          c.Interruptible,
		"reservationType":        "default",
		"endDateType":            "unlimited",
		"createDate":             c.Created,
		"startDate":              c.Created,
		"ownerId":                r.Account,
		"tagSet":                 c.Tags.view(),
	}
	if c.Block {
		d["reservationType"], d["endDateType"] = marketBlock, "limited"
		d["endDate"] = c.Created.UTC().Truncate(24 * time.Hour).Add(59*time.Hour + 30*time.Minute) // 11:30, two days on
	}
	return d
}

// allocator finds capacity for the instances of one call without changing
// anything, so that the call can still be refused as a whole.
type allocator struct {
	r *request
	// seats has the capacity reservation of each instance taken so far, or "" for none.
	seats []string
	// vCPUs is the use of each quota, those instances included.
	vCPUs map[string]int
}

func newAllocator(r *request) *allocator {
	a := &allocator{r: r, vCPUs: map[string]int{}}
	for _, i := range all[*instance](r.estate) {
		// A spot machine's request counts until EC2 has closed it.
		closing := i.State == stateShuttingDown && i.Purchase.Market == marketSpot
		if i.State == statePending || i.State == stateRunning || closing {
			a.charge(i.Type, i.Purchase)
		}
	}
	return a
}

// charge counts one instance against its quota, and returns the quota's code if it has one.
func (a *allocator) charge(instanceType string, p purchase) string {
	code := vCPUQuota(instanceType, p.Market)
	a.vCPUs[code] += catalog.Type(instanceType).VCPUInfo.DefaultVCPUs
	return code
}

// take finds room for one more instance.
func (a *allocator) take(pool Pool, p purchase) error {
	seat, err := a.reservedSeat(pool, p)
	if err != nil {
		return err
	}
	code := a.charge(pool.Type, p)
	if seat == "" { // reserved capacity passed the quota when it was reserved
		if code != "" && a.r.exceeds(code, a.vCPUs[code]) {
			return a.r.vCPUQuotaError(code, p.Market)
		}
		if slices.Contains(a.r.conditions.Full, pool) {
			return refuse("InsufficientInstanceCapacity",
				"We currently do not have sufficient %s capacity in the Availability Zone you requested (%s). "+
					"Our system will be working on provisioning additional capacity.",
				pool.Type, pool.Zone)
		}
	}
	a.seats = append(a.seats, seat)
	return nil
}

func (a *allocator) hasRoom(c *capacityReservation) bool {
	return c.free(a.r.estate) > len(keep(a.seats, func(id string) bool { return id == c.ID }))
}

// reservedSeat returns the reservation that the instance would occupy, or "" for none.
func (a *allocator) reservedSeat(pool Pool, p purchase) (string, error) {
	if p.Target != "" {
		return p.Target, a.checkTarget(pool, p)
	}
	if p.Market == marketSpot || p.Preference == "none" {
		return "", nil
	}
	usable := func(c *capacityReservation) bool { return !c.Targeted && c.pool() == pool && a.hasRoom(c) }
	if c, ok := first(a.r.estate, usable); ok {
		return c.ID, nil
	}
	if p.Preference == "capacity-reservations-only" {
		return "", refuse("ReservationCapacityExceeded", "There is no open reservation with capacity for this request.")
	}
	return "", nil
}

func (a *allocator) checkTarget(pool Pool, p purchase) error {
	c, err := find[*capacityReservation](a.r, p.Target)
	switch {
	case err != nil:
		return err
	case c.pool() != pool:
		return invalidValue("Capacity Reservation %s is for %s in %s, which does not match the instance.",
			c.ID, c.Type, c.Zone)
	case c.Block != (p.Market == marketBlock), c.Interruptible != (p.Market == marketInterruptible):
		return invalidValue("The market type (purchasing) option is not valid for Capacity Reservation %s.", c.ID)
	case !a.hasRoom(c):
		return refuse("ReservationCapacityExceeded",
			"The requested reservation does not have sufficient compatible and available capacity for this request.")
	}
	return nil
}

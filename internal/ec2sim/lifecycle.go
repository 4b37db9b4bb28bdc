package ec2sim

import (
	"cmp"
	"slices"
	"time"
)

// The codes of the state reasons that the simulator gives by itself.
const (
	reasonUser       = "Client.UserInitiatedShutdown"
	reasonNoCapacity = "Server.InsufficientInstanceCapacity"
)

var reasonMessages = map[string]string{
	reasonUser:                          "User initiated shutdown",
	reasonNoCapacity:                    "Insufficient capacity to satisfy instance request",
	reasonPoweredOff:                    "Instance initiated shutdown",
	"Client.InvalidKMSKey.InvalidState": "The KMS key provided is in an incorrect state",
	"Client.InternalError":              "Client error on launch",
	"Server.SpotInstanceTermination":    "Spot instance termination",
}

// boot starts a new or stopped instance, in a capacity reservation or ("") outside any.
func (i *instance) boot(r *request, reservation string) {
	i.become(statePending, r.now.Add(r.conditions.Boot))
	i.Launched, i.Reservation, i.Reason = r.now, reservation, ""
	if i.Public {
		r.interfacesOf(i.ID)[0].PublicIP = r.newPublicIP()
	}
}

func (i *instance) terminate(r *request, reason string) {
	if i.State != stateShuttingDown && i.State != stateTerminated {
		i.become(stateShuttingDown, r.now.Add(r.conditions.Shutdown))
		i.Reason = reason
	}
}

func (i *instance) ripen(e *estate, due time.Time) {
	switch {
	case i.State == statePending && i.Doomed:
		i.Reason = cmp.Or(i.Doom, reasonNoCapacity)
		i.end(e, due)
	case i.State == statePending:
		i.State = stateRunning
	case i.State == stateStopping:
		i.State, i.Reservation = stateStopped, ""
		nic := e.interfacesOf(i.ID)[0]
		if _, elastic := e.addressOn(nic); !elastic {
			nic.PublicIP = ""
		}
	case i.State == stateShuttingDown:
		i.end(e, due)
	default:
		if request, ok := byID[*spotRequest](e, i.SpotRequest); ok {
			e.remove(request)
		}
		e.remove(i)
	}
}

// end lets go of all that the instance holds. As in EC2, it is then listed with no VPC or subnet.
func (i *instance) end(e *estate, at time.Time) {
	for _, nic := range e.interfacesOf(i.ID) {
		e.dropAddress(nic)
		nic.State, nic.Holder, nic.PublicIP = stateAvailable, "", ""
		if !nic.Outlives {
			e.remove(nic)
		}
	}
	for _, v := range e.volumesOf(i.ID) {
		v.State, v.Instance = stateAvailable, ""
		if !v.Outlives {
			e.remove(v)
		}
	}
	if request, ok := byID[*spotRequest](e, i.SpotRequest); ok {
		request.State = stateClosed
	}
	i.VPC, i.Subnet, i.Groups, i.Reservation = "", "", nil, ""
	i.become(stateTerminated, at.Add(retention))
}

// changeStates runs change on the request's instances, and reports their states before and after.
func changeStates(r *request, change func([]*instance) error) (doc, error) {
	if err := r.require("InstanceId"); err != nil {
		return nil, err
	}
	instances, err := findAll[*instance](r, r.texts("InstanceId"))
	if err != nil {
		return nil, err
	}
	changes := docs(instances, func(i *instance) doc { return doc{"instanceId": i.ID, "previousState": i.stateView()} })
	if err := change(instances); err != nil {
		return nil, err
	}
	for n, i := range instances {
		changes[n]["currentState"] = i.stateView()
	}
	return doc{"instancesSet": changes}, nil
}

func checkStates(instances []*instance, verb string, allowed ...string) error {
	for _, i := range instances {
		if i.Purchase.Market == marketSpot {
			return refuse("UnsupportedOperation",
				"The Spot Instance '%s' can't be %s because it is associated with a one-time Spot Instance request.",
				i.ID, verb)
		}
		if !slices.Contains(allowed, i.State) {
			return refuse("IncorrectInstanceState",
				"The instance '%s' is not in a state from which it can be %s.", i.ID, verb)
		}
	}
	return nil
}

func protected(i *instance, verb string) error {
	attribute := "disableApiTermination"
	if i.Protection.Stop {
		attribute = "disableApiStop"
	}
	return refuse("OperationNotPermitted",
		"The instance '%s' may not be %s. Modify its '%s' instance attribute and try again.", i.ID, verb, attribute)
}

func terminateInstances(r *request) (doc, error) {
	return changeStates(r, func(instances []*instance) error {
		for _, i := range instances {
			if i.Protection != (protection{}) {
				return protected(i, "terminated")
			}
		}
		for _, i := range instances {
			i.terminate(r, reasonUser)
		}
		return nil
	})
}

func stopInstances(r *request) (doc, error) {
	return changeStates(r, func(instances []*instance) error {
		if err := checkStates(instances, "stopped", stateRunning, stateStopping, stateStopped); err != nil {
			return err
		}
		for _, i := range instances {
			if i.Protection.Stop {
				return protected(i, "stopped")
			}
		}
		for _, i := range instances {
			if i.State == stateRunning {
				i.become(stateStopping, r.now.Add(r.conditions.Shutdown))
				i.Reason = reasonUser
			}
		}
		return nil
	})
}

func startInstances(r *request) (doc, error) {
	return changeStates(r, func(instances []*instance) error {
		if err := checkStates(instances, "started", stateStopped, statePending, stateRunning); err != nil {
			return err
		}
		stopped := keep(instances, func(i *instance) bool { return i.State == stateStopped })
		room := newAllocator(r)
		for _, i := range stopped {
			if err := room.take(i.pool(), i.Purchase); err != nil {
				return err
			}
		}
		for n, i := range stopped {
			i.boot(r, room.seats[n])
		}
		return nil
	})
}

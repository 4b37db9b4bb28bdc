package ec2sim

import (
	"slices"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim/internal/catalog"
)

const reasonPoweredOff = "Client.InstanceInitiatedShutdown"

// runTimers does what the timers inside the machines would: it powers off those whose deadline has passed.
func (r *request) runTimers() {
	for _, i := range all[*instance](r.estate) {
		deadline, err := time.Parse(time.RFC3339, i.Tags["zonedeck:expires"])
		timer := i.Tags["zonedeck:timer"]
		if err != nil || deadline.After(r.now) || i.State != stateRunning || timer == "none" {
			continue
		}
		state := stateShuttingDown
		if timer == "added" && i.Purchase.Market == "" { // it was not launched to terminate on shutdown
			state = stateStopping
		}
		i.become(state, deadline.Add(r.conditions.Shutdown))
		i.Reason = reasonPoweredOff
	}
	r.advance(r.now)
}

// Regions lists the regions that the simulator has, and those that it has as not enabled.
func Regions() (enabled, disabled []string) {
	for _, region := range catalog.Regions() {
		enabled = append(enabled, region.Name)
	}
	return enabled, slices.Clone(catalog.DisabledRegions)
}

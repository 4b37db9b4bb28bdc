package record

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Status works out what to tell the user, and why. locked says whether some process holds the environment's lock.
func (r *Record) Status(now time.Time, locked bool) (status Status, reason string) {
	switch {
	case r.Busy() && !locked && r.Goal == Down:
		return Interrupted, cmp.Or(r.Error, "the delete did not finish")
	case r.Goal == Up && r.PastDeadline(now) && (!r.Busy() || !locked):
		return Expired, "its ttl ran out " + text.Span(now.Sub(r.Expires)) + " ago"
	case r.Busy() && !locked && r.Scaling():
		return Interrupted, cmp.Or(r.Error, "the scale did not finish")
	case r.Busy() && !locked:
		return Interrupted, cmp.Or(r.Error, "the create did not finish")
	case r.Phase != Ready:
		return r.Phase, r.Error
	}
	var faults, stopped []string
	for _, id := range r.Missing {
		faults = append(faults, id+" is gone")
	}
	for _, node := range r.Nodes {
		switch {
		case node.State.Ending():
			why := cmp.Or(node.Reason, "terminated")
			faults = append(faults, fmt.Sprintf("%s (%s) was lost: %s", node.Name, node.ID, why))
		case node.State == cloud.Stopped || node.State == cloud.Stopping:
			stopped = append(stopped, node.Name)
		}
	}
	if r.LacksSoftware() || len(r.Unjoined()) > 0 {
		faults = append(faults, cmp.Or(r.Error, "its software is not all installed"))
	}
	switch {
	case len(faults) > 0:
		return Degraded, strings.Join(text.Few(faults, 3), "; ")
	case r.Adopted && len(r.Nodes) == 0 && !r.HasCluster():
		return Degraded, "it has no machines"
	case len(stopped) == 0:
		return Ready, ""
	case len(stopped) < len(r.Nodes):
		return Degraded, "stopped: " + text.And(text.Few(stopped, 3))
	}
	return Stopped, ""
}

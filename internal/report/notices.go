package report

import (
	"fmt"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/text"
)

// StopNotice is the truth about what a stopped environment still costs.
func StopNotice(s engine.Snapshot) string {
	notice := "Disks still bill while stopped"
	if len(s.IDs(cloud.NATGateway)) > 0 {
		notice = "Disks and NAT still bill while stopped"
	}
	notice += ", instance storage is wiped, and the addresses change on start."
	if s.HasCluster() {
		notice += " The EKS control plane bills on."
	}
	if !s.Expires.IsZero() {
		notice += " The ttl cannot fire while stopped: only gc or delete removes it."
	}
	return notice
}

// AllowNotice says whom an environment lets in, once SSH has been opened to the caller.
func AllowNotice(s engine.Snapshot) string {
	switch cluster := s.Plan.EKS; {
	case cluster != nil && s.Plan.ViaSessions():
		return fmt.Sprintf("The Kubernetes API of %s is open to %s.", s.Name, cluster.Caller)
	case cluster != nil:
		return fmt.Sprintf("SSH to %s and its Kubernetes API are open to %s.", s.Name, s.CallerCIDR)
	}
	return fmt.Sprintf("SSH to %s is open to %s.", s.Name, s.CallerCIDR)
}

// SweepNotice says what the last sweep of a deleted environment proved.
func SweepNotice(s engine.Snapshot) string {
	notice := fmt.Sprintf("A last sweep of %s found nothing left", s.Region)
	if len(s.Untouched) > 0 {
		notice += " of zonedeck's"
	}
	if len(s.Unswept) == 0 {
		return notice + "." + untouched(s)
	}
	labels := make([]string, len(s.Unswept))
	for i, kind := range s.Unswept {
		labels[i] = kind.Label()
	}
	return fmt.Sprintf("%s, but was not allowed to look for any %s.", notice, text.Or(labels)) + untouched(s)
}

// Receipt is the account of a deleted environment.
type Receipt struct{ engine.Snapshot }

// Opening goes above the list of its Resources.
func (r Receipt) Opening() string { return "Deleted " + r.Name + ". " + SweepNotice(r.Snapshot) }

// Closing goes below that list.
func (r Receipt) Closing() string {
	return spared(r.Snapshot) + fmt.Sprintf("%s. Estimated cost: %s.", r.lived(), text.Bill(r.SoFar(r.Ended)))
}

// Brief is both in one line.
func (r Receipt) Brief() string {
	proof := "Nothing is left in AWS."
	if len(r.Borrowed) > 0 {
		proof = "Only the borrowed VPC is left, untouched."
	}
	if len(r.Unswept)+len(r.Untouched) > 0 {
		proof = SweepNotice(r.Snapshot)
	}
	cost := "its cost is unknown"
	if spent := r.SoFar(r.Ended); spent != nil {
		cost = "estimated cost " + text.Bill(spent)
	}
	return fmt.Sprintf("%s %s; %s.", proof, r.lived(), cost)
}

func (r Receipt) lived() string { return "It lived " + text.Span(r.Ended.Sub(r.Created)) }

package record

import (
	"cmp"
	"net"
	"slices"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
)

// SoftwareStep is the key of the step that installs on every node.
const SoftwareStep = "software"

// Installation is how far a node's software has come. It is replaced whole, never changed in place.
type Installation struct {
	// Proven is set once every check of the present plan has passed.
	Proven bool `json:"proven,omitempty"`
	// Progress is that of the node as a whole, such as its wait for sshd. Its Line is the log's last.
	Progress
	Parts []PartProgress `json:"parts,omitempty"` // those that have begun
}

// Progress is a state, and how it came about.
type Progress struct {
	State   software.State `json:"state,omitempty"`
	Started time.Time      `json:"started,omitzero"`
	At      time.Time      `json:"at,omitzero"`
	Line    string         `json:"line,omitempty"`
}

// PartProgress is that of one part on one node. Its Line is set only if it failed, and says why.
type PartProgress struct {
	Name software.PartName `json:"name"`
	Progress
}

// Part returns a part's progress, which has no state if it has not begun.
func (i Installation) Part(name software.PartName) Progress {
	for _, part := range i.Parts {
		if part.Name == name {
			return part.Progress
		}
	}
	return Progress{}
}

// Failed reports whether the last try failed on this node.
func (i Installation) Failed() bool {
	failed := func(part PartProgress) bool { return part.State == software.Failed }
	return i.State == software.Failed || slices.ContainsFunc(i.Parts, failed)
}

// LacksSoftware reports whether some live node has yet to prove the software that is planned.
func (r *Record) LacksSoftware() bool {
	unproven := func(n Node) bool { return !n.State.Ending() && !n.Software.Proven }
	return r.Plan.Software.NeedsSSH() && slices.ContainsFunc(r.Nodes, unproven)
}

// ControlPlane returns the live node that leads a kubeadm cluster, or nil.
func (r *Record) ControlPlane() *Node {
	name := r.Plan.Software.ControlPlaneNode()
	if i := slices.IndexFunc(r.Nodes, func(n Node) bool { return n.Name == name && !n.State.Ending() }); i >= 0 {
		return &r.Nodes[i]
	}
	return nil
}

// APIServer is the URL of a kubeadm cluster that this node leads: at its public address, or else its private one.
func (n Node) APIServer() string {
	return "https://" + net.JoinHostPort(cmp.Or(n.PublicIP, n.PrivateIP), strconv.Itoa(software.APIPort))
}

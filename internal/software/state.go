package software

// State is how a part, or a node as a whole, is doing. The scripts write these words.
type State string

// The states of a node as a whole, whose changes have no Part.
const (
	Connecting   State = "connecting"
	Booting      State = "booting" // waiting for cloud-init
	Reconnecting State = "reconnecting"
	Reconnected  State = "reconnected"
	Finished     State = "finished"
	Stopped      State = "stopped"
)

// The states of a part. Rebooting and Failed also come with no Part.
const (
	Checking   State = "checking" // what an earlier run installed
	Installing State = "installing"
	Rebooting  State = "rebooting"
	Waiting    State = "waiting" // for the control plane
	Joining    State = "joining"
	Done       State = "done"
	Kept       State = "kept"    // done by an earlier run, and still good
	Ignored    State = "ignored" // a script that failed, and may
	Failed     State = "failed"
)

// Passed reports whether the part is behind the node.
func (s State) Passed() bool { return s == Done || s == Kept || s == Ignored }

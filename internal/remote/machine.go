// Package remote reaches one node. A Route is the way there, and a Machine runs, copies and forwards along it.
package remote

import (
	"context"
	"fmt"
	"io"
)

// Dialer gives the Machine at the end of a route. It makes no connection: each of the Machine's calls makes its own.
type Dialer interface {
	Dial(Route) Machine
	// Check says what this computer lacks, if it cannot dial.
	Check() error
	// CheckSessions says what else it lacks, if it cannot go through Session Manager.
	CheckSessions() error
}

// Machine is one node, as its login user. Nothing on it prompts, and calls may overlap.
// Each call fails with a *ConnectError if the node is out of reach, and with the context's error when that ends.
type Machine interface {
	// Run gives a command line to the login shell. Any stream may be nil. A code other than 0 is an *ExitError.
	Run(ctx context.Context, command string, stdin io.Reader, stdout, stderr io.Writer) error
	// Copy moves files to or from the node.
	Copy(ctx context.Context, transfer Transfer) error
	// Forward holds a tunnel open until the context ends.
	Forward(ctx context.Context, tunnel Tunnel) error
}

// Direction is which way a Transfer goes.
type Direction int

// The directions.
const (
	Upload Direction = iota
	Download
)

// Transfer is a copy by the rules of cp: sources go into a target that is a folder, and a lone source otherwise
// becomes the target. A target that ends in / is a folder, and is made if need be.
//
// A remote path is plain text, with no globs or variables. It starts from the home folder unless it is absolute.
type Transfer struct {
	Direction Direction
	Sources   []string
	Target    string
	Recursive bool
	// Progress, if set, is called often, and never twice at once.
	Progress func(Progress)
}

// Progress is how far a Transfer has come.
type Progress struct {
	File  string // the one being copied
	Files int    // how many are whole
	// Bytes counts up to Total. A download learns the size of each source as it comes to it.
	Bytes, Total int64
}

// Tunnel leads from a port on this computer's loopback address to one on the node's.
type Tunnel struct {
	Local  int // 0 takes a free port
	Remote int
	// Listening, if set, is called once, when the local port takes connections.
	Listening func(local int)
}

// ConnectError means that ssh could not log in, or lost the connection. In the second case the command may have run.
// ssh cannot tell either from a command that exits with 255.
type ConnectError struct {
	Node   string
	Detail string // ssh's last words
	// Denied is set if sshd answered and refused the key, and NewHostKey if the node's key is not the one on file.
	Denied, NewHostKey bool
}

func (e *ConnectError) Error() string {
	return withDetail("cannot reach "+e.Node+" over ssh", e.Detail)
}

// ExitError means that the command ran and failed.
type ExitError struct {
	Node   string
	Code   int
	Detail string // the last lines of its stderr
}

func (e *ExitError) Error() string {
	return withDetail(fmt.Sprintf("the command on %s exited with %d", e.Node, e.Code), e.Detail)
}

func withDetail(message, detail string) string {
	if detail == "" {
		return message
	}
	return message + ": " + detail
}

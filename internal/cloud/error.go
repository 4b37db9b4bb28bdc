// Package cloud is the vocabulary that the engine and the provider share:
// resources, requests and the few kinds of failure that the engine acts on.
package cloud

import (
	"errors"
	"fmt"
)

// ErrorKind is what a failure means for the caller.
type ErrorKind int

// The kinds of failure. After every kind but Unanswered, the call had no effect.
const (
	Other         ErrorKind = iota
	Denied                  // IAM refused the call
	Expired                 // the credentials ran out, and reloading them did not help
	NoCredentials           // there are none, or AWS does not accept them
	Throttled
	Unreachable // the request was never sent
	Unanswered  // the request may or may not have taken effect
	NotFound    // also a resource that is too new to be used
	Exists
	InUse
	NoCapacity // this zone cannot take the launch; another might
	OverQuota
	TokenSpent // the client token belongs to a launch that differs or has ended
	// Silent means that AWS has answered nothing for longer than an outage is ridden out.
	// Other calls would fail at once too, so neither a retry nor a rollback is worth starting.
	Silent
	TypeRefused // no zone would take this launch; one of another type might be taken
	NotInZone   // this zone lacks a part of the network; another may have it
)

// Error is a failed call.
type Error struct {
	Kind    ErrorKind
	Action  string // as IAM names it, such as ec2:CreateVpc
	Code    string // AWS's error code, if it answered with one
	Message string
	// Advice is what to do about this very refusal, in whole sentences. It is empty where the kind says it all.
	Advice string
}

func (e *Error) Error() string {
	if e.Code == "" {
		return fmt.Sprintf("%s: %s", e.Action, e.Message)
	}
	return fmt.Sprintf("%s: %s (%s)", e.Action, e.Message, e.Code)
}

// KindOf returns the kind of the first Error in err's tree, or Other.
func KindOf(err error) ErrorKind {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Other
}

// AdviceOf returns the advice of the first Error in err's tree, if it has any.
func AdviceOf(err error) string {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Advice
	}
	return ""
}

// Package engine is zonedeck's core: the pre-flight, and the journalled graph of
// steps that creates, resumes and deletes an environment. Both front ends call it.
//
// Methods that act on an existing environment take a profile. Left empty, it
// means the default credentials or, failing those, the profile on the record.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// Engine is safe for concurrent use. Every exported field must be set.
type Engine struct {
	Connector cloud.Connector
	Store     record.Store
	KeysDir   string
	CacheDir  string
	Random    io.Reader // for IDs and keys

	underWay sync.Map // of Snapshot by ID, for the records that this process has made busy
}

// UnderWay lists the creates and deletes that this process is in the middle of, for a program that must leave at once.
func (e *Engine) UnderWay() (snapshots []Snapshot) {
	for _, s := range e.underWay.Range {
		snapshots = append(snapshots, s.(Snapshot))
	}
	return snapshots
}

// Target is where to look. Empty fields are filled from the environment and the shared configuration.
type Target struct{ Profile, Region string }

// Snapshot is an environment at one moment. It is the caller's own copy.
type Snapshot struct {
	record.Record
	Status record.Status
	Reason string // why it has that status, where that needs saying

	unrecorded bool // see run
}

// Observer is told of every change that an operation commits. It must not block. It may be nil.
type Observer func(Snapshot)

func snapshot(r *record.Record, owned bool) Snapshot {
	status, reason := r.Status(time.Now(), owned)
	return Snapshot{Record: r.Clone(), Status: status, Reason: reason}
}

// ErrNoRegion is inside the error of any call that needed a region and found none.
var ErrNoRegion = errors.New("no region is set: pass --region, set AWS_REGION, or give the profile one")

// Resolve fills in a target without using the network. The profile is filled in even with ErrNoRegion.
func (e *Engine) Resolve(ctx context.Context, t Target) (Target, error) {
	c, err := e.connect(ctx, t)
	if c == nil {
		return t, err
	}
	return Target{c.Profile(), c.Region()}, err
}

// Profiles lists the profiles that the user has configured.
func (e *Engine) Profiles() []string { return e.Connector.Profiles() }

// Permissions lists every IAM action that zonedeck may need.
func (e *Engine) Permissions() []cloud.Permission { return e.Connector.Permissions() }

func (e *Engine) connect(ctx context.Context, t Target) (Cloud, error) {
	c, err := e.Connector.Connect(ctx, t.Profile, t.Region)
	if err != nil {
		return nil, outcome.Wrap(Usage, err)
	}
	if c.Region() == "" {
		return c, outcome.Wrap(Usage, ErrNoRegion)
	}
	return c, nil
}

// connectTo reaches a record's own account and region, and no other. To save a
// round trip, read runs while the account is checked; it must write nothing.
func (e *Engine) connectTo(ctx context.Context, r *record.Record, profile string, read func(Cloud)) (Cloud, cloud.Identity, error) {
	try := func(profile string) (Cloud, cloud.Identity, error) {
		c, err := e.connect(ctx, Target{profile, r.Region})
		if err != nil {
			return nil, cloud.Identity{}, err
		}
		asking := start(ctx, c.Identity)
		if read != nil {
			read(c)
		}
		identity, err := asking.wait()
		if err != nil {
			return nil, identity, withAdvice(err, c.Profile())
		}
		if identity.Account != r.Account {
			return nil, identity, fmt.Errorf("%s is in account %s, but these credentials are for %s; nothing was changed. Choose that account's profile with --profile",
				r.Name, r.Account, identity.Account)
		}
		return c, identity, nil
	}
	c, identity, err := try(profile)
	if err != nil && profile == "" && r.Profile != "" && ctx.Err() == nil {
		if c, identity, recordedErr := try(r.Profile); outcome.Of(recordedErr) != Usage {
			return c, identity, recordedErr
		}
	}
	return c, identity, err
}

// load reads a record that must exist.
func (e *Engine) load(name string) (*record.Record, error) {
	r, err := e.Store.Get(name)
	if r != nil || err != nil {
		return r, err
	}
	records, _ := e.Store.List() // only for a suggestion
	var names []string
	for i := range records {
		if records[i].Phase != record.Deleted {
			names = append(names, records[i].Name)
		}
	}
	if near, ok := spec.Suggest(name, names); ok {
		return nil, errorf(Usage, "there is no environment named %q; did you mean %s?", name, near)
	}
	return nil, errorf(Usage, "there is no environment named %q; see zonedeck list, or zonedeck list --discover for those made elsewhere", name)
}

// claim locks an environment and reads its record.
func (e *Engine) claim(name string) (r *record.Record, unlock func(), err error) {
	if _, err = e.load(name); err != nil {
		return nil, nil, err
	}
	if unlock, err = e.Store.Lock(name); errors.Is(err, record.ErrLocked) {
		return nil, nil, fmt.Errorf("%s is %w by another zonedeck that is working on it; wait for that to finish, or stop it first", name, err)
	} else if err != nil {
		return nil, nil, err
	}
	if r, err = e.load(name); err != nil { // it may have changed before the lock was ours
		unlock()
		return nil, nil, err
	}
	return r, unlock, nil
}

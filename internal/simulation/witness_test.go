package simulation

import (
	"errors"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/record"
)

// witness watches each write as it reaches AWS, and knows which process sent it.
type witness struct {
	mu sync.Mutex
	// inUse is set, for good, once the machines may hold someone's work. wasReady is one cause of that.
	inUse, wasReady bool
	// home is the region that it was in use in.
	home string
	// doomed has what a delete, or a gc after the deadline, has tried to remove.
	doomed resources
	// agreed has the IDs of the machines that the user has let a scale destroy.
	agreed []string
	// writers has the processes that have written, in order.
	writers []*process
}

func (w *world) sawReady() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inUse, w.wasReady = true, true
	w.noteHome()
}

func (w *world) sawStart(p *process) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inUse = w.inUse || w.standsComplete()
	w.noteHome()
	w.judgeCollector(p)
}

func (w *world) sawEnd(end ending) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.judgeCollector(end.process)
	if end.verb == deletes && !errors.Is(end.err, record.ErrLocked) {
		end.on.condemned = true
	}
}

// standsComplete reports whether a create that was only ever killed has had
// all its machines running for so long that someone may have logged in.
func (w *world) standsComplete() bool {
	const timeToLogIn = 5*time.Minute + 10*time.Second // a killed process's last request may arrive late
	mayHaveTurnedBack := func(end ending) bool { return !end.killed || time.Since(end.ended) < timeToLogIn }
	if len(w.history) == 0 || slices.ContainsFunc(w.history, mayHaveTurnedBack) {
		return false
	}
	running := w.ours().where(func(res ec2sim.Resource) bool { return res.State == "running" })
	for _, pool := range w.env.Pools {
		if len(running.machinesOf(pool)) != pool.Count {
			return false
		}
	}
	for _, call := range slices.Backward(w.aws.Calls()) {
		if call.Outcome != ec2sim.OutcomeOK { // which may have begun a rollback
			return false
		}
		if call.Action == "RunInstances" && call.Write {
			break
		}
	}
	return true
}

// judgeCollector lets a gc remove the environment if every deadline in AWS has passed.
func (w *world) judgeCollector(p *process) {
	if p.verb != collects || p.collecting {
		return
	}
	dated := w.ours().where(func(res ec2sim.Resource) bool { return !going(res) && !deadlineOf(res).IsZero() })
	ahead := func(res ec2sim.Resource) bool { return deadlineOf(res).After(time.Now()) }
	if len(dated) > 0 && !slices.ContainsFunc(dated, ahead) {
		p.collecting, p.on.condemned = true, true
	}
}

func hasAnyPrefix(s string, prefixes ...string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(s, prefix) })
}

func removes(action string) bool {
	return hasAnyPrefix(action, "Terminate", "Delete", "Release", "Detach", "Disassociate", "Remove")
}

func aimsAt(params url.Values, id string) bool {
	for _, values := range params {
		if values[0] == id {
			return true
		}
	}
	return false
}

func (w *world) sawRequest(p *process, body string) {
	if !strings.HasPrefix(body, "Action=") || hasAnyPrefix(body, "Action=Describe", "Action=Get", "Action=List") {
		return
	}
	params, _ := url.ParseQuery(body)
	if params.Has("DryRun") {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.checkTakesTurns(p)
	w.checkBid(params)
	w.checkSparesBorrowed(params)
	if removes(params.Get("Action")) {
		w.checkRemoval(p, params)
	}
}

// checkTakesTurns holds that the writes of two commands on one computer never interleave.
// Only an extend may come between, so that a long repair cannot make the machines expire.
func (w *world) checkTakesTurns(p *process) {
	if p.verb == extends || p.dead() {
		return
	}
	at := slices.Index(w.writers, p)
	if at < 0 {
		w.writers = append(w.writers, p)
		return
	}
	for _, later := range w.writers[at+1:] {
		if later.on == p.on {
			w.t.Errorf("a %s wrote in the middle of a %s on the same computer", later.verb, p.verb)
		}
	}
}

// checkRemoval holds that, once the environment is in use, only delete and gc remove a machine or what it needs.
func (w *world) checkRemoval(p *process, params url.Values) {
	w.judgeCollector(p)
	asked := p.verb == deletes || p.collecting || p.verb == resumes && p.on.condemned
	ours := w.ours()
	for _, res := range ours {
		// A key pair is deleted by its name, which holds the environment's ID.
		named := res.Kind == string(cloud.KeyPair) && params.Has("KeyName") &&
			strings.HasSuffix(params.Get("KeyName"), res.Tags[cloud.TagID])
		switch {
		case !aimsAt(params, res.ID) && !named || w.doomed.has(res.ID) && asked:
		case slices.Contains(w.agreed, res.ID) && (p.verb == scales || p.verb == resumes):
		case asked:
			w.doomed = append(w.doomed, res)
		case p.verb != creates && p.verb != resumes:
			w.t.Errorf("a %s sent %s for %s", p.verb, params.Get("Action"), res.ID)
		case w.inUse && (res.Region == w.home || res.Region == "") && ours.need(res):
			w.t.Errorf("%s may have held someone's work, but a %s sent %s", res.ID, p.verb, params.Get("Action"))
		}
	}
}

// need reports whether the resource is a live machine, or something that one depends on.
func (all resources) need(res ec2sim.Resource) bool {
	switch cloud.Kind(res.Kind) {
	case cloud.Instance:
		return !going(res)
	case cloud.Subnet, cloud.NATGateway:
		inItsZone := func(machine ec2sim.Resource) bool { return machine.Zone == res.Zone }
		return slices.ContainsFunc(all.live(cloud.Instance), inItsZone)
	case cloud.VPC, cloud.InternetGateway, cloud.SecurityGroup, cloud.KeyPair, cloud.Role, cloud.InstanceProfile:
		return true
	default:
		return false
	}
}

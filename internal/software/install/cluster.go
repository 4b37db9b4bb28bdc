package install

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/zonedeck/zonedeck/internal/software"
	"github.com/zonedeck/zonedeck/internal/software/internal/wire"
	"github.com/zonedeck/zonedeck/internal/text"
)

// errNoControlPlane ends a worker's session. The control plane's own failure says why.
var errNoControlPlane = errors.New("the control plane did not come up")

const (
	// requestLimit bounds a short request, with its retries. It lets a control plane reboot.
	requestLimit = 5 * time.Minute
	// ticketReuse is how long workers share a token, so that many of them do not swamp the control plane's sshd.
	ticketReuse = 5 * time.Minute
)

// A ticket lets a worker join. It is a secret: it lives in memory, and travels on stdin and stdout.
type ticket struct {
	Endpoint, Token, Authority string
}

var joinCommand = regexp.MustCompile(`kubeadm join ([0-9.]+:\d+) --token ([a-z0-9]{6}\.[a-z0-9]{16}) ` +
	`--discovery-token-ca-cert-hash (sha256:[0-9a-f]{64})`)

// A cluster carries tickets from the control plane to the workers.
type cluster struct {
	job  *job
	lead Node

	once    sync.Once
	settled chan struct{} // closed when the control plane serves, or never will
	absent  error

	turn   chan struct{} // a lock on the next two, which a context can give up on
	ticket ticket
	issued time.Time
}

func newCluster(j *job) (*cluster, error) {
	i := slices.IndexFunc(j.nodes, j.leads)
	if i < 0 {
		return nil, fmt.Errorf("the cluster's control plane, %s, is not running", j.plan.ControlPlaneNode())
	}
	c := &cluster{job: j, lead: j.nodes[i], settled: make(chan struct{}), turn: make(chan struct{}, 1)}
	if c.lead.Settled {
		c.settle(nil)
	}
	return c, nil
}

// settle says that the control plane serves, or why it will not. Only the first call counts.
func (c *cluster) settle(absent error) {
	c.once.Do(func() {
		c.absent = absent
		close(c.settled)
	})
}

func (c *cluster) ask(ctx context.Context, verb wire.Verb, args ...string) (string, error) {
	return insist(ctx, c.job.Patience.Times(requestLimit), c.lead, request{verb: verb, args: args})
}

func (c *cluster) failure(ctx context.Context, what string, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	reason := what + ": " + text.Line(err.Error())
	c.job.report(Change{
		Node:    c.lead.Name,
		Part:    software.KubernetesPart,
		State:   software.Failed,
		Started: time.Now(),
		At:      time.Now(),
		Line:    reason,
	})
	return &Failure{Node: c.lead.Name, Part: software.KubernetesPart, Reason: reason}
}

// handOver waits for the control plane, and gives a waiting worker what it needs to join.
func (c *cluster) handOver(ctx context.Context, worker Node) error {
	select {
	case <-c.settled:
	case <-ctx.Done():
		return ctx.Err()
	}
	if c.absent != nil {
		return c.absent
	}
	t, err := c.freshTicket(ctx)
	if err != nil {
		return fmt.Errorf("%s gave no join token: %w", c.lead.Name, err)
	}
	join := request{verb: wire.Join, stdin: c.job.joinConfig(worker, t)}
	if _, err := insist(ctx, c.job.Patience.Times(requestLimit), worker, join); err != nil {
		return fmt.Errorf("the join token could not be handed over: %w", err)
	}
	return nil
}

func (c *cluster) freshTicket(ctx context.Context) (ticket, error) {
	select {
	case c.turn <- struct{}{}:
		defer func() { <-c.turn }()
	case <-ctx.Done():
		return ticket{}, ctx.Err()
	}
	if time.Since(c.issued) < ticketReuse {
		return c.ticket, nil
	}
	life := ticketReuse + c.job.Patience.Times(requestLimit+time.Duration(c.job.plan.Kubernetes.JoinTimeout))
	answer, err := c.ask(ctx, wire.Admit, c.predecessors(), life.Round(time.Second).String())
	if err != nil {
		return ticket{}, err
	}
	match := joinCommand.FindStringSubmatch(answer)
	if match == nil {
		return ticket{}, errors.New("its answer was not a join command") // and may hold a token, so it is not shown
	}
	c.ticket = ticket{Endpoint: match[1], Token: match[2], Authority: match[3]}
	c.issued = time.Now()
	return c.ticket, nil
}

// predecessors selects the Nodes that have the name of one of the job's machines, and stand for another machine.
func (c *cluster) predecessors() string {
	var names, ids []string
	for _, node := range c.job.nodes {
		names = append(names, NodeName(node.Name))
		ids = append(ids, node.ID)
	}
	return fmt.Sprintf("kubernetes.io/hostname in (%s),%s,%[2]s notin (%s)",
		strings.Join(names, ","), machineLabel, strings.Join(ids, ","))
}

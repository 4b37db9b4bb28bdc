package simulation

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/provider"
)

// mishap is what befalls a process at one of its calls.
type mishap int

const (
	nothing mishap = iota
	killedBeforeCall
	killedBeforeReply
	killedAfterCommit // once it has stored what the reply told it
	signalled
	credentialsExpire
	mishaps
)

func (m mishap) String() string {
	return [...]string{"undisturbed", "killed before call", "killed before reply", "killed after the commit that follows call", "signalled at call", "credentials expire at call"}[m]
}

// fate is a mishap, and the call, counted from 1, at which it strikes.
type fate struct {
	mishap mishap
	call   int
}

// process is one run of zonedeck. It is also that run's network, where its fate is carried out.
type process struct {
	world  *world
	fate   fate
	signal context.CancelFunc
	died   chan struct{}
	die    func()

	calls       atomic.Int64
	dieOnCommit atomic.Bool
}

func (p *process) dead() bool {
	select {
	case <-p.died:
		return true
	default:
		return false
	}
}

func (p *process) committed() {
	if p.dieOnCommit.Load() {
		p.die()
	}
}

// ending is how a process ended.
type ending struct {
	killed bool
	err    error
	calls  int
}

func (e ending) is(code outcome.Code) bool {
	return !e.killed && outcome.Of(e.err) == code
}

// run starts a process on a computer, and returns when it ends or is killed. The
// requests of a killed one may still be on their way when the next one starts.
func (w *world) run(d *disk, f fate, command func(context.Context, *engine.Engine) error) ending {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p := &process{world: w, fate: f, signal: cancel, died: make(chan struct{})}
	p.die = sync.OnceFunc(func() { close(p.died) })
	var seed [32]byte
	copy(seed[:], fmt.Sprint(w.random.Uint64()))
	e := &engine.Engine{
		Connector: provider.Through(p, region, nil), Store: store{d, p}, Random: rand.NewChaCha8(seed),
		KeysDir: filepath.Join(d.dir, "keys"), CacheDir: filepath.Join(d.dir, "cache"),
	}
	result := make(chan error, 1)
	w.processes.Go(func() { result <- command(ctx, e) })
	defer w.aws.Set(func(c *ec2sim.Conditions) { c.Expired = false })
	var err error
	select {
	case err = <-result:
	case <-p.died:
	}
	return ending{killed: p.dead(), err: err, calls: int(p.calls.Load())}
}

// RoundTrip gives each request a time of arrival that depends only on the seed
// and the request, so that the order of concurrent calls is not the scheduler's choice.
func (p *process) RoundTrip(request *http.Request) (*http.Response, error) {
	if p.dead() {
		return silence(), nil
	}
	var body []byte
	if request.Body != nil {
		body, _ = io.ReadAll(request.Body)
	}
	network := p.world.luck(string(body))
	travel := func() { time.Sleep(time.Millisecond + time.Duration(network.Int64N(int64(p.world.latency)))) }

	travel()
	struck := nothing
	if !p.dead() && int(p.calls.Add(1)) == p.fate.call {
		struck = p.fate.mishap
	}
	switch struck {
	case killedBeforeCall:
		p.die()
		return silence(), nil
	case signalled:
		p.signal()
	case credentialsExpire:
		p.world.aws.Set(func(c *ec2sim.Conditions) { c.Expired = true })
	default:
	}
	arrived := request.Clone(context.Background())
	arrived.Body = io.NopCloser(bytes.NewReader(body))
	reply, err := p.world.aws.RoundTrip(arrived)
	if struck == killedBeforeReply {
		p.die()
	}
	travel()
	if struck == killedAfterCommit {
		p.dieOnCommit.Store(true)
	}
	return reply, err
}

// silence is what a dead process hears. It is a final refusal, so that its goroutines end soon.
func silence() *http.Response {
	const refusal = "<Response><Errors><Error><Code>Dead</Code></Error></Errors></Response>"
	return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(refusal))}
}

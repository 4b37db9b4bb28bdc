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
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/remote"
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
	return [...]string{
		"undisturbed", "killed before call", "killed before reply", "killed after the commit that follows call",
		"signalled at call", "credentials expire at call",
	}[m]
}

// fate is a mishap, and the call, counted from 1, at which it strikes.
type fate struct {
	mishap mishap
	call   int
	// action, if set, is the only one whose calls count.
	action string
	// inInstall, if set, makes it strike that long after the first command on a machine instead.
	inInstall time.Duration
}

// job is a command that the user is about to run, after a delay.
type job struct {
	command
	on    *computer
	fate  fate
	delay time.Duration
}

// process is one run of zonedeck. It is also that run's network, where its fate is carried out.
type process struct {
	job
	world  *world
	engine *engine.Engine
	signal context.CancelFunc
	died   chan struct{}
	die    func()

	calls       atomic.Int64
	dieOnCommit atomic.Bool
	installing  sync.Once
	// collecting is set, by the witness, once a gc has the right to remove the environment.
	collecting bool
}

func (w *world) newProcess(j job) *process {
	p := &process{job: j, world: w, died: make(chan struct{})}
	p.die = sync.OnceFunc(func() { close(p.died) })
	var seed [32]byte
	copy(seed[:], fmt.Sprint(w.random.Uint64()))
	p.engine = &engine.Engine{
		Connector: provider.Through(p, region, nil), Store: store{j.on.disk, p}, Random: rand.NewChaCha8(seed),
		KeysDir: filepath.Join(j.on.dir, "keys"), CacheDir: filepath.Join(j.on.dir, "cache"),
		LogsDir: filepath.Join(j.on.dir, "logs"), Dialer: remote.Fake{Handle: p.runOnMachine},
	}
	return p
}

func (p *process) dead() bool {
	select {
	case <-p.died:
		return true
	default:
		return false
	}
}

func (p *process) committed(r *record.Record) {
	if !p.dead() && r.Phase == record.Ready {
		p.world.sawReady()
	}
	if p.dieOnCommit.Load() {
		p.die()
	}
}

// ending is how a process ended.
type ending struct {
	*process
	began, ended time.Time
	killed       bool
	told         engine.Snapshot
	err          error
	left         resources // what the simulator held at that moment
}

func (e ending) is(code outcome.Code) bool { return !e.killed && outcome.Of(e.err) == code }

func (e ending) succeeded() bool { return !e.killed && e.err == nil }

// run starts a process for each job, and returns when all have ended or been killed. The
// requests of a killed one may still be on their way when the next one starts.
func (w *world) run(jobs ...job) []ending {
	endings := make([]ending, len(jobs))
	var running sync.WaitGroup
	for i, j := range jobs {
		p := w.newProcess(j)
		running.Go(func() { endings[i] = p.live() })
	}
	running.Wait()
	return endings
}

func (p *process) live() ending {
	time.Sleep(p.delay)
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	p.signal = cancel
	began := time.Now()
	p.world.sawStart(p)
	result := make(chan ending, 1)
	p.world.processes.Go(func() {
		told, err := p.do(ctx, p.engine)
		result <- ending{told: told, err: err}
	})
	var end ending
	select {
	case end = <-result:
	case <-p.died:
	}
	if p.dead() {
		end = ending{killed: true}
	}
	end.process, end.began, end.ended, end.left = p, began, time.Now(), p.world.ours()
	p.world.sawEnd(end)
	if p.fate.mishap == credentialsExpire {
		p.world.aws.Set(func(c *ec2sim.Conditions) { c.Expired = false })
	}
	return end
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
	counts := p.fate.action == "" || bytes.HasPrefix(body, []byte("Action="+p.fate.action+"&"))
	if counts && !p.dead() && int(p.calls.Add(1)) == p.fate.call {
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
	p.world.sawRequest(p, string(body))
	arrived := request.WithContext(context.Background())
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
	body := io.NopCloser(strings.NewReader(refusal))
	return &http.Response{StatusCode: http.StatusBadRequest, Header: http.Header{}, Body: body}
}

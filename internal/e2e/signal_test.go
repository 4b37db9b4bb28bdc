package e2e

import (
	"os"
	"os/signal"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
)

const createLab = "zonedeck create --name lab --type m5.large --count 2 --yes"

// stuckCreate starts a create whose machines never finish booting, and returns once they are launched.
func (r *rig) stuckCreate() *process {
	r.t.Helper()
	r.sim.Set(func(c *ec2sim.Conditions) { c.Boot = time.Hour })
	p := r.start(createLab)
	p.says("starting in us-west-2a")
	return p
}

func TestASignalRollsBack(t *testing.T) {
	t.Parallel()
	// Children would inherit an ignored SIGHUP if these tests ran under nohup, but not a handled one.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	for _, s := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(s.String(), func(t *testing.T) {
			r := newRig(t)
			p := r.stuckCreate()
			r.wantLab("creating") // as another process sees it
			p.signal(s)
			p.exits(130)
			r.wantNothingLeft()
			if out := p.stdout.String(); out != "" {
				t.Errorf("there is no result, yet stdout has:\n%s", out)
			}
		})
	}
}

func TestNohupOutlivesTheTerminal(t *testing.T) {
	r := newRig(t)
	hangUp := make(chan *process, 1)
	intercept(r.sim, "RunInstances", ec2sim.Fault{After: func() { (<-hangUp).signal(syscall.SIGHUP) }})
	r.sim.Set(func(c *ec2sim.Conditions) { c.Boot = time.Second })
	p := r.start("nohup " + createLab)
	hangUp <- p
	p.exits(0)
	r.wantCount("instance", 2)
}

func TestAReaderThatLeavesDoesNotStopACreate(t *testing.T) {
	r := newRig(t)
	r.run(createLab + " 2>&1 | true")
	r.wantLab("ready")
}

func TestASecondSignalLeavesAtOnce(t *testing.T) {
	r := newRig(t)
	p := r.stuckCreate()
	// The rollback gets no answer, so only the second signal can end it.
	intercept(r.sim, "TerminateInstances", ec2sim.Fault{Delay: time.Hour})
	p.signal(syscall.SIGINT)
	p.says("Interrupt again")
	p.signal(syscall.SIGINT)
	p.exits(5)
	for _, res := range r.sim.Instances() {
		p.says(res.ID)
	}
	r.wantCount("instance", 2)
	r.wantLab("interrupted")

	_, advice, _ := strings.Cut(p.stderr.String(), "Finish it with: ")
	mend(r.sim)
	r.run(strings.TrimSpace(advice) + " --yes")
	r.wantNothingLeft()
}

// killedAt runs a command, and kills it once AWS has applied an action but before the reply.
func (r *rig) killedAt(action, line string) {
	r.t.Helper()
	victim := make(chan *process, 1)
	intercept(r.sim, action, ec2sim.Fault{LoseReply: true, After: func() { (<-victim).signal(syscall.SIGKILL) }})
	p := r.start(line)
	victim <- p
	p.exits(-1)
	mend(r.sim)
}

func TestResumeFinishesWhatAKillCutShort(t *testing.T) {
	r := newRig(t)
	r.killedAt("RunInstances", createLab)
	r.wantLab("interrupted")
	r.run("zonedeck resume lab")
	r.wantLab("ready")
	r.wantCount("vpc", 1)
	r.wantCount("instance", 2)

	r.killedAt("DeleteSubnet", "zonedeck delete lab --yes")
	r.wantLab("interrupted")
	r.run("zonedeck resume lab")
	r.wantLab("")
	r.wantNothingLeft()
}

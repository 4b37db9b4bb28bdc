package simulation

import (
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/spec"
)

// chooseCompany gives a quarter of the seeds a borrowed VPC, and a fifth Session Manager.
func (w *world) chooseCompany() {
	if w.seed%4 == 1 {
		w.borrow(ec2sim.Company{
			Public: pick(w, zones, zones[:2], zones[1:]), Private: pick(w, zones, zones[1:3]),
			Owner: pick(w, "", "210987654321"),
		})
	}
	if w.seed%5 == 1 {
		w.env.SSH.Via = spec.ViaSSM
	}
}

func (w *world) borrow(company ec2sim.Company) {
	ids := w.aws.AddCompany(region, company)
	w.borrowed = ids.All
	w.env.Network = w.env.Network.In(ids.VPC)
	w.env.Network.SecurityGroups = []string{ids.Group}
}

// checkSparesBorrowed holds that no write is aimed at anything borrowed. Only those that make something in it name it.
func (w *world) checkSparesBorrowed(params url.Values) {
	action := params.Get("Action")
	if action == "RunInstances" || action == "CreateSecurityGroup" {
		return
	}
	if i := slices.IndexFunc(w.borrowed, func(id string) bool { return aimsAt(params, id) }); i >= 0 {
		w.t.Errorf("%s was aimed at the borrowed %s", action, w.borrowed[i])
	}
}

// adjustForCompany changes how many of each kind a ready environment must have.
func (w *world) adjustForCompany(want map[cloud.Kind]int) map[cloud.Kind]int {
	if w.env.Network.Borrowed() {
		want[cloud.VPC], want[cloud.InternetGateway], want[cloud.Subnet], want[cloud.RouteTable] = 0, 0, 0, 0
	}
	if w.env.SSH.Via == spec.ViaSSM {
		want[cloud.Role], want[cloud.InstanceProfile] = 1, 1
	}
	return want
}

// prepareCompany sets up Session Manager in a borrowed VPC, with a slow IAM and a failover.
func (w *world) prepareCompany() command {
	w.addNeighbours(false)
	w.env = spec.Environment{
		Name: name, Placement: spec.Placement{Strategy: spec.Single}, SSH: spec.SSH{Via: spec.ViaSSM},
		Pools: []spec.Pool{{Name: "gpu", Count: 1, InstanceTypes: []string{"g5g.xlarge"}}},
	}
	w.borrow(ec2sim.Company{Public: zones})
	w.aws.Set(func(c *ec2sim.Conditions) {
		c.Lag, c.ProfileLag = 300*time.Millisecond, 500*time.Millisecond
		c.Full = []ec2sim.Pool{{Zone: zones[0], Type: "g5g.xlarge"}}
	})
	return create(w.env, engine.CreateOptions{})
}

func TestKilledInACompanysAccount(t *testing.T) {
	var createCalls, deleteCalls []ec2sim.Call
	simulate(t, 1, func(w *world) {
		w.act(fate{}, w.prepareCompany())
		createCalls = w.aws.Calls()
		w.act(fate{}, remove)
		deleteCalls = w.aws.Calls()[len(createCalls):]
	})
	atEachWrite(t, "create", createCalls, 0, func(w *world, f fate) {
		w.kill(f, w.prepareCompany())
		if (f.call+int(f.mishap))%2 == 0 { // the others go straight to the delete
			w.resumeUntil(record.Ready)
		}
	})
	atEachWrite(t, "delete", deleteCalls, 0, func(w *world, f fate) {
		w.act(fate{}, w.prepareCompany())
		w.kill(f, remove)
	})
}

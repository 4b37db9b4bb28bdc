package root_test

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/ec2sim"
	"github.com/zonedeck/zonedeck/internal/remote"
)

func oneMachine(name, pool string) string {
	return fmt.Sprintf("name: %s\npools: [{name: w, instanceTypes: [%s]}]", name, pool)
}

// onList opens the list of some environments.
func (d *driver) onList(yamls ...string) {
	for _, yaml := range yamls {
		d.build(d.core, yaml)
	}
	d.open()
	d.press("2")
}

func (d *driver) inOrder(first, second string) {
	d.Helper()
	if a, b := strings.Index(d.screen(), first), strings.Index(d.screen(), second); a < 0 || a > b {
		d.Fatalf("%q does not come before %q:\n%s", first, second, d.screen())
	}
}

func TestSortFilterMarkAndRunAgain(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.onList(oneMachine("finetune-llama-70b-run-01", "m5.large"),
			oneMachine("finetune-llama-70b-run-02", "g5.xlarge"),
			oneMachine("kept", "m5.large"))
		d.inOrder("run-01", "run-02")
		d.press("o")
		d.inOrder("run-02", "run-01")
		d.press("/", "kept", "enter")
		d.shows("$0.11 an hour")
		d.press("esc", "g", "space", "space", "D")
		d.shows("Delete 2 environments?")
		d.press("delete 2", "enter")
		d.shows("Environments (1)", "kept")
		d.pass(time.Minute)
		d.press("H", "/", "g5", "enter")
		d.shows("History", "run-02", "in all")
		d.lacks("run-01")
		d.press("enter")
		d.shows("Review", "g5.xlarge", "Network")
	})
}

func TestScaleAndExpireFromTheList(t *testing.T) {
	scenario(t, slowBoot, func(d *driver) {
		d.onList(oneMachine("lab", "m5.large"))
		d.press("+", "3", "enter")
		d.shows("from 1 to 3 machines", "about $0.22")
		d.press("enter")
		d.shows("Ready in")
		d.press("esc", "-", "2", "enter")
		d.shows("destroys w-3")
		d.press("lab", "enter")
		d.shows("lab now has 2 machines")
		d.press("e", "90m", "enter", "down", "enter")
		d.shows("now expires in 1h", "will stop rather than")
	})
}

func TestFilesATunnelAndACommandOnEveryNode(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		folder := d.TempDir()
		d.core.Dialer = remote.Fake{Disks: folder, Handle: func(_ context.Context, call remote.Call) error {
			_, err := fmt.Fprintln(call.Stdout, "ran", call.Command)
			return err
		}}
		if err := os.WriteFile(folder+"/f", []byte("text"), 0o600); err != nil {
			d.Fatal(err)
		}
		d.onList(oneMachine("lab", "m5.large"))
		d.press("c", "enter", folder+"/f", "enter", "enter")
		d.shows("Copied 1 file (4 B) to w-1")
		d.press("c", "down", "enter", "nothing", "enter", "enter")
		d.shows("nothing does not exist")
		d.press("esc", "x", "uptime", "enter")
		d.shows("w-1: ran uptime")
		d.press("esc", "t", "9999:8888", "enter")
		d.shows("Tunnel   http://localhost:9999", "⇄")
		d.press("t", "down", "down", "enter")
		d.shows("Closed the tunnel")
		d.lacks("localhost")
	})
}

func TestDiscoveryPricesAndDeletesAColleagues(t *testing.T) {
	scenario(t, ec2sim.Conditions{User: "ana"}, func(d *driver) {
		d.build(d.core, oneMachine("theirs", "m5.large"))
		if err := d.core.Forget("theirs"); err != nil {
			d.Fatal(err)
		}
		d.sim.Set(func(c *ec2sim.Conditions) { c.User = "me" })
		d.onList()
		d.press("f")
		d.shows("theirs", "ana", "$0.10 an hour")
		d.press("D")
		d.shows("the work of ana")
		d.press("theirs", "enter")
		d.shows("is deleted")
		d.nothingIsLeft()
	})
}

func TestWhatAKeyCannotDoIsSaidOnce(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.onList("name: lab\nttl: 10m\npools: [{instanceTypes: [m5.large], capacityType: spot}]")
		d.lacks("z stop")
		d.press("z")
		d.shows("cannot stop")
		d.pass(time.Hour)
		d.start(d.model.GoTo("us-east-1"))
		d.press("2", "X")
		d.shows("lab in us-west-2", "w, then X")
	})
}

func TestTheFormPricesEachPoolAndStartsWithADriver(t *testing.T) {
	scenario(t, ec2sim.Conditions{}, func(d *driver) {
		d.open()
		d.press("/", "g5.xlarge", "enter", "space", "/", "ctrl+u", "m5.large", "enter", "space", "c")
		d.shows("2 machines", "‹ gpu ›")
		before := regexp.MustCompile(`about \S+`).FindString(d.screen())
		d.press("down", "3", "right", "300")
		d.shows("4 machines", "about $")
		d.lacks(before + " an hour")
		d.press("enter")
		d.resize(160, 45)
		d.shows("3 × g5.xlarge", "1 × m5.large", "300 GiB")
		d.lacks("no NVIDIA driver")
	})
}

func TestAdviceNamesNoFlag(t *testing.T) {
	scenario(t, ec2sim.Conditions{Full: full("2a", "2b", "2c")}, func(d *driver) {
		d.open(d.file(lab))
		d.resize(160, 45)
		d.press("c")
		d.shows("Network")
		d.press("enter")
		d.shows("What may work instead", "If full")
		d.lacks(" --")
	})
}

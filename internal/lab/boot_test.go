//go:build boot

package lab

import (
	"fmt"
	"testing"
	"time"
)

// TestBoot covers a machine with no software: its key, the user's data, files, tunnels and the ttl.
func TestBoot(t *testing.T) {
	c := newComputer(t, plainGuest)
	c.run("zonedeck create -f boot.yaml --yes")
	c.awaitBoot()

	c.step("user data runs beside the ttl's script", func(c *computer) {
		c.want(onGuest("cat /srv/runs /srv/greeting"), "ran\ngrüß dich, $USER")
	})
	c.step("the guest has no way out", func(c *computer) {
		// The address is QEMU's own for the host, and 7 is curl's "failed to connect".
		c.want(onGuest("curl -s -m 60 172.30.0.2:"+c.awsPort+"; echo $?"), "7")
	})
	c.step("cp goes both ways", func(c *computer) { c.copyThereAndBack("lab") })
	c.step("a tunnel reaches the guest's loopback", func(c *computer) { c.useTunnel("main-1") })
	c.step("extend is heard", func(c *computer) {
		c.wantDeadline(c.describe().Expires)
		c.run("zonedeck extend lab 1h")
		c.awaitOnGuest(fmt.Sprintf("grep -qx %d %s", c.describe().Expires.Unix(), deadline))
	})
	c.step("a stop and a start keep the extension, and run no user data", func(c *computer) {
		c.run("zonedeck stop lab")
		c.wantStatus("stopped")
		c.awaitPowerOff()
		c.run("zonedeck start lab")
		c.awaitBoot()
		c.want(onGuest("cat /srv/runs"), "ran")
		c.wantDeadline(c.describe().Expires)
	})
	c.step("the machine ends itself at a sooner deadline", func(c *computer) { c.expire("terminated") })
	c.deleteAll()
}

// expire sets a near deadline, and checks what the machine then makes of itself.
func (c *computer) expire(want string) {
	c.run("zonedeck expire lab 1m --yes")
	end := c.describe().Expires
	c.awaitPowerOff()
	if early := time.Until(end); early > 0 {
		c.t.Errorf("it powered off %s before its deadline", early)
	}
	if state := c.account.instances()[0].State; state != want {
		c.t.Errorf("the instance is %s, want it %s", state, want)
	}
}

const deadline = "/var/lib/zonedeck/deadline-*"

func (c *computer) wantDeadline(want time.Time) {
	c.t.Helper()
	c.want(onGuest("cat "+deadline), fmt.Sprint(want.Unix()))
}

func (c *computer) awaitBoot() {
	c.t.Helper()
	c.await("a login", func() bool { return c.command(onGuest("true")).Run() == nil })
	c.awaitOnGuest("test -e /run/cloud-init/result.json")
	c.want(onGuest("grep errors /run/cloud-init/result.json"), `"errors": []`)
}

func (c *computer) awaitPowerOff() {
	c.t.Helper()
	c.await("every guest to be off", func() bool { return c.rack.running() == 0 })
}

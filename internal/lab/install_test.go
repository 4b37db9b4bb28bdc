//go:build boot

package lab

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const story = `user data
pre-install as admin in /home/admin
post-runtime in a container
post-install with it's "not" ` + "`run`"

// TestInstall takes one machine through the driver, Docker, the toolkit and scripts, and gets in the way twice.
func TestInstall(t *testing.T) {
	c := newComputer(t, plainGuest)
	c.run("zonedeck plan -f install.yaml") // create's own refusal would look like a slow boot

	c.step("the machine goes on after kill -9", func(c *computer) {
		create := c.start("zonedeck create -f install.yaml --yes --keep-on-failure")
		c.awaitBoot()
		c.awaitInLog("at the gate")
		check(create.Process.Kill())
		_ = create.Wait() // it was killed
		c.wantStatus("interrupted")
		c.run(onGuest("touch open"))
		c.awaitInLog("docker-ce is half configured")
	})
	c.step("resume outlasts a reboot in the middle of apt", func(c *computer) {
		before := c.run(onGuest("cat /proc/sys/kernel/random/boot_id"))
		resume := c.start("zonedeck resume lab --keep-on-failure")
		c.awaitOnGuest("pgrep -x tail") // it follows the log
		c.run(onGuest("sudo systemd-run --on-active 10 systemctl reboot"))
		if err := resume.Wait(); err != nil {
			c.t.Fatal(err)
		}
		c.wantStatus("ready")
		if c.run(onGuest("cat /proc/sys/kernel/random/boot_id")) == before {
			c.t.Error("the machine has not rebooted")
		}
		c.want(onGuest("sudo dpkg --audit"), "")
	})
	c.step("each script ran once, in its turn, as the login user", func(c *computer) {
		c.want(onGuest("cat /srv/story"), story)
	})
	c.step("the driver is of its branch, and containers start through the toolkit", func(c *computer) {
		c.want(onGuest("nvidia-smi --query-gpu=driver_version"), "595.91.07")
		c.want(onGuest("sudo rm -f /run/nvidia-runtime-used && "+
			"docker run --rm --network none --device nvidia.com/gpu=all busybox sh -c 'echo $GPUS' && "+
			"ls /run/nvidia-runtime-used"), "all\n/run/nvidia-runtime-used")
	})
	c.step("provision does only what is new, and says what failed", func(c *computer) {
		file := must(os.ReadFile(filepath.Join(c.dir, "install.yaml")))
		c.write("more.yaml", string(file)+"    - {name: broken, run: 'echo no such bucket; exit 7'}\n")
		said := c.run("zonedeck provision lab -f more.yaml 2>&1 || echo exit code $?")
		for _, want := range []string{"main-1", "broken", "no such bucket", "exit code 5"} {
			if !strings.Contains(said, want) {
				c.t.Errorf("%q is not in:\n%s", want, said)
			}
		}
		c.want(onGuest("cat /srv/story"), story)
		c.want("zonedeck logs lab | grep -c 'Unpacking nvidia-open'", "1")
	})
	c.step("a machine with no ttl is given one, and stops itself", func(c *computer) { c.expire("stopped") })
	c.deleteAll()
}

func (c *computer) awaitInLog(line string) {
	c.t.Helper()
	c.awaitOnGuest("grep -qs '^" + line + "' /var/log/zonedeck-install.log")
}

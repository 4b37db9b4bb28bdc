//go:build boot

package lab

import (
	"fmt"
	"strings"
)

// copyThereAndBack takes NAME or NAME/NODE.
func (c *computer) copyThereAndBack(node string) {
	c.t.Helper()
	c.run(`mkdir -p out/deep && head -c 3M /dev/urandom >"out/it's a \$file" && install /dev/null out/deep/program`)
	c.run("zonedeck cp -r out " + node + ":there")
	c.run("zonedeck cp -r " + node + ":there back")
	c.run("diff -r out back && test -x back/deep/program")
}

func (c *computer) useTunnel(node string) {
	c.t.Helper()
	port := freePort()
	const server = "echo from the guest | nc -N -l 127.0.0.1 8888"
	tunnel := c.start(fmt.Sprintf("zonedeck ssh lab %s -L %d:8888 -- '%s'", node, port, server))
	c.await("an answer through the tunnel", func() bool {
		answer, _ := c.command(fmt.Sprintf("socat -u TCP:127.0.0.1:%d -", port)).Output() // it fails until ssh is in
		return strings.TrimSpace(string(answer)) == "from the guest"
	})
	if err := tunnel.Wait(); err != nil {
		c.t.Error(err)
	}
}

//go:build boot

package lab

import (
	"strconv"
	"testing"
	"time"
)

// BenchmarkOverhead compares what provision spends around a script, on a new machine, with what plain ssh does.
// The script times itself, so that its own variation, which is large under emulation, stays out of the difference.
func BenchmarkOverhead(b *testing.B) {
	var script, byHand, byZonedeck time.Duration
	for b.Loop() {
		c := newComputer(b, plainGuest)
		c.run("zonedeck create --name lab --type t3.medium --os debian-13 --yes")
		c.awaitBoot()
		c.run("zonedeck export lab --format ssh-config >>ssh_config")
		c.write("script.yaml", "software: {scripts: [{name: docker, file: docker.sh}]}")

		own, around := c.timeScript("zonedeck provision lab -f script.yaml")
		script += own
		byZonedeck += around
		_, around = c.timeScript(`ssh lab "$(cat docker.sh)"`)
		byHand += around
		c.deleteAll()
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(script.Seconds()/float64(b.N), "script-s")
	b.ReportMetric(byHand.Seconds()/float64(b.N), "ssh-s")
	b.ReportMetric(byZonedeck.Seconds()/float64(b.N), "zonedeck-s")
	b.ReportMetric(100*(byZonedeck-byHand).Seconds()/(script+byHand).Seconds(), "%added")
}

// timeScript splits the time that a line takes to run docker.sh into the script's own and the rest.
func (c *computer) timeScript(line string) (own, around time.Duration) {
	began := time.Now()
	c.run(line)
	whole := time.Since(began)
	own = time.Duration(must(strconv.Atoi(c.run(onGuest("cat took"))))) * time.Millisecond
	return own, whole - own
}

//go:build boot

package lab

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// These addresses exist only inside QEMU. testdata/image has them too.
const (
	hostNetwork  = "172.30.0.0/24"
	guestAddress = "172.30.0.15"
	webAddress   = "172.30.0.100"
)

// kernelArguments turn off what is dear to emulate and that zonedeck cannot notice.
var kernelArguments = []string{
	"root=/dev/nvme0n1", "rw", "rootwait", "console=ttyS0", "quiet",
	"mitigations=off", "nokaslr", "norandmaps", "init_on_alloc=0", "randomize_kstack_offset=off", "audit=0",
	"cryptomgr.notests", "no_timer_check", "tsc=reliable", "nowatchdog", "lsm=capability",
	"i8042.nokbd", "i8042.noaux", // so that the power button is the only input device
	"ds=nocloud;s=http://" + webAddress + "/seed/",
}

// A model is the kind of guest that a case uses.
type model struct {
	cpus      int // the most that a guest gets: a second one slows the first
	arguments []string
}

var (
	plainGuest = model{cpus: 1}
	// Kubernetes has timeouts that nothing can raise, and its API server dies of them on a busy host. Told that its
	// counter runs at 8 GHz, a guest's clock goes two to four times too slowly, and they stretch with it.
	slowClockGuest = model{cpus: 2, arguments: []string{"tsc_early_khz=8000000"}}
)

// hardware is what stays the same through a stop and a start.
type hardware struct {
	model
	dir     string
	address netip.Addr // on the link between guests
	link    cable
	web     http.Handler // answers at webAddress
}

// cable is one end of the link between two guests: UDP ports on loopback.
type cable struct{ near, far int }

// guest is a machine from power on to power off, reboots included.
type guest struct {
	forwards map[string]string // from a port of the guest to an address on loopback
	qemu     *exec.Cmd
	monitor  io.Writer
	off      chan struct{}
}

func (h hardware) powerOn() *guest {
	disk := filepath.Join(h.dir, "disk.qcow2")
	if _, err := os.Stat(disk); err != nil {
		check(os.MkdirAll(h.dir, 0o755))
		run("qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", filepath.Join(imageDir, "disk.img"), disk)
	}
	web := httptest.NewServer(h.web)
	g := &guest{forwards: map[string]string{}, off: make(chan struct{})}
	// restrict drops every packet but those of the forwarded ports.
	toHost := fmt.Sprintf("user,id=host,restrict=on,ipv6=off,net=%s,guestfwd=tcp:%s:80-cmd:socat -t 60 - TCP:%s",
		hostNetwork, webAddress, web.Listener.Addr())
	for _, port := range []string{"22", "6443"} {
		g.forwards[port] = fmt.Sprintf("127.0.0.1:%d", freePort())
		toHost += fmt.Sprintf(",hostfwd=tcp:%s-%s:%s", g.forwards[port], guestAddress, port)
	}
	// Kubernetes wants a default route. Nothing answers at this gateway.
	gateway := netip.PrefixFrom(h.address, 16).Masked().Addr().Next()
	arguments := slices.Concat(kernelArguments, h.arguments, []string{
		fmt.Sprintf("systemd.setenv=ADDRESS=%s/16", h.address), fmt.Sprintf("systemd.setenv=GATEWAY=%s", gateway),
	})
	octets := h.address.As4()

	g.qemu = exec.Command("qemu-system-x86_64", "-nodefaults", "-display", "none", "-monitor", "stdio",
		"-machine", "q35,sata=off,smm=off", "-accel", "tcg", "-smp", fmt.Sprint(h.cpus), "-m", "3072",
		"-cpu", "qemu64,+rdrand,-svm", // vector instructions are slower to emulate than the code that they replace
		"-kernel", filepath.Join(imageDir, "vmlinux"), "-append", strings.Join(arguments, " "),
		"-chardev", "file,id=console,append=on,path="+filepath.Join(h.dir, "console.log"), "-serial", "chardev:console",
		"-drive", "if=none,id=disk,cache=unsafe,file="+disk, "-device", "nvme,serial=lab,drive=disk",
		"-netdev", toHost, "-device", "virtio-net-pci,netdev=host,romfile=",
		"-netdev", fmt.Sprintf("socket,id=link,localaddr=127.0.0.1:%d,udp=127.0.0.1:%d", h.link.near, h.link.far),
		"-device", fmt.Sprintf("virtio-net-pci,netdev=link,romfile=,mac=52:54:00:01:%02x:%02x", octets[2], octets[3]),
	)
	g.qemu.Stderr = os.Stderr
	g.qemu.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	g.monitor = must(g.qemu.StdinPipe())
	check(g.qemu.Start())
	go func() {
		_ = g.qemu.Wait() // poweredOff reads the result
		web.CloseClientConnections()
		web.Close()
		close(g.off)
	}()
	return g
}

// poweredOff reports whether the guest has shut itself down. A crash of QEMU does not count.
func (g *guest) poweredOff() bool {
	select {
	case <-g.off:
		return g.qemu.ProcessState.Success()
	default:
		return false
	}
}

// shutDown presses the power button and, like EC2, cuts the power if that is not heeded.
func (g *guest) shutDown() {
	fmt.Fprintln(g.monitor, "system_powerdown")
	select {
	case <-g.off:
	case <-time.After(4 * time.Minute):
		g.cutPower()
	}
}

func (g *guest) cutPower() {
	_ = g.qemu.Process.Kill() // it may be off already
	<-g.off
}

func freePort() int {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().(*net.TCPAddr).Port
}

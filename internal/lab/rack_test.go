//go:build boot

package lab

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"
)

// rack keeps a guest running for each instance that runs in the account.
type rack struct {
	account account
	dir     string
	model   model

	mu       sync.Mutex
	cables   []cable // those that are free
	machines map[string]*machine
}

type machine struct {
	hardware
	guest *guest // nil while it is off
}

func newRack(t testing.TB, a account, dir string, m model) *rack {
	one, other := freePort(), freePort()
	r := &rack{
		account: a, dir: dir, model: m,
		cables: []cable{{one, other}, {other, one}}, machines: map[string]*machine{},
	}
	ctx, cancel := context.WithCancel(context.Background())
	var following sync.WaitGroup
	following.Go(func() {
		for ; ctx.Err() == nil; time.Sleep(500 * time.Millisecond) {
			for _, i := range a.instances() {
				r.follow(i)
			}
		}
	})
	t.Cleanup(func() {
		cancel()
		following.Wait()
		for id := range r.machines {
			r.follow(instance{ID: id, State: "terminated"})
		}
	})
	return r
}

// follow brings a guest into its instance's state, or the instance into that of a guest that has powered off.
func (r *rack) follow(i instance) {
	r.mu.Lock()
	defer r.mu.Unlock()
	m := r.machines[i.ID]
	switch {
	case m == nil && i.State == "running" && r.account.launchOf(i) != nil:
		r.add(i)
	case m == nil:
	case i.State == "terminated":
		r.remove(i.ID)
	case i.State == "running" && m.guest == nil:
		m.guest = m.powerOn()
	case i.State == "running" && m.guest.poweredOff():
		m.guest = nil
		r.account.notePowerOff(i)
	case i.State == "stopped" && m.guest != nil:
		m.guest.shutDown()
		m.guest = nil
	}
}

func (r *rack) add(i instance) {
	if len(r.cables) == 0 {
		panic("the lab has room for two guests, and " + i.ID + " is a third")
	}
	fitted := r.model
	fitted.cpus = min(fitted.cpus, i.Cores*i.Threads)
	r.machines[i.ID] = &machine{hardware: hardware{
		model: fitted, dir: filepath.Join(r.dir, i.ID), address: i.PrivateIP,
		link: r.cables[0], web: webFor(r.account, i),
	}}
	r.cables = r.cables[1:]
}

// remove keeps the console's log.
func (r *rack) remove(id string) {
	m := r.machines[id]
	if m.guest != nil {
		m.guest.cutPower()
	}
	_ = os.Remove(filepath.Join(m.dir, "disk.qcow2")) // there is none if it never booted
	r.cables = append(r.cables, m.link)
	delete(r.machines, id)
}

// route gives the address on loopback that stands for a public one, or "" if a packet would not get there.
func (r *rack) route(hostPort string) string {
	host, port, _ := net.SplitHostPort(hostPort)
	number, _ := strconv.Atoi(port)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, i := range r.account.instances() {
		m := r.machines[i.ID]
		named := host != "" && (host == i.PublicIP || host == i.PublicName)
		if named && m != nil && m.guest != nil && r.account.admits(i, number) {
			return m.guest.forwards[port]
		}
	}
	return ""
}

// ServeHTTP is the proxy through which ssh and kubectl reach the guests, so that they never dial a simulated address.
func (r *rack) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	target := r.route(req.Host)
	if req.Method != http.MethodConnect || target == "" {
		http.Error(w, "no route to "+req.Host, http.StatusBadGateway)
		return
	}
	far, err := net.Dial("tcp", target)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	check(err)
	defer near.Close()
	// When either side ends or fails, both are closed, which is all that there is to do about it.
	_, _ = io.WriteString(near, "HTTP/1.0 200 OK\r\n\r\n")
	go func() {
		_, _ = io.Copy(far, buffered)
		far.Close()
	}()
	_, _ = io.Copy(near, far)
}

func (r *rack) running() (guests int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, m := range r.machines {
		if m.guest != nil {
			guests++
		}
	}
	return guests
}

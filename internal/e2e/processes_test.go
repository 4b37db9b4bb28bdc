package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestEightCreatesShareOneDatabase(t *testing.T) {
	r := newRig(t)
	var names []string
	var creates []*process
	want := map[string]string{}
	for i := range 8 {
		name := fmt.Sprint("lab-", i)
		names = append(names, name)
		want[name] = "ready"
		creates = append(creates, r.start("zonedeck create --type m5.large --yes --name "+name))
	}
	for _, p := range creates {
		p.exits(0)
	}
	if diff := cmp.Diff(want, r.statuses()); diff != "" {
		t.Errorf("list (-want +got):\n%s", diff)
	}
	r.wantCount("instance", 8)
	r.run("zonedeck delete --yes " + strings.Join(names, " "))
	r.wantNothingLeft()
}

func TestARaceForOneNameHasOneWinner(t *testing.T) {
	r := newRig(t)
	var creates []*process
	for range 4 {
		creates = append(creates, r.start(createLab))
	}
	var codes []int
	for _, p := range creates {
		codes = append(codes, p.wait())
	}
	slices.Sort(codes)
	if !slices.Equal(codes, []int{0, 2, 2, 2}) {
		t.Errorf("exit codes are %v, want one 0 and the rest 2", codes)
	}
	r.wantLab("ready")
	r.wantCount("vpc", 1)
}

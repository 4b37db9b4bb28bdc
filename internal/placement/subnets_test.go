package placement

import (
	"net/netip"
	"slices"
	"strings"
	"testing"
)

func TestSubnetsNeverOverlapAndHoldTheirMachines(t *testing.T) {
	for length := 16; length <= 28; length++ {
		block := netip.PrefixFrom(netip.MustParseAddr("172.31.0.0"), length)
		for n := 1; n <= 14; n++ {
			for _, machines := range []int{0, 10, 11, 250, 1000} {
				subnets, err := SplitCIDR(block, n, machines)
				size := 16
				for size-reservedAddresses < machines {
					size *= 2
				}
				if fits := n*size <= 1<<(32-length); fits != (err == nil) || fits && len(subnets) != n {
					t.Fatalf("%v in %d for %d machines: %v, %v", block, n, machines, subnets, err)
				}
				for i, subnet := range subnets {
					if !block.Contains(subnet.Addr()) || subnet != subnet.Masked() || 1<<(32-subnet.Bits()) < size ||
						slices.ContainsFunc(subnets[:i], subnet.Overlaps) {
						t.Fatalf("%v in %d for %d machines: %v", block, n, machines, subnets)
					}
				}
			}
		}
	}
}

func TestABlockTooSmallNamesOneThatWouldDo(t *testing.T) {
	_, err := SplitCIDR(netip.MustParsePrefix("10.0.0.0/26"), 8, 1)
	if err == nil || !strings.Contains(err.Error(), "use a /25 or larger") {
		t.Errorf("got %v", err)
	}
}

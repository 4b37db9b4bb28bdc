package placement

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"net/netip"
)

const (
	smallestSubnet = 28
	// largestSubnet holds the most machines that an environment may have, and leaves the rest of a big VPC free.
	largestSubnet = 20
	// reservedAddresses is the five that AWS keeps in each subnet, and one for a NAT gateway.
	reservedAddresses = 6
)

// SplitCIDR cuts an IPv4 block into n subnets that do not overlap, each with room for that many machines.
func SplitCIDR(block netip.Prefix, n, machines int) ([]netip.Prefix, error) {
	extra := bits.Len(uint(n - 1))
	length := max(block.Bits()+extra, largestSubnet)
	if needed := min(smallestSubnet, 32-bits.Len(uint(machines+reservedAddresses-1))); length > needed {
		return nil, fmt.Errorf("network.cidr %s is too small for %d subnets of %d machines; use a /%d or larger",
			block, n, machines, needed-extra)
	}
	first := binary.BigEndian.Uint32(block.Masked().Addr().AsSlice())
	subnets := make([]netip.Prefix, n)
	for i := range subnets {
		var address [4]byte
		binary.BigEndian.PutUint32(address[:], first+uint32(i)<<(32-length))
		subnets[i] = netip.PrefixFrom(netip.AddrFrom4(address), length)
	}
	return subnets, nil
}

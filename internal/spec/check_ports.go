package spec

import (
	"fmt"
	"slices"

	"github.com/zonedeck/zonedeck/internal/fault"
)

// rulesPerGroup is AWS's default quota of inbound rules in one security group.
const rulesPerGroup = 60

// ports returns them sorted, each once, and without SSH's, which is open anyway.
func (c *checker) ports(n Network) []int {
	const at, ssh, highest = fault.Path("network.ports"), 22, 65535
	var ports []int
	for i, port := range n.Ports {
		if port < 1 || port > highest {
			c.Fail(at.Index(i), fmt.Sprintf("%d is not a port", port), "write a number from 1 to 65535")
		}
		if port != ssh {
			ports = append(ports, port)
		}
	}
	slices.Sort(ports)
	ports = slices.Compact(ports)
	const others = 2 // SSH and Kubernetes
	if rules := (len(ports)+others)*max(len(n.Ingress), 1) + 1; len(ports) > 0 && rules > rulesPerGroup {
		c.Fail(at, fmt.Sprintf("that takes up to %d rules, and a security group holds %d", rules, rulesPerGroup),
			"list fewer ports or ranges, or reach them with ssh -L")
	}
	return ports
}

package preflight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/zonedeck/zonedeck/internal/spec"
)

// unbootable has the families that a system's publisher rules out. EC2 checks only the
// architecture, so it would launch such a machine and bill for it.
var unbootable = map[spec.OS]struct {
	families []string
	needs    string
}{
	spec.AmazonLinux2023: {[]string{"a1"}, "Graviton2 or later"},
	spec.Ubuntu2604: {
		[]string{"m1", "m2", "m3", "m4", "c1", "c3", "c4", "r3", "r4", "i2", "g3", "g3s", "p2", "p3", "p3dn"},
		"a newer processor",
	},
}

// undriven has the NVIDIA families that the gpu image's open driver does not serve, and what they need instead.
var undriven = map[string]string{
	"p2": oldDriver, "p3": oldDriver, "p3dn": oldDriver, "g3": oldDriver, "g3s": oldDriver,
	"g6f": gridDriver, "gr6f": gridDriver,
}

const (
	oldDriver  = "an older, proprietary driver"
	gridDriver = "NVIDIA's GRID driver"
)

// checkBoot returns why a system cannot boot on a type, if it is known not to.
func checkBoot(os spec.OS, instanceType string) error {
	if rule := unbootable[os]; slices.Contains(rule.families, familyOf(instanceType)) {
		return fmt.Errorf("%s does not run on %s, since it needs %s", os, instanceType, rule.needs)
	}
	return nil
}

// checkDriver returns why the driver that comes with a system cannot run a type's GPU, if it is known not to.
func checkDriver(os spec.OS, instanceType string) error {
	if needs := undriven[familyOf(instanceType)]; os == spec.GPU && needs != "" {
		return fmt.Errorf("the driver of os: gpu cannot run the GPU of %s, which needs %s", instanceType, needs)
	}
	return nil
}

func familyOf(instanceType string) string {
	family, _, _ := strings.Cut(instanceType, ".")
	return family
}

package report

import (
	"fmt"
	"strings"

	"github.com/zonedeck/zonedeck/internal/engine"
	"github.com/zonedeck/zonedeck/internal/text"
)

// FreeQuota says in a cell whether the quota has room for that many machines.
func FreeQuota(d engine.Deal, count int) string {
	switch {
	case d.Free == nil:
		return "unknown"
	case *d.Free == 0:
		return "none"
	case d.OverQuota(count):
		return fmt.Sprintf("only %d", *d.Free)
	}
	return fmt.Sprintf("%d free", *d.Free)
}

// ShortZones gives "2a 2c".
func ShortZones(zones []string) string {
	names := make([]string, len(zones))
	for i, zone := range zones {
		names[i] = text.ShortZone(zone)
	}
	return strings.Join(names, " ")
}

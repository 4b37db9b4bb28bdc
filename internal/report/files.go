package report

import (
	"fmt"
	"strconv"
	"time"

	"github.com/zonedeck/zonedeck/internal/remote"
	"github.com/zonedeck/zonedeck/internal/text"
)

// Copying words a copy that is under way.
func Copying(p remote.Progress, elapsed time.Duration) string {
	if p.Total == 0 {
		return text.Line(p.File)
	}
	rate := int64(float64(p.Bytes) / max(elapsed.Seconds(), 1))
	return fmt.Sprintf("%d%%  %s of %s  %s/s  %s",
		100*p.Bytes/p.Total, size(p.Bytes), size(p.Total), size(rate), text.Line(p.File))
}

// Copied words a finished copy.
func Copied(p remote.Progress, direction remote.Direction, node string) string {
	way := "to"
	if direction == remote.Download {
		way = "from"
	}
	return fmt.Sprintf("Copied %s (%s) %s %s.", text.Count(p.Files, "file"), size(p.Bytes), way, node)
}

// Tunnel words an open tunnel.
func Tunnel(t remote.Tunnel, node string) string {
	return fmt.Sprintf("%s leads to port %d of %s", t.URL(), t.Remote, node)
}

func size(bytes int64) string {
	amount, unit := float64(bytes), "B"
	for _, larger := range []string{"kB", "MB", "GB", "TB"} {
		if amount >= 1000 {
			amount, unit = amount/1000, larger
		}
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %s", amount, unit)
}

// Ports lists some ports.
func Ports(ports []int) string {
	numbers := make([]string, len(ports))
	for i, port := range ports {
		numbers[i] = strconv.Itoa(port)
	}
	return text.And(numbers)
}

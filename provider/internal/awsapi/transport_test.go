package awsapi

import (
	"context"
	"net"
	"net/http"
	"strings"
	"testing"
)

func TestARequestLeavesInOnePiece(t *testing.T) {
	near, far := net.Pipe()
	defer far.Close()
	s := through(&http.Transport{
		DialTLSContext: func(context.Context, string, string) (net.Conn, error) { return near, nil },
	}, testRegion)
	go func() { _, _ = s.Zones(t.Context()) }()

	piece := make([]byte, 4096) // one read of a pipe gives one write
	if first := string(piece[:must(far.Read(piece))]); !strings.Contains(first, "Action=DescribeAvailabilityZones") {
		t.Errorf("the first write lacks the body:\n%s", first)
	}
}

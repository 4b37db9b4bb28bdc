package fabric

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/journal"
	"github.com/zonedeck/zonedeck/internal/record"
)

const fromSubnet, elastic = "192.0.2.1", "192.0.2.2"

// laggingCloud shows the subnet's address once more after the Elastic IP has taken its place.
type laggingCloud struct {
	cloud.Cloud
	reads int
}

func (*laggingCloud) AllocateAddress(context.Context, cloud.Tags) (cloud.Resource, error) {
	return cloud.Resource{Kind: cloud.Address, ID: "eipalloc-1", State: cloud.Ready}, nil
}

func (*laggingCloud) AttachAddress(context.Context, string, string) error { return nil }

func (c *laggingCloud) Find(context.Context, cloud.Query) ([]cloud.Resource, error) {
	machine := cloud.Machine{PublicIP: elastic}
	if c.reads == 0 {
		machine.PublicIP = fromSubnet
	}
	c.reads++
	return []cloud.Resource{{Kind: cloud.Instance, ID: "i-1", State: cloud.Ready, Machine: machine}}, nil
}

func TestTheElasticIPReplacesTheSubnetsAddress(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		node := record.Node{ID: "i-1", Name: "main-1", State: cloud.Ready, Elastic: true, PublicIP: fromSubnet}
		tools := journal.Tools{Cloud: &laggingCloud{}, Observe: func(record.Snapshot) {}}
		r := journal.New(tools, &record.Record{Nodes: []record.Node{node}})
		for _, pass := range []string{"first", "repeated"} {
			if err := GiveAddresses(t.Context(), r, Addresses(r.View()).In(record.AddressStage)); err != nil {
				t.Fatalf("%s pass: %v", pass, err)
			}
			if got := r.View().Nodes[0].PublicIP; got != elastic {
				t.Errorf("%s pass: the node's address is %s, want %s", pass, got, elastic)
			}
		}
	})
}

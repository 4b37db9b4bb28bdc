package survey

import (
	"context"
	"slices"

	"github.com/zonedeck/zonedeck/internal/cloud"
	"github.com/zonedeck/zonedeck/internal/engine/account"
	"github.com/zonedeck/zonedeck/internal/engine/catalogue"
	"github.com/zonedeck/zonedeck/internal/placement"
	"github.com/zonedeck/zonedeck/internal/record"
	"github.com/zonedeck/zonedeck/internal/wait"
)

// typesAtOnce is within the few that one lookup prices.
const typesAtOnce = 8

// Price gives the machines that were found their prices. One that cannot be read stays unknown.
func (d Discovery) Price(ctx context.Context, reader catalogue.Reader, profile string) {
	wait.Each(d.Regions, func(_ int, region string) {
		var unpriced []*record.Node
		for _, f := range d.Found {
			for i := range f.Nodes {
				if f.Region == region && f.Nodes[i].Price == nil {
					unpriced = append(unpriced, &f.Nodes[i])
				}
			}
		}
		if len(unpriced) == 0 {
			return
		}
		target := account.Target{Profile: profile, Region: region}
		if c, err := account.Connect(ctx, reader.Connector, target); err == nil {
			priceNodes(ctx, reader, c, unpriced)
		}
	})
}

func priceNodes(ctx context.Context, reader catalogue.Reader, c cloud.Cloud, nodes []*record.Node) {
	types := map[bool][]string{} // by whether they are spot
	for _, node := range nodes {
		if !slices.Contains(types[node.Spot], node.Type) {
			types[node.Spot] = append(types[node.Spot], node.Type)
		}
	}
	prices := map[bool][]record.Price{}
	for spot, names := range types {
		for few := range slices.Chunk(names, typesAtOnce) {
			prices[spot] = append(prices[spot], reader.StartPricing(ctx, c, few, spot).OrZero()...)
		}
	}
	for _, node := range nodes {
		node.Price = record.Pool{Prices: prices[node.Spot]}.PriceIn(placement.Slot{Zone: node.Zone, Type: node.Type})
	}
}

// takeCosts copies what only a record on this computer knows, so that the two lists give one figure.
func (f *Found) takeCosts(local *record.Record) {
	f.Created, f.Spent = local.Created, local.SpentBy(f.Spent.Until)
	for i := range f.Nodes {
		if known := local.Node(f.Nodes[i].ID); known != nil && known.Type == f.Nodes[i].Type {
			f.Nodes[i].Price, f.Nodes[i].DiskGiB = known.Price, known.DiskGiB
		}
	}
}

// Dated reports whether its age is known. Without a record, only its machines can tell.
func (f Found) Dated() bool { return f.LocalName != "" || len(f.Nodes) > 0 }

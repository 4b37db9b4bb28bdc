package placement

import (
	"fmt"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/outcome"
	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestSingleOrdersTheZones(t *testing.T) {
	reserved := func(free int, open bool) func(*Request) {
		return func(r *Request) {
			r.Demands[0].Count, r.Reservations = 2, []Reservation{
				{Slot: Slot{Zone: c, Type: "g5g"}, Free: free, Open: open},
			}
		}
	}
	refusedIn := func(spot bool, zones ...string) func(*Request) {
		return func(r *Request) {
			for _, zone := range zones {
				r.Refusals = append(r.Refusals, Refusal{Slot: Slot{Zone: zone, Type: "g5g"}, Spot: spot})
			}
		}
	}
	gpu := func() Request { return wanting(spec.Single, "g5g") }
	for name, test := range map[string]struct {
		request Request
		want    []string
		reason  string
	}{
		"first by name": {
			gpu(), []string{a, b, c}, "Automatic: us-west-2a, first of 3. us-west-2d does not offer g5g.",
		},
		"every pool": {
			wanting(spec.Single, "g5g", "trn1"), []string{b}, "the only zone that qualifies",
		},
		"the earlier type first": {
			wanting(spec.Single, "trn1|m5"), []string{b, d, a, c}, "offers the preferred type",
		},
		"a pin by ID":  {gpu().pinned("usw2-az3"), []string{c}, "Pinned: us-west-2c"},
		"several pins": {gpu().pinned(c, b), []string{b, c}, "Among your pins"},
		"a pool's pin": {
			gpu().with(func(r *Request) { r.Demands[0].Pins = []string{b} }), []string{b}, "Pinned",
		},
		"a refused zone goes last": {
			gpu().with(refusedIn(false, a)), []string{b, c, a}, "us-west-2a recently had no capacity",
		},
		"a refusal bars nothing":    {gpu().with(refusedIn(false, a, b, c)), []string{a, b, c}, "first of 3"},
		"spot's refusal is its own": {gpu().with(refusedIn(true, a)), []string{a, b, c}, "first of 3"},
		"an open reservation": {
			gpu().with(reserved(2, true)), []string{c, a, b}, "where you hold a reservation",
		},
		"a reservation without room":  {gpu().with(reserved(1, true)), []string{a, b, c}, "first of 3"},
		"a targeted one is not drawn": {gpu().with(reserved(2, false)), []string{a, b, c}, "first of 3"},
		"a target fixes the zone": {
			gpu().with(func(r *Request) { r.Demands[0].Target = &Reservation{Slot: Slot{Zone: c, Type: "g5g"}} }),
			[]string{c},
			"Pinned",
		},
		"an excluded zone": {
			gpu().with(func(r *Request) { r.Placement.ExcludeZones = []string{"usw2-az2", "use1-az3"} }),
			[]string{b, c},
			"first of 2",
		},
	} {
		t.Run(name, func(t *testing.T) {
			choice, err := Choose(oregon(), test.request)
			if err != nil || !slices.Equal(choice.Allowed, test.want) || !slices.Equal(choice.Zones, test.want[:1]) ||
				!strings.Contains(choice.Reason, test.reason) {
				t.Errorf("got %v of %v (%q), %v; want %v (%q)", choice.Zones, choice.Allowed, choice.Reason, err,
					test.want, test.reason)
			}
		})
	}
}

func TestARefusalSaysWhatWouldWork(t *testing.T) {
	const working = "us-west-2a, us-west-2b or us-west-2c would work"
	count := func(n int) func(*Request) { return func(r *Request) { r.Placement.Count = n } }
	for name, test := range map[string]struct {
		request Request
		want    []string
	}{
		"not offered": {wanting(spec.Single, "g5g").pinned(d), []string{"us-west-2d does not offer g5g", working}},
		"no such zone": {
			wanting(spec.Single, "g5g").pinned("us-west-2z"), []string{"not a zone of us-west-2", working},
		},
		"a Local Zone":   {wanting(spec.Single, "g5g").pinned("us-west-2l"), []string{"Local Zone", working}},
		"one bad of two": {wanting(spec.Single, "g5g").pinned(a, d), []string{"us-west-2d does not offer g5g"}},
		"no common zone": {
			wanting(spec.Single, "g5g", "trn1n"),
			[]string{"g5g (pool g5g): us-west-2a, us-west-2b, us-west-2c", "trn1n (pool trn1n): us-west-2d", "cover"},
		},
		"only at an edge": {wanting(spec.Single, "edge"), []string{"no standard zone", "--all-regions"}},
		"too few zones": {
			wanting(spec.Cover, "trn1n", "dl1", "p5e").with(count(2)),
			[]string{"p5e (pool p5e): us-west-2c", "placement.count: 3 would do"},
		},
		"pins fill it": {
			wanting(spec.Cover, "trn1n").pinned(a, b),
			[]string{
				"that include us-west-2a and us-west-2b",
				"placement.count: 3 would do, as would the zones us-west-2a, us-west-2b and us-west-2d",
			},
		},
		"too many pins":   {wanting(spec.Cover, "m5").pinned(a, b, c).with(count(2)), []string{"3 zones are pinned"}},
		"all, but pinned": {wanting(spec.All, "trn1n").pinned(a), []string{"cannot launch in the pinned us-west-2a"}},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := Choose(oregon(), test.request)
			for _, want := range test.want {
				if err == nil || !strings.Contains(outcome.Explain(err, outcome.Typed), want) {
					t.Errorf("got %v; want %q in it", err, want)
				}
			}
		})
	}
}

func TestAnUnhealthyZoneIsPassedOver(t *testing.T) {
	m := oregon()
	m.Zones[0].State = "constrained"
	if choice, _ := Choose(m, wanting(spec.All, "m5")); !slices.Equal(choice.Zones, []string{b, c, d}) {
		t.Errorf("all uses %v", choice.Zones)
	}
	_, err := Choose(m, wanting(spec.Single, "m5").pinned(a))
	if err == nil || !strings.Contains(err.Error(), "is constrained") {
		t.Errorf("a pin on it gives %v", err)
	}
}

func TestTheScarcestPoolComesFirst(t *testing.T) {
	choice, _ := Choose(oregon(), wanting(spec.Single, "m5", "g5g", "trn1"))
	var order []string
	for _, pool := range choice.Pools {
		order = append(order, pool.Name)
	}
	if want := []string{"trn1", "g5g", "m5"}; !slices.Equal(order, want) {
		t.Errorf("got %v, want %v", order, want)
	}
}

func TestFailoverTriesAnEarlierTypeEverywhereFirst(t *testing.T) {
	choice, _ := Choose(oregon(), wanting(spec.Single, "g5g|g5g2"))
	var tried []Slot
	open := func(_ string, slot Slot) bool { return !slices.Contains(tried, slot) }
	for zone, ok := choice.NextZone("", open); ok; zone, ok = choice.NextZone(zone, open) {
		slot, _ := choice.Pools[0].Next(func(s Slot) bool { return s.Zone == zone && open("", s) })
		tried = append(tried, slot)
	}
	// The second type starts where the first left off, which saves a move.
	want := []Slot{
		{Zone: a, Type: "g5g"}, {Zone: b, Type: "g5g"}, {Zone: c, Type: "g5g"},
		{Zone: c, Type: "g5g2"}, {Zone: a, Type: "g5g2"}, {Zone: b, Type: "g5g2"},
	}
	if !slices.Equal(tried, want) {
		t.Errorf("tried %v, want %v", tried, want)
	}
}

func TestCoverSpreadsByName(t *testing.T) {
	sets := map[string]bool{}
	for i := range 40 {
		request := wanting(spec.Cover, "m5").with(func(r *Request) { r.Name = fmt.Sprint("lab", i) })
		once, _ := Choose(oregon(), request)
		again, _ := Choose(oregon(), request)
		if !slices.Equal(once.Zones, again.Zones) {
			t.Fatalf("%s got %v, then %v", request.Name, once.Zones, again.Zones)
		}
		sets[fmt.Sprint(once.Zones)] = true
	}
	if len(sets) != 4 {
		t.Errorf("want all four sets of three zones, got %v", sets)
	}
}

// TestCoverAgainstBruteForce uses sets of zones as bit masks, so that it shares no code with what it checks.
func TestCoverAgainstBruteForce(t *testing.T) {
	random, all := rand.New(rand.NewPCG(4, 0)), []string{a, b, c, d}
	names := func(mask uint) (zones []string) {
		for i, zone := range all {
			if mask&(1<<i) != 0 {
				zones = append(zones, zone)
			}
		}
		return zones
	}
	thin := func(mask uint) uint { return mask & random.UintN(16) }
	sparse := func() uint { return thin(random.UintN(16)) }
	feasibleCases := 0
	for i := range 3000 {
		m := testMatrix(nil)
		request := Request{
			Name:      fmt.Sprint(i),
			Placement: spec.Placement{Strategy: spec.Cover, Count: 2 + random.IntN(3)},
		}
		pins := thin(thin(sparse()))
		request.Placement.Zones = names(pins)
		var reach []uint // by pool, where it could launch
		for pool := range 1 + random.IntN(4) {
			first, second, own := sparse(), sparse(), thin(thin(sparse()))
			types := []string{fmt.Sprint("x", pool), fmt.Sprint("y", pool)}
			m.Offerings[types[0]], m.Offerings[types[1]] = names(first), names(second)
			request.Demands = append(request.Demands, Demand{Pool: types[0], Count: 1, Types: types, Pins: names(own)})
			pins |= own
			if own == 0 {
				own = 15
			}
			reach = append(reach, (first|second)&own)
		}
		var valid [][]string
		var masks []uint
		for set := range uint(16) {
			if bits.OnesCount(set) == request.Placement.Count && set&pins == pins &&
				!slices.ContainsFunc(reach, func(r uint) bool { return r&set == 0 }) {
				valid, masks = append(valid, names(set)), append(masks, set)
			}
		}
		choice, err := Choose(m, request)
		at := slices.IndexFunc(valid, func(set []string) bool { return slices.Equal(set, choice.Zones) })
		if (err == nil) != (len(valid) > 0) || err == nil && at < 0 {
			t.Fatalf("case %d: got %v, %v; the valid sets are %v", i, choice.Zones, err, valid)
		}
		for pool := 0; err == nil && pool < len(reach); pool++ {
			_, got := choice.Pool(fmt.Sprint("x", pool)).Within(choice.Zones)
			if !slices.Equal(got, names(reach[pool]&masks[at])) {
				t.Fatalf("case %d: pool %d is given %v of %v", i, pool, got, choice.Zones)
			}
		}
		if err == nil {
			feasibleCases++
		}
	}
	if feasibleCases < 300 || feasibleCases > 2700 {
		t.Errorf("%d of the cases had an answer, which tests one side too little", feasibleCases)
	}
}

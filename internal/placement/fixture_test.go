package placement

import (
	"strings"

	"github.com/zonedeck/zonedeck/internal/spec"
)

const a, b, c, d = "us-west-2a", "us-west-2b", "us-west-2c", "us-west-2d"

// testMatrix has four standard zones and a Local Zone. offered gives each type's zones by their last letter; l is the
// Local Zone.
func testMatrix(offered map[string]string) *Matrix {
	m := &Matrix{Region: "us-west-2", Offerings: Offerings{}, Zones: []Zone{
		{a, "usw2-az2", StandardZone, Available}, {b, "usw2-az1", StandardZone, Available},
		{c, "usw2-az3", StandardZone, Available}, {d, "usw2-az4", StandardZone, Available},
		{"us-west-2l", "usw2-lax1-az1", LocalZone, Available},
	}}
	for name, letters := range offered {
		t := InstanceType{Name: name, VCPUs: 4}
		if strings.HasPrefix(name, "g") {
			t.Accelerator = Accelerator{Kind: GPU, Count: 1}
		}
		m.Types = append(m.Types, t)
		for _, letter := range letters {
			m.Offerings[name] = append(m.Offerings[name], m.Region+string(letter))
		}
	}
	return m
}

func oregon() *Matrix {
	return testMatrix(map[string]string{
		"g5g": "abcl", "g5g2": "abc", "m5": "abcdl", "trn1": "bd", "trn1n": "d", "dl1": "b", "p5e": "c", "edge": "l",
	})
}

// wanting makes a pool of one machine from each list of alternatives, such as "g5g|m5".
func wanting(strategy spec.Strategy, pools ...string) Request {
	r := Request{Name: "lab", Placement: spec.Placement{Strategy: strategy}}
	for _, types := range pools {
		r.Demands = append(r.Demands, Demand{Pool: types, Count: 1, Types: strings.Split(types, "|")})
	}
	return r
}

func (r Request) with(change func(*Request)) Request {
	change(&r)
	return r
}

func (r Request) pinned(zones ...string) Request {
	r.Placement.Zones = zones
	return r
}

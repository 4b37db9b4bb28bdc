package formats_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// FuzzParse holds that a file is either refused in printable words, or gives an
// environment that survives a second check, a record and every format.
func FuzzParse(f *testing.F) {
	const awkwardScript = onePool + "    userData: \" a\\n\\tb\"\n"
	for _, seed := range []string{everyField, holodeckInstance, holodeckWithSoftware, eksctlCluster, awkwardScript} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := formats.Parse("lab.yaml", data, provision)
		if err != nil {
			refused(t, err, "lab.yaml")
			return
		}
		if strings.ContainsFunc(strings.Join(file.Warnings, ""), unicode.IsControl) {
			t.Errorf("control characters in %q", file.Warnings)
		}
		e := file.Environment
		again, err := e.Checked()
		if err != nil {
			t.Fatal(err)
		}
		equal(t, e, again)

		var stored spec.Environment
		record, err := json.Marshal(e)
		if err != nil || json.Unmarshal(record, &stored) != nil {
			t.Fatalf("cannot store it: %v: %s", err, record)
		}
		equal(t, e, stored)

		for _, format := range []spec.Format{spec.Holodeck, spec.Eksctl} {
			if _, _, err := formats.Marshal(e, format); err != nil {
				refused(t, err, "", "--format zonedeck")
			}
		}
		if file.Format == spec.Holodeck {
			e.SSH.PrivateKey = "" // only there may it be a placeholder
		}
		text, _ := marshal(t, e, spec.Zonedeck)
		equal(t, e, parse(t, text).Environment)
	})
}

// FuzzWithZones holds that a rewrite is refused, or else sets the zones, changes
// nothing else, keeps JSON valid and has nothing left to do a second time.
func FuzzWithZones(f *testing.F) {
	for _, marked := range rewrites {
		before, _ := sides(marked)
		f.Add([]byte(before))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		before, err := formats.Parse("lab.yaml", data, formats.Overrides{})
		if err != nil {
			return
		}
		choice := choiceFor(before)
		text, err := formats.WithZones(before, choice)
		if err != nil {
			refused(t, err, "lab.yaml")
			return
		}
		after := parse(t, string(text))
		equal(t, choice.Zones, slices.Sorted(slices.Values(after.Environment.Placement.Zones)))
		if json.Valid(data) && !json.Valid(text) {
			t.Errorf("no longer JSON: %s", text)
		}
		again, err := formats.WithZones(after, choice)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, string(text), string(again))

		for _, e := range []*spec.Environment{&before.Environment, &after.Environment} {
			e.Placement.Zones = nil
			for i := range e.Pools {
				e.Pools[i].Zones = nil
			}
		}
		equal(t, before.Environment, after.Environment)
		equal(t, before.Warnings, after.Warnings)
	})
}

package spec_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/zonedeck/zonedeck/internal/spec"
)

func TestCheckedNeitherChangesNorSharesItsInput(t *testing.T) {
	build := func() spec.Environment {
		return spec.Environment{Tags: map[string]string{"a": "b"}, Pools: []spec.Pool{
			{InstanceTypes: []string{"M5.large"}, LaunchTemplate: &spec.LaunchTemplate{Name: "base"}},
			{InstanceRequirements: &spec.Requirements{VCPUCount: exactly(2)}},
		}}
	}
	input := build()
	checked, err := input.Checked()
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "m5-large", checked.Name)
	checked.Tags["a"] = "changed"
	checked.Pools[0].InstanceTypes[0] = "changed"
	checked.Pools[0].LaunchTemplate.Name = "changed"
	*checked.Pools[1].InstanceRequirements.VCPUCount.Min = 9
	equal(t, build(), input)
}

func TestCheckedNamesTheField(t *testing.T) {
	_, err := spec.Environment{TTL: -1, Pools: []spec.Pool{{InstanceTypes: []string{"a.b"}}}}.Checked()
	refused(t, err, "ttl: ", "out of range")
}

// The check copies requirements field by field, so a new one could be forgotten.
func TestCheckedKeepsEveryRequirement(t *testing.T) {
	values := []string{
		`{"min":1}`, `{"cpu":{"references":[{"instanceFamily":"c6i"}]}}`, `["amd"]`, `["gpu"]`, `["ssd"]`,
		`["current"]`, `"required"`, `true`, `1`,
	}
	for field := range reflect.TypeFor[spec.Requirements]().Fields() {
		kept := false
		for _, value := range values {
			var r spec.Requirements
			if json.Unmarshal([]byte(`{"`+field.Name+`":`+value+`}`), &r) == nil {
				e, err := spec.Environment{Pools: []spec.Pool{{InstanceRequirements: &r}}}.Checked()
				kept = kept || err == nil && reflect.DeepEqual(&r, e.Pools[0].InstanceRequirements)
			}
		}
		if !kept {
			t.Errorf("%s is lost", field.Name)
		}
	}
}

func TestCheckName(t *testing.T) {
	for name, valid := range map[string]bool{
		"a": true, "9_A.b-c": true, strings.Repeat("a", 63): true, strings.Repeat("a", 64): false,
		"": false, "-a": false, "..": false, "a b": false, "a/b": false, "a\n": false, "é": false,
	} {
		if err := spec.CheckName(name); (err == nil) != valid {
			t.Errorf("CheckName(%q) = %v", name, err)
		}
	}
}

func TestDuration(t *testing.T) {
	for _, test := range []struct {
		text, shown string
		want        time.Duration
	}{
		{"8h", "8h", 8 * time.Hour},
		{"90m", "1h30m", 90 * time.Minute},
		{" 1D 12H ", "1d12h", 36 * time.Hour},
		{"0.5d", "12h", 12 * time.Hour},
		{"48h1s", "2d1s", 48*time.Hour + time.Second},
		{"1500ms", "1.5s", 1500 * time.Millisecond},
		{"3650d", "3650d", 3650 * 24 * time.Hour},
	} {
		got, err := spec.ParseDuration(test.text)
		if err != nil || time.Duration(got) != test.want || got.String() != test.shown {
			t.Errorf("ParseDuration(%q) = %v, %v; want %s", test.text, got, err, test.shown)
		}
	}
	bad := []string{"", "8", "d", "0s", "-1h", "1d-1h", "999ms", "1w", "1h1d", "3651d", "213504d", "1d2562047h"}
	for _, text := range bad {
		_, err := spec.ParseDuration(text)
		refused(t, err, `"`+text+`"`)
	}
}

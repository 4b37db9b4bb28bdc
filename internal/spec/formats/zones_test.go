package formats_test

import (
	"strings"
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

// In these files «old→new» marks what WithZones changes. All else must stay.
var rewrites = map[string]string{
	"no placement":   "# top\nname: lab  # mine«→\nplacement:\n  zones: [za, zb]»\n\n" + onePool,
	"only pools":     "# top\n«→placement:\n  zones: [za, zb]\n»" + onePool,
	"null placement": "placement:«→ {zones: [za, zb]}» # later\n" + onePool,
	"empty mapping":  "placement: {«→zones: [za, zb]»}\n" + onePool,
	"flow mapping":   "tags: {é: ü}\nplacement: {«→zones: [za, zb], »strategy: cover}\n" + onePool,
	"no last break":  onePool + "placement:\n    strategy: 'cover'«→\n    zones: [za, zb]»",
	"already right":  "placement: {zones: [ZB, 'za']}\n" + onePool,
	"null zones":     "Placement:\n  Zones: «~→[za, zb]»\n" + onePool,
	"lone value":     "placement:\n  zones: «\"za\"→[za, zb]» # one\n" + onePool,
	"empty list":     "placement:\n  zones: [«→za, zb»]\n" + onePool,
	"flow grows":     "placement: {zones: [za«→, zb»]}\n" + onePool,
	"flow shrinks":   "placement: {zones: [«zx, →»za, zb«, zy, zz→»]}\n" + onePool,
	"block grows":    "placement:\n  zones:\n  - za # reserved«→\n  - zb»\n" + onePool,
	"block shrinks": "placement:\n  zones:\n    - «id-1→zb» # first\n«    - zx\n→»    - za\n    «- zy→» # last\n" +
		onePool,
	"JSON": `{«→"placement": {"zones": ["za", "zb"]}, »"pools": [{"instanceTypes": "a.b"}]}`,
	"JSON escapes": `{"tags": {"a\/b": "\ud83d\ude00"}, "placement": {"zones": ["za"«→, "zb"»]}, ` +
		`"pools": [{"instanceTypes": "a.b"}]}`,
	"indented JSON": "{\n\t\"pools\": {\"instanceTypes\": \"a.b\"},\n\t\"placement\": {\n" +
		"\t\t«→\"zones\": [\"za\", \"zb\"],\n\t\t»\"strategy\": \"all\"\n\t}\n}\n",
	"JSON shrinks": "{\"placement\": {\"zones\": [\n  \"za\",\n  \"zb\"«,\n  \"zc\"→»\n" +
		"]}, \"pools\": {\"instanceTypes\": \"a.b\"}}",

	"Holodeck instance": holodeckHead + "spec:\n  instance:\n    type: a.b«→\n    availabilityZone: za»\n" +
		"    image:\n      architecture: arm64\n  kernel: {}\n",
	"Holodeck cluster": holodeckHead + "spec:\n  cluster:\n    availabilityZone: «usw2-az1→za» # by ID\n",

	"eksctl": `apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig«→
availabilityZones: [za, zb]»

nodeGroups:
- name: anywhere
  preBootstrapCommands:
    - |
      echo hi
managedNodeGroups:
  # scarce
  - name: scarce
    volumeSize: 40   # small«→
    availabilityZones: [zb]»
    overrideBootstrapCommand: |
      true
  - name: unplanned
`,
	"eksctl EFA": eksctlHead + `availabilityZones: [za, zb]
nodeGroups:
  - name: anywhere
    efaEnabled: true«→
    availabilityZones: [za]»
`,
	"eksctl group on an Outpost": eksctlHead + `availabilityZones: [za, zb]
nodeGroups: [{name: scarce, outpostARN: arn}, {name: anywhere, efaEnabled: false}]
`,
	"eksctl merges": eksctlHead + `availabilityZones: [za, zb]
nodeGroups:
  - &base
    name: scarce«→
    availabilityZones: [zb]»
  - <<: *base
    name: anywhere«→
    availabilityZones: [za, zb]»
`,
	"eksctl aliases": eksctlHead + `availabilityZones: &zones [&first «id-1→za»«→, zb»]
nodeGroups:
  - {name: scarce, availabilityZones: «*zones→[zb]»}
  - {name: anywhere, availabilityZones: *zones}
`,
	"eksctl subnets":     eksctlHead + "availabilityZones: [za, zb]\nnodeGroups: [{name: scarce, subnets: [s]}]\n",
	"eksctl local zones": eksctlHead + "availabilityZones: [za, zb]\nnodeGroups: [{name: scarce, localZones: [zl]}]\n",
}

// sides returns the text before and after its marked changes.
func sides(marked string) (before, after string) {
	for {
		same, rest, found := strings.Cut(marked, "«")
		before, after = before+same, after+same
		if !found {
			return before, after
		}
		var change string
		change, marked, _ = strings.Cut(rest, "»")
		old, changed, _ := strings.Cut(change, "→")
		before, after = before+old, after+changed
	}
}

func choiceFor(f *spec.File) formats.ZoneChoice {
	if f.Format == spec.Holodeck {
		return formats.ZoneChoice{Zones: []string{"za"}}
	}
	return formats.ZoneChoice{
		Zones: []string{"za", "zb"},
		Pools: map[string][]string{"anywhere": {"za", "zb"}, "scarce": {"zb"}},
	}
}

func TestWithZonesChangesNothingElse(t *testing.T) {
	for name, marked := range rewrites {
		for style, marked := range map[string]string{
			"LF": marked, "BOM and CRLF": "\ufeff" + strings.ReplaceAll(marked, "\n", "\r\n"),
		} {
			t.Run(name+"/"+style, func(t *testing.T) {
				before, want := sides(marked)
				f := parse(t, before)
				got, err := formats.WithZones(f, choiceFor(f))
				if err != nil {
					t.Fatal(err)
				}
				equal(t, want, string(got))
			})
		}
	}
}

func TestWithZonesReplacesWhatFlagsReplaced(t *testing.T) {
	before, want := sides(
		"region: «${REGION}→eu-west-1»\nname: ${NAME}\nplacement:\n  zones:\n    - «${REGION}a→za»«→\n    - zb»\n" +
			onePool)
	f := parseWith(t, before, formats.Overrides{Name: "lab", Region: "eu-west-1", Zones: []string{"za"}})
	got, err := formats.WithZones(f, choiceFor(f))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, want, string(got))
}

func TestWithZonesAddsTheRegionOfAFlag(t *testing.T) {
	for _, marked := range []string{
		"name: lab«→\nregion: eu-west-1\nplacement:\n  zones: [za, zb]»\n" + onePool,
		holodeckHead + "spec:\n  instance:\n    type: a.b«→\n    region: eu-west-1\n    availabilityZone: za»\n",
	} {
		before, want := sides(marked)
		f := parseWith(t, before, formats.Overrides{Region: "eu-west-1"})
		got, err := formats.WithZones(f, choiceFor(f))
		if err != nil {
			t.Fatal(err)
		}
		equal(t, want, string(got))
	}
}

func TestWithZonesRefuses(t *testing.T) {
	for want, text := range map[string]string{
		"one zone, not 2":          holodeckHead + "spec: {instance: {type: a.b}}",
		"vpc.subnets":              eksctlHead + "vpc: {subnets: {private: {}}}\nnodeGroups: [{}]",
		"from the Outpost":         eksctlHead + "outpost: {controlPlaneOutpostARN: arn}\nnodeGroups: [{}]",
		"set it to za, zb by hand": "placement: {zones: [&z zx]}\ntags: {zone: *z}\n" + onePool,
	} {
		_, err := formats.WithZones(parse(t, text), formats.ZoneChoice{Zones: []string{"za", "zb"}})
		refused(t, err, "lab.yaml", want)
	}
	_, err := formats.WithZones(parse(t, onePool), formats.ZoneChoice{})
	refused(t, err, "no zone")
}

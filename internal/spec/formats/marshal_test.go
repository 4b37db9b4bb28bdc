package formats_test

import (
	"testing"

	"github.com/zonedeck/zonedeck/internal/spec"
	"github.com/zonedeck/zonedeck/internal/spec/formats"
)

func marshal(t *testing.T, e spec.Environment, f spec.Format) (text string, warnings []string) {
	t.Helper()
	data, warnings, err := formats.Marshal(e, f)
	if err != nil {
		t.Fatal(err)
	}
	return string(data), warnings
}

func TestMarshalMakesTheSameEnvironment(t *testing.T) {
	for _, source := range []string{
		everyField, holodeckInstance, eksctlCluster,
		holodeckHead + "spec: {auth: {keyName: a, privateKey: b}, cluster: {workers: {count: 3}}}",
		eksctlHead + "nodeGroups: [{instanceSelector: {vCPUs: 2, memory: 512MiB, gpus: 0}}, " +
			"{instanceSelector: {gpus: 2}, minSize: 0}]",
	} {
		f := parse(t, source)
		text, warnings := marshal(t, f.Environment, f.Format)
		equal(t, nil, warnings)
		equal(t, f.Environment, parse(t, text).Environment)
	}
}

func TestMarshalReadsWell(t *testing.T) {
	text, _ := marshal(
		t,
		parse(t, "tags: {a: on, b: 1, c: '1:30'}\n"+onePool+`    userData: "#!/bin/sh\ntrue\n"`).Environment,
		spec.Zonedeck)
	equal(t, `apiVersion: zonedeck/v1
kind: Environment
name: lab
tags:
  a: "on"
  b: "1"
  c: "1:30"
placement:
  strategy: single
network:
  cidr: 10.0.0.0/16
  nat: none
pools:
  - name: main
    count: 1
    instanceTypes: [m5.large]
    userData: |
      #!/bin/sh
      true
`, text)
}

func TestMarshalNamesEachLoss(t *testing.T) {
	e := parse(t,
		"ttl: 1h\nplacement: {zones: za}\npools: {count: 3, instanceTypes: [a.b, c.d], rootVolumeGiB: 9}").Environment
	text, warnings := marshal(t, e, spec.Holodeck)
	equal(t, []string{
		"pool main becomes one control-plane node and 2 workers",
		"Holodeck makes no key: set spec.auth.keyName and spec.auth.privateKey before it reads the file",
		"ttl is left out: the holodeck format cannot express it",
		"network.privateSubnets becomes true in the holodeck format",
		`pools[0].instanceTypes becomes ["a.b"] in the holodeck format`,
		`pools[1].instanceTypes becomes ["a.b"] in the holodeck format`,
	}, warnings)
	equal(t, spec.Pool{Name: "workers", Count: 2, InstanceTypes: []string{"a.b"}, OS: spec.DefaultOS, RootVolumeGiB: 9},
		parse(t, text).Environment.Pools[1])

	text, warnings = marshal(t, e, spec.Eksctl)
	equal(t, []string{
		"ttl is left out: the eksctl format cannot express it",
		`placement.strategy becomes "cover" in the eksctl format`,
	}, warnings)
	equal(t, []string{"za"}, parse(t, text).Environment.Pools[0].Zones)
}

func TestMarshalRefuses(t *testing.T) {
	for _, test := range []struct {
		pools  string
		format spec.Format
		want   string
	}{
		{"{instanceTypes: a.b}", "eksclt", "did you mean eksctl?"},
		{"[{instanceTypes: a.b}, {instanceTypes: a.b}, {instanceTypes: a.b}]", spec.Holodeck, "at most 2 pools"},
		{"{instanceTypes: a.b, count: 0}", spec.Holodeck, "needs a machine"},
		{"{launchTemplate: {name: base}}", spec.Holodeck, "needs an instance type"},
		{"{launchTemplate: {name: base}}", spec.Eksctl, "only by its id"},
		{"{instanceRequirements: {localStorage: required}}", spec.Eksctl, "no key for any requirement"},
	} {
		_, _, err := formats.Marshal(parse(t, "pools: "+test.pools).Environment, test.format)
		refused(t, err, "", test.want)
	}
}

func TestMarshalKeepsAwkwardUserData(t *testing.T) {
	for _, data := range []string{
		" a\nb", "\n\na", "\ta\n", "a\n\tb \n\n\n", "a\r\nb\r\n", "a\n---\n...\n# b",
		"\x00\x1b\x7f", "a\u0085b\u2028\n", "\ufeffa\n", "😀\n", "null", "~", "<<",
	} {
		e := parse(t, onePool).Environment
		e.Pools[0].UserData = data
		text, _ := marshal(t, e, spec.Zonedeck)
		equal(t, data, parse(t, text).Environment.Pools[0].UserData)
	}
}
